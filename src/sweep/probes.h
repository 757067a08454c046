/* Rows that no network has seen, on which models and their members compare. */
#pragma once

#include "model/model.h"

typedef struct {
    size_t rows;
    double *inputs;
} lw_probes;

/* Each lies midway between two of the fold's training rows. Look at the pool for a failure. */
lw_probes lw_make_probes(const lw_data *data, const lw_fold *fold, lw_pool *pool);
/* Each takes every input from another training row, so that some reach the corners that the rows leave empty. */
lw_probes lw_make_mixed_probes(const lw_data *data, const lw_fold *fold, lw_pool *pool);
/* Adds the root of the model's own variance at each probe, times `weight`, to each target's sum. */
lw_status lw_add_probed_spread(const lw_model *model, lw_probes probes, double weight, unsigned threads, double *sums,
                               lw_error *error);
