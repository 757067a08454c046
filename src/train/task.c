#include "train/task.h"

#include "base/random.h"
#include "optim/sparsity.h"

#include <math.h>
#include <strings.h>

const char *lw_penalty_name(lw_penalty penalty) {
    static const char *const names[LW_PENALTY_COUNT] = {"I", "II", "III", "IV"};
    return names[penalty];
}

bool lw_penalty_parse(const char *name, lw_penalty *penalty) {
    for (*penalty = 0; *penalty < LW_PENALTY_COUNT; ++*penalty)
        if (strcasecmp(name, lw_penalty_name(*penalty)) == 0)
            return true;
    return false;
}

void lw_penalised_weights(const lw_shape *shape, lw_penalty penalty, double *penalised) {
    const bool last_layer_free = penalty == LW_PENALTY_II || penalty == LW_PENALTY_IV;
    const bool biases_free = penalty == LW_PENALTY_III || penalty == LW_PENALTY_IV;
    for (uint32_t l = 0; l < shape->layers; l++) {
        const bool last = l + 1 == shape->layers;
        for (uint32_t unit = 0; unit < shape->width[l + 1]; unit++) {
            *penalised++ = !last && !biases_free;
            for (uint32_t i = 0; i < shape->width[l]; i++)
                *penalised++ = !(last && last_layer_free);
        }
    }
}

uint32_t lw_group_count(const lw_task *task) {
    return (uint32_t)task->coding.input_count + task->shape.layers + (task->bypass != NULL);
}

/* The input that a column of x comes from. */
static size_t input_behind(const lw_coding *coding, const lw_transform *transform, size_t column) {
    size_t feature = lw_chain_source(&transform->inputs, column);
    size_t input = 0;
    while (feature >= lw_column_width(&coding->inputs[input]))
        feature -= lw_column_width(&coding->inputs[input++]);
    return input;
}

/* The weights into and out of the hidden units past the trained ones. */
static void group_bypass(const lw_task *task, const lw_shape *shape, double *groups) {
    for (uint32_t unit = task->shape.width[1]; unit < shape->width[1]; unit++) {
        for (size_t i = lw_unit_offset(shape, 0, unit); i < lw_unit_offset(shape, 0, unit + 1); i++)
            groups[i] = lw_group_count(task);
        for (uint32_t output = 0; output < shape->width[2]; output++)
            groups[lw_unit_offset(shape, 1, output) + 1 + unit] = lw_group_count(task);
    }
}

void lw_group_weights(const lw_task *task, const lw_shape *shape, const lw_transform *transform, double *groups) {
    for (uint32_t l = 0; l < shape->layers; l++)
        for (size_t i = lw_layer_offset(shape, l); i < lw_layer_offset(shape, l + 1); i++)
            groups[i] = (double)(task->coding.input_count + 1 + l);
    for (uint32_t column = 0; column < shape->width[0]; column++) {
        const size_t group = input_behind(&task->coding, transform, column) + 1;
        for (uint32_t unit = 0; unit < shape->width[1]; unit++)
            groups[lw_unit_offset(shape, 0, unit) + 1 + column] = (double)group;
    }
    group_bypass(task, shape, groups);
    for (uint32_t output = 0; output < shape->width[shape->layers]; output++)
        groups[lw_unit_offset(shape, shape->layers - 1, output)] = 0;
}

uint32_t lw_sparse_group_count(const lw_shape *shape) {
    return LW_PLAIN_GROUP + shape->width[0];
}

void lw_group_sparse_weights(const lw_shape *shape, lw_penalty penalty, double *groups) {
    lw_penalised_weights(shape, penalty, groups);
    for (uint32_t unit = 0; unit < shape->width[1]; unit++)
        for (uint32_t column = 0; column < shape->width[0]; column++)
            groups[lw_unit_offset(shape, 0, unit) + 1 + column] = LW_FIRST_SPARSE_GROUP + column;
}

uint64_t lw_task_key(uint64_t seed, const lw_shape *shape, uint64_t restart) {
    uint64_t key = lw_key(seed, restart);
    for (uint32_t l = 0; l <= shape->layers; l++)
        key = lw_key(key, shape->width[l]);
    return key;
}

/* With few inputs the first layer starts steeper, so that each unit takes its own part of them. The slope grows as
 * units^(1 / inputs) (Nguyen and Widrow 1990), but never so far that the units start saturated. */
static double first_layer_slope(const lw_shape *shape) {
    const double share = 0.4;
    const double most_slope = 5;
    const double units_along_an_input = pow(shape->width[1], 1.0 / shape->width[0]);
    return fmin(fmax(share * units_along_an_input, 1), most_slope);
}

/* The deviation of the sums that a layer's units start with, on standardised inputs. */
static double layer_gain(const lw_shape *shape, uint32_t layer, double steepness) {
    const double output_gain = 0.5; /* the output starts small, near the targets' mean */
    if (layer + 1 == shape->layers)
        return output_gain;
    const double slope = layer == 0 ? steepness * first_layer_slope(shape) : 1;
    return shape->activation[layer] == LW_LOGISTIC ? 2 * slope : slope; /* the logistic is tanh, twice as wide */
}

static double draw_within(lw_random *random, double limit) {
    return limit * (2 * lw_random_uniform(random) - 1);
}

/* A draw within +-a has variance a^2 / 3. The biases spread the hidden units' steep parts over their sums' range. */
void lw_draw_weights(const lw_shape *shape, uint64_t key, double steepness, double *weights) {
    lw_random random = lw_random_start(key, LW_FOR_WEIGHTS);
    for (uint32_t l = 0; l < shape->layers; l++) {
        const double gain = layer_gain(shape, l, steepness);
        const double weight_limit = gain * sqrt(3.0 / shape->width[l]);
        const double bias_limit = l + 1 == shape->layers ? 0 : gain;
        for (uint32_t unit = 0; unit < shape->width[l + 1]; unit++) {
            *weights++ = draw_within(&random, bias_limit);
            for (uint32_t i = 0; i < shape->width[l]; i++)
                *weights++ = draw_within(&random, weight_limit);
        }
    }
}
