#include "optim/optimiser.h"

#include "base/memory.h"
#include "optim/method.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const lw_method_table *const methods[LW_METHOD_COUNT] = {
#define LW_METHOD(constant, table) [constant] = &(table),
#include "optim/method_list.inc"
#undef LW_METHOD
};

const lw_method_info *lw_method_describe(lw_method method) {
    return &methods[method]->info;
}

static bool is_called(const lw_method_info *info, const char *name) {
    return strcasecmp(name, info->name) == 0 || (info->matlab_name && strcasecmp(name, info->matlab_name) == 0);
}

bool lw_method_parse(const char *name, lw_method *method) {
    for (*method = 0; *method < LW_METHOD_COUNT; ++*method)
        if (is_called(lw_method_describe(*method), name))
            return true;
    return false;
}

size_t lw_optimiser_size(const lw_optimiser_settings *settings) {
    const size_t shared_bytes = sizeof(lw_optimiser) + (4 * settings->size + 3 * settings->targets) * sizeof(double);
    return lw_plus(shared_bytes, methods[settings->method]->own_bytes(settings));
}

void lw_optimiser_start(lw_optimiser *optimiser, const lw_optimiser_settings *settings, const double *weights,
                        const double *penalised, const double *totals, const double *variances) {
    const lw_method_table *method = methods[settings->method];
    memset(optimiser, 0, lw_optimiser_size(settings));
    optimiser->settings = *settings;
    optimiser->objective = optimiser->gradient_norm = optimiser->damping = NAN;
    optimiser->log_evidence = optimiser->effective_parameters = optimiser->alpha = NAN;
    const lw_parts parts = lw_parts_of(optimiser);
    /* A method that sets its own decay finds the penalised weights marked by ones, or by their groups. */
    const double decay = method->info.takes & LW_TAKES_DECAY && !settings->groups ? settings->decay : 1;
    for (size_t i = 0; i < settings->size; i++) {
        parts.weights[i] = parts.probe[i] = weights[i];
        parts.diagonal[i] = penalised ? decay * penalised[i] : 0;
    }
    for (size_t t = 0; t < settings->targets; t++)
        parts.target_weights[t] = 1 / settings->row_total;
    if (method->start)
        method->start(optimiser, totals, variances);
}

/* The pending mini-batch, if there is one, must be one of the training rows' own. */
static bool batch_is_sound(const lw_optimiser *optimiser) {
    const lw_optimiser_settings *settings = &optimiser->settings;
    if (optimiser->batch_rows == 0)
        return true;
    const bool steps = methods[settings->method]->info.takes & LW_TAKES_RATE && !settings->line_search;
    if (!steps || !lw_has_batches(settings) || optimiser->batch_first >= settings->rows)
        return false;
    return optimiser->batch_rows == LW_MIN(settings->batch_size, settings->rows - optimiser->batch_first);
}

bool lw_optimiser_restore(lw_optimiser *optimiser, const lw_optimiser_settings *settings, const void *saved) {
    const lw_method_table *method = methods[settings->method];
    memcpy(optimiser, saved, lw_optimiser_size(settings));
    optimiser->settings = *settings;
    if (!batch_is_sound(optimiser) || !lw_all_finite(lw_optimiser_weights(optimiser), settings->size))
        return false;
    return !method->is_sound || method->is_sound(optimiser);
}

void lw_optimiser_ask(const lw_optimiser *optimiser, lw_query *query) {
    const lw_method_table *method = methods[optimiser->settings.method];
    const lw_parts parts = lw_parts_of(optimiser);
    query->needs = method->needs ? method->needs(optimiser) : method->info.needs;
    query->weights = parts.probe;
    query->target_weights = optimiser->batch_rows ? parts.batch_weights : parts.target_weights;
    query->diagonal = parts.diagonal;
    query->damping = isnan(optimiser->damping) ? 0 : optimiser->damping;
}

lw_event lw_optimiser_advance(lw_optimiser *optimiser, const lw_query *answer) {
    return methods[optimiser->settings.method]->advance(optimiser, answer);
}

const double *lw_optimiser_weights(const lw_optimiser *optimiser) {
    return lw_parts_of(optimiser).weights;
}

const double *lw_optimiser_losses(const lw_optimiser *optimiser) {
    return lw_parts_of(optimiser).losses;
}
