/* Optimisers as state machines: ask for a query, have it answered, advance, repeat.
 *
 * The objective is J = 1/(2N) sum_t S_t + decay/2 x the sum of the penalised weights' squares, but for groups and
 * under `br`. An optimiser is one block of lw_optimiser_size bytes without pointers, so a copy of it is a checkpoint.
 * It moves from point to point for as long as it can: when to stop is the caller's decision. */
#pragma once

#include "optim/state.h"

const lw_method_info *lw_method_describe(lw_method method);
bool lw_method_parse(const char *name, lw_method *method);

size_t lw_optimiser_size(const lw_optimiser_settings *settings);
/* `penalised` (P) is 1 for a weight under decay and 0 for a free one; with groups, it is the weight's group, from 1.
 * `totals` and `variances` (T) are each target's sum of row weights and variance. Only `br` reads those two; all three
 * may be NULL without decay. */
void lw_optimiser_start(lw_optimiser *optimiser, const lw_optimiser_settings *settings, const double *weights,
                        const double *penalised, const double *totals, const double *variances);
/* Goes on from a copy of an optimiser's block, under these settings. Whatever `saved` holds, the result is either an
 * optimiser that is safe to run, or false. */
bool lw_optimiser_restore(lw_optimiser *optimiser, const lw_optimiser_settings *settings, const void *saved);
/* Fills in the question, which points into the optimiser. It changes nothing, so it can be asked again. */
void lw_optimiser_ask(const lw_optimiser *optimiser, lw_query *query);
/* Takes the answer to that question, whose room lies outside the optimiser. */
lw_event lw_optimiser_advance(lw_optimiser *optimiser, const lw_query *answer);

/* Right after an epoch's last mini-batch: goes on to the next epoch, without the pass over all rows for a point. */
void lw_optimiser_skip_point(lw_optimiser *optimiser);

/* At the latest point: the weights (P), and each target's loss (T). */
const double *lw_optimiser_weights(const lw_optimiser *optimiser);
const double *lw_optimiser_losses(const lw_optimiser *optimiser);
