/* One network to train. */
#pragma once

#include "model/shape.h"
#include "optim/optimiser.h"
#include "train/bypass.h"

typedef enum { LW_PENALTY_I, LW_PENALTY_II, LW_PENALTY_III, LW_PENALTY_IV, LW_PENALTY_COUNT } lw_penalty;

const char *lw_penalty_name(lw_penalty penalty);
bool lw_penalty_parse(const char *name, lw_penalty *penalty);
/* 1 for each weight under the penalty, and 0 for each free one. */
void lw_penalised_weights(const lw_shape *shape, lw_penalty penalty, double *penalised);

typedef struct {
    double goal; /* training MSE in the targets' units */
    double min_gradient;
    uint64_t patience; /* applies where the fold has validation rows */
    bool stall;        /* stop `br` once its evidence no longer moves */
} lw_stop_rules;

typedef struct {
    uint64_t id;
    lw_shape shape;          /* of what is trained */
    const lw_bypass *bypass; /* or NULL. With one, the fold is its residuals. */
    uint32_t fold;           /* among those on the device */
    lw_optimiser_settings optimiser;
    lw_loss loss; /* what the optimiser minimises. The scores and the stop rules use squared error, whatever it is. */
    lw_penalty penalty;
    lw_coding coding; /* of the data's inputs, for the optimiser's groups */
    uint64_t epochs;
    lw_stop_rules rules;
    uint64_t key;          /* of its starting weights and its mini-batches */
    double steepness;      /* multiplies the first layer's drawn weights */
    const double *initial; /* starting weights, or NULL to draw them */
    bool history;
    bool every_point; /* something reads the errors of every epoch, so mini-batches cannot skip their pass */
    double cost;      /* its share of the work, in any unit: progress is counted in it */
} lw_task;

/* Of the weights that the network keeps. */
static inline lw_shape lw_whole_shape(const lw_task *task) {
    return task->bypass ? lw_with_bypass(&task->shape) : task->shape;
}

/* The groups of weights that have a decay each under relevance: the first layer's weights from each of the data's
 * inputs, then that layer's biases, then each later layer, then any bypass. */
uint32_t lw_group_count(const lw_task *task);
/* Each weight's group, from 1; and 0 for the outputs' biases, which are free. `shape` is the trained or the whole one,
 * and `transform` is the fold's. */
void lw_group_weights(const lw_task *task, const lw_shape *shape, const lw_transform *transform, double *groups);

/* Likewise under a sparse decay, where each column of x has a group of its own. */
uint32_t lw_sparse_group_count(const lw_shape *shape);
void lw_group_sparse_weights(const lw_shape *shape, lw_penalty penalty, double *groups);

/* The same for a seed, shape and restart, whatever the method, the fold or the machine. */
uint64_t lw_task_key(uint64_t seed, const lw_shape *shape, uint64_t restart);
void lw_draw_weights(const lw_shape *shape, uint64_t key, double steepness, double *weights);
