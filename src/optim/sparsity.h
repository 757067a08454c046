/* A decay for each group of weights that needs no matrix. Group 1 keeps the plain decay. Each later one gets a strong
 * decay that falls as its weights grow beside the others', so a few groups stay nearly free and the rest go to zero.
 * That is the reweighted form of a group lasso, with a penalty that grows more slowly than a group's length. */
#pragma once

#include "optim/relevance.h"

enum { LW_PLAIN_GROUP = 1, LW_FIRST_SPARSE_GROUP };

/* Sets each group's alpha, as a multiple of the plain decay. */
void lw_sparsity_estimate(lw_relevance prior, const double *weights);
