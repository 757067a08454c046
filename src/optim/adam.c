/* Adam (Kingma and Ba 2015). At step k, for each weight,
 *
 *     m = b1 m + (1 - b1) g       v = b2 v + (1 - b2) g^2
 *     w -= eta (m / (1 - b1^k)) / (sqrt(v / (1 - b2^k)) + epsilon)
 *
 * With groups, sparsity.h's decays take the place of the one. */
#include "optim/sparsity.h"
#include "optim/stepping.h"

#include <math.h>

/* The paper's b1, b2 and epsilon. */
static const double mean_memory = 0.9;
static const double long_square_memory = 0.999;
static const double epsilon = 1e-8;
/* This b2 suits tables better (Holzmueller, Grinsztajn and Steinwart 2024). */
static const double short_square_memory = 0.95;
/* Added to a gradient in single precision. Beside epsilon it moves nothing, but it keeps an idle weight and its moments
 * from sinking into the subnormal numbers, which are slow. */
static const float least_gradient = 1e-15F;

/* The groups' decays move slowly, so they are set only at every so many mini-batches of an epoch. */
enum { BATCHES_EACH_ESTIMATE = 8 };

/* Roots and divisions in narrow vectors would take as long as the mini-batch itself. This file is compiled without
 * fused operations, so every clone gives the same bits. */
#ifdef __x86_64__
#define IN_WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define IN_WIDEST_VECTORS
#endif

typedef struct {
    double mean_filled, square_filled; /* 1 - b^k */
    double moments[];                  /* m and v (P each), as floats in single precision; and then any groups */
} adam_state;

static size_t plain_bytes(const lw_optimiser_settings *settings) {
    return sizeof(adam_state) + 2 * settings->size * (settings->single ? sizeof(float) : sizeof(double));
}

static size_t own_bytes(const lw_optimiser_settings *settings) {
    return plain_bytes(settings) + (settings->groups ? lw_relevance_bytes(settings->size, settings->groups) : 0);
}

static lw_relevance groups_of(const lw_optimiser *optimiser) {
    const lw_optimiser_settings *settings = &optimiser->settings;
    char *own = lw_parts_of(optimiser).own;
    return lw_relevance_at(own + plain_bytes(settings), settings->size, settings->groups);
}

static void set_decays(const lw_optimiser *optimiser) {
    const lw_parts parts = lw_parts_of(optimiser);
    lw_sparsity_estimate(groups_of(optimiser), parts.probe);
    lw_relevance_diagonal(groups_of(optimiser), 1 / optimiser->settings.decay, parts.diagonal);
}

static void start(lw_optimiser *optimiser, const double *totals, const double *variances) {
    (void)totals;
    (void)variances;
    if (!optimiser->settings.groups)
        return;
    lw_relevance_start(groups_of(optimiser), lw_parts_of(optimiser).diagonal, 1);
    set_decays(optimiser);
}

static bool is_sound(const lw_optimiser *optimiser) {
    return !optimiser->settings.groups || lw_relevance_is_sound(groups_of(optimiser));
}

/* w -= scale m / (sqrt(v) + floor), which has the corrections for 1 - b^k taken out of the loop. */
typedef struct {
    size_t size;
    double square_memory, scale, floor;
    const double *gradient, *decays;
} update;

IN_WIDEST_VECTORS static void update_in_double(update step, double *restrict moments, double *restrict weights) {
    double *mean = moments;
    double *square = moments + step.size;
    for (size_t i = 0; i < step.size; i++) {
        const double gradient = step.gradient[i] + step.decays[i] * weights[i];
        mean[i] = mean_memory * mean[i] + (1 - mean_memory) * gradient;
        square[i] = step.square_memory * square[i] + (1 - step.square_memory) * gradient * gradient;
        weights[i] -= step.scale * mean[i] / (sqrt(square[i]) + step.floor);
    }
}

IN_WIDEST_VECTORS static void update_in_single(update step, float *restrict moments, double *restrict weights) {
    float *mean = moments;
    float *square = moments + step.size;
    for (size_t i = 0; i < step.size; i++) {
        const float gradient = (float)(step.gradient[i] + step.decays[i] * weights[i]) + least_gradient;
        mean[i] += (float)(1 - mean_memory) * (gradient - mean[i]);
        square[i] += (float)(1 - step.square_memory) * (gradient * gradient - square[i]);
        weights[i] -= (float)step.scale * mean[i] / (sqrtf(square[i]) + (float)step.floor);
    }
}

static void take_step(const lw_optimiser *optimiser, double rate, const double *gradient) {
    const lw_optimiser_settings *settings = &optimiser->settings;
    const lw_parts parts = lw_parts_of(optimiser);
    const double square_memory = settings->short_memory ? short_square_memory : long_square_memory;
    const size_t batch = lw_has_batches(settings) ? optimiser->batch_first / settings->batch_size : 0;
    if (settings->groups && batch % BATCHES_EACH_ESTIMATE == 0)
        set_decays(optimiser);

    adam_state *state = parts.own;
    state->mean_filled = mean_memory * state->mean_filled + (1 - mean_memory);
    state->square_filled = square_memory * state->square_filled + (1 - square_memory);

    const double root = sqrt(state->square_filled);
    const update step = {
        .size = settings->size,
        .square_memory = square_memory,
        .scale = rate * root / state->mean_filled,
        .floor = epsilon * root,
        .gradient = gradient,
        .decays = parts.diagonal,
    };
    if (settings->single)
        update_in_single(step, (float *)state->moments, parts.probe);
    else
        update_in_double(step, state->moments, parts.probe);
}

static lw_event advance(lw_optimiser *optimiser, const lw_query *answer) {
    return lw_stepping_advance(optimiser, answer, take_step);
}

const lw_method_table lw_adam_method = {
    .info = {.name = "adam", .takes = LW_TAKES_DECAY | LW_TAKES_RATE, .needs = LW_LOSS | LW_GRADIENT},
    .own_bytes = own_bytes,
    .start = start,
    .is_sound = is_sound,
    .advance = advance,
};
