#include "predict/request.h"

#include "predict/predict.h"
#include "predict/shared_slopes.h"

#include <math.h>

/* Fills one target's entries of `ends`, which has `each` for a row and target. */
static void fill_ends(const lw_model *model, const lw_prediction *request, size_t target, double reach, double *ends,
                      size_t each) {
    const size_t targets = model->schema.target_count;
    for (size_t i = target; ends && i < request->rows * targets; i += targets) {
        const double mean = request->means[i], deviation = request->deviations[i];
        ends[i * each] = request->of_mean ? lw_within_bounds(model, target, mean + reach * deviation)
                                          : lw_interval_end(model, target, mean, deviation, reach);
    }
}

/* The law's skew is that of the noise, so the curve's interval is symmetric. It keeps the width that few rows add. */
static lw_reach reach_of(const lw_model *model, const lw_prediction *request, size_t target, double probability) {
    const lw_reach reach = lw_model_reach(model, target, probability);
    if (!request->of_mean)
        return reach;
    const double width = fmax((reach.above - reach.below) / 2, lw_interval_width(probability));
    return (lw_reach){.below = -width, .above = width};
}

static void answer_target(const lw_model *model, const lw_prediction *request, size_t target) {
    if (request->lower || request->upper) {
        const lw_reach reach = reach_of(model, request, target, request->probability);
        fill_ends(model, request, target, reach.below, request->lower, 1);
        fill_ends(model, request, target, reach.above, request->upper, 1);
    }
    for (size_t q = 0; q < request->quantile_count; q++) {
        const double probability = request->quantile_probabilities[q];
        const lw_reach reach = reach_of(model, request, target, fabs(2 * probability - 1));
        const double side = probability < 0.5 ? reach.below : reach.above;
        fill_ends(model, request, target, side, request->quantiles + q, request->quantile_count);
    }
}

lw_status lw_answer_request(const lw_model *model, const lw_prediction *request, lw_error *error) {
    LW_SCRATCH(scratch);
    const size_t targets = model->schema.target_count;
    lw_prediction whole = *request;
    if (!whole.deviations && (whole.lower || whole.upper || whole.quantile_count))
        whole.deviations = LW_NEW(&scratch, double, lw_times(whole.rows, targets));
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    const lw_fitted fitted = {.means = whole.means, .deviations = whole.deviations, .of_mean = whole.of_mean};
    LW_TRY(lw_predict_fitted(model, whole.inputs, whole.rows, whole.threads, &fitted, error));
    for (size_t t = 0; whole.rows && t < targets; t++)
        answer_target(model, &whole, t);
    for (size_t row = 0; whole.outside && row < whole.rows; row++)
        whole.outside[row] = lw_outside_training(model, whole.inputs + row * model->schema.input_count);
    return whole.slopes ? lw_answer_slopes(model, &whole, error) : LW_OK;
}
