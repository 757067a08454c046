/* Starts of one configuration can agree on every row and still part widely between the rows, above all where a target's
 * logarithm is undone. One such member can spoil the mean of twenty. */
#pragma once

#include "sweep/trained.h"

/* Lowers the share of each member that lies far from its configuration's others, and gives that to those others. The
 * model is the one that was assembled from `members`. */
lw_status lw_discount_strays(const lw_trained *trained, lw_networks members, unsigned threads, lw_model *model,
                             lw_error *error);
