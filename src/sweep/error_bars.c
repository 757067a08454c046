#include "sweep/error_bars.h"

#include "dataset/weights.h"
#include "predict/predict.h"
#include "sweep/bar_tuning.h"
#include "sweep/contest.h"
#include "sweep/probes.h"
#include "sweep/tuning.h"

#include <string.h>

/* Of a target's deviation: even an exact fit's error bars allow for rounding. */
static const double rounding_share = 1e-12;

typedef struct {
    const lw_trained *trained;
    unsigned threads;
    lw_model *final;
    double evidence_weight;  /* of a search's members that `br` trained */
    double *units;           /* targets: of the weights */
    lw_residuals *residuals; /* targets, each with room for all the data's rows */
    lw_probes probes;
    double *fold_spreads; /* targets: at the probes, averaged over the folds */
} gatherer;

/* A run of a fold's rows. */
typedef struct {
    const lw_fold *fold;
    size_t first, count;
} row_run;

static lw_status add_residuals(const gatherer *work, const lw_model *model, row_run rows, lw_error *error) {
    const lw_data *data = work->trained->population->data;
    const size_t inputs = data->schema.input_count, targets = data->schema.target_count;
    __attribute__((cleanup(lw_pool_clear))) lw_pool scratch = {0};
    double *raw = LW_NEW(&scratch, double, lw_times(rows.count, inputs));
    double *means = LW_NEW(&scratch, double, lw_times(rows.count, targets));
    double *variances = LW_NEW(&scratch, double, lw_times(rows.count, targets));
    if (scratch.failed)
        return LW_NO_MEMORY(error);

    const uint32_t *sources = rows.fold->source + rows.first;
    const double *weights = lw_target_weights(rows.fold) + rows.first * targets;
    const bool are_held_out = rows.first >= rows.fold->train_rows; /* only their variances are needed */
    for (size_t row = 0; row < rows.count; row++)
        memcpy(raw + row * inputs, data->inputs + sources[row] * inputs, inputs * sizeof(double));
    LW_TRY(lw_predict_parts(model, raw, rows.count, work->threads, means, are_held_out ? variances : NULL, error));

    for (size_t row = 0; row < rows.count; row++) {
        for (size_t t = 0; t < targets; t++) {
            const size_t at = row * targets + t;
            const double precision = lw_row_precision(data, sources[row], work->units[t]);
            const lw_residual found = {
                .residual = means[at] - data->targets[sources[row] * targets + t],
                .prediction = means[at],
                .own_variance = variances[at],
                .count = weights[at] / precision,
                .precision = precision,
                .row = sources[row],
            };
            lw_residuals *list = &work->residuals[t];
            if (isfinite(found.residual) && isfinite(found.own_variance) && found.count > 0)
                list->values[list->count++] = found;
        }
    }
    return LW_OK;
}

/* Those of the model that the choice gives on this fold. */
static lw_status add_fold_residuals(const gatherer *work, const lw_chosen *chosen, size_t number, lw_error *error) {
    __attribute__((cleanup(lw_pool_clear))) lw_pool scratch = {0};
    lw_networks members;
    LW_TRY(lw_fold_members(work->trained, chosen, number, &scratch, &members, error));
    const lw_fold *fold = lw_fold_of(work->trained->population, (lw_place){.fold = number});
    const row_run held = {.fold = fold, .first = fold->rows - fold->held_rows, .count = fold->held_rows};
    lw_assembly assembly;
    lw_status status = lw_assemble(work->trained, members, work->threads, &assembly, error);
    if (status == LW_OK) {
        assembly.model->bounds = work->final->bounds;
        status = add_residuals(work, assembly.model, held, error);
    }
    const double weight = 1 / (double)work->trained->population->plan->folds;
    if (status == LW_OK)
        status = lw_add_probed_spread(assembly.model, work->probes, weight, work->threads, work->fold_spreads, error);
    lw_model_destroy(assembly.model);
    return status;
}

/* Of the final model's rows, those that a fold's model had. */
static double row_share(const lw_population *population) {
    return lw_fold_of(population, (lw_place){0})->row_total / population->folds->row_total;
}

/* On small tables the final model's own variance can fall tenfold from the folds', and far more than its errors do.
 * Whatever it falls beyond what they are expected to is taken from the residuals' own variances too, so that the gain
 * makes up for it. A rise is left alone: where the rows lie on a grid, it may be only at the probes between them. */
static lw_status match_own_variances(const gatherer *work, const lw_noise_estimate *noises, lw_error *error) {
    LW_SCRATCH(scratch);
    const size_t targets = work->final->schema.target_count;
    double *spreads = LW_NEW(&scratch, double, targets);
    if (!spreads)
        return LW_NO_MEMORY(error);
    LW_TRY(lw_add_probed_spread(work->final, work->probes, 1, work->threads, spreads, error));
    for (size_t t = 0; t < targets; t++) {
        const double left = lw_share_left(work->residuals[t], noises[t].variance, row_share(work->trained->population));
        const double ratio = pow(spreads[t] / work->fold_spreads[t], 2) / left;
        for (size_t i = 0; ratio < 1 && i < work->residuals[t].count; i++)
            work->residuals[t].values[i].own_variance *= ratio;
    }
    return LW_OK;
}

static lw_status add_held_residuals(const gatherer *work, const lw_chosen *chosen, const lw_noise_estimate *noises,
                                    lw_error *error) {
    const lw_population *population = work->trained->population;
    if (population->plan->ranking == LW_BY_FOLDS) {
        for (size_t f = 0; f < population->plan->folds; f++)
            LW_TRY(add_fold_residuals(work, chosen, f, error));
        return work->final->laws ? match_own_variances(work, noises, error) : LW_OK;
    }
    const lw_fold *fold = population->folds;
    const row_run validation = {.fold = fold, .first = fold->train_rows, .count = fold->validation_rows};
    return validation.count ? add_residuals(work, work->final, validation, error) : LW_OK;
}

/* `values` is room for all the data's rows. */
static lw_bounds find_bounds(const lw_population *population, size_t target, double *values) {
    const lw_data *data = population->data;
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++) {
        const double value = data->targets[row * data->schema.target_count + target];
        if (population->roles[row] != LW_TEST && !isnan(value))
            values[count++] = value;
    }
    return lw_crowded_bounds(values, count, &lw_tuned_crowding);
}

static lw_status set_bounds(const lw_population *population, lw_model *model, lw_error *error) {
    const lw_bar_plan *plan = &population->plan->bars;
    if (plan->bounded == LW_UNBOUNDED)
        return LW_OK;
    LW_SCRATCH(scratch);
    double *values = LW_NEW(&scratch, double, population->data->rows);
    lw_bounds *bounds = LW_NEW(&model->pool, lw_bounds, model->schema.target_count);
    if (!values || !bounds)
        return LW_NO_MEMORY(error);
    for (size_t t = 0; t < model->schema.target_count; t++) {
        bounds[t] = plan->bounded == LW_BOUNDS_GIVEN ? plan->given : find_bounds(population, t, values);
        if (isfinite(bounds[t].low) || isfinite(bounds[t].high))
            model->bounds = bounds;
    }
    return LW_OK;
}

/* Leaves the lists of residuals empty again. */
static lw_status estimate_noises(const gatherer *work, double parameters, lw_noise_estimate *noises, lw_error *error) {
    const lw_fold *fold = work->trained->population->folds;
    const lw_model *model = work->final;
    LW_TRY(add_residuals(work, model, (row_run){.fold = fold, .count = fold->train_rows}, error));
    for (size_t t = 0; t < model->schema.target_count; t++) {
        noises[t] = lw_training_noise(work->residuals[t], parameters / (double)model->members->transform.targets.width);
        work->residuals[t].count = 0;
    }
    return LW_OK;
}

static lw_status calibrate(const gatherer *work, size_t target, double training_noise, lw_error_bars *bars, lw_law *law,
                           lw_error *error) {
    LW_SCRATCH(scratch);
    const lw_population *population = work->trained->population;
    const lw_noise_kind kind = population->plan->bars.noise;
    const lw_residuals held = work->residuals[target];
    const lw_residuals copy = {.values = lw_pool_copy(&scratch, held.values, held.count, sizeof *held.values),
                               .count = held.count};
    if (!copy.values)
        return LW_NO_MEMORY(error);
    const lw_law_evidence evidence = {
        .held = held,
        .bars = lw_calibrate(copy, &lw_tuned_calibration),
        .data = population->data,
        .coding = lw_model_coding(work->final),
        .must_vary = kind == LW_NOISE_VARYING,
    };
    double factor = 1;
    law->shape = lw_student_shape((double)held.count);
    if (kind == LW_NOISE_AUTO || kind == LW_NOISE_VARYING)
        LW_TRY(lw_fit_row_law(&evidence, &lw_tuned_row_law, &work->final->pool, law, &factor, error));
    factor *= lw_share_left(held, training_noise, row_share(population));
    factor *= pow(lw_exact_share_left(held, training_noise, row_share(population)), work->evidence_weight);
    *bars = lw_scaled_bars(evidence.bars, factor);
    return LW_OK;
}

static lw_status set_bars(const gatherer *work, size_t target, lw_noise_estimate noise, lw_error *error) {
    lw_model *model = work->final;
    const double deviation = work->trained->population->folds->target_profile.deviation[target];
    const lw_noise_estimate cautious = model->laws ? lw_with_enough_freedom(noise, deviation) : noise;
    lw_error_bars bars = {.noise = cautious.variance, .gain = 1};
    lw_law law = {.shape = lw_student_shape(cautious.freedom)};
    if (work->residuals[target].count >= lw_tuned_calibration.least_residuals)
        LW_TRY(calibrate(work, target, noise.variance, &bars, &law, error));

    const double rounding = rounding_share * deviation;
    model->noise[target] = fmax(bars.noise, rounding * rounding);
    model->gain[target] = bars.gain;
    if (model->laws)
        model->laws[target] = law;
    return LW_OK;
}

/* Only `br` tells noise from signal in its training rows: other networks can pass through noise as well. */
static double evidence_weight(const lw_plan *plan, const lw_chosen *chosen) {
    double weight = 0;
    for (size_t c = 0; chosen->shares && c < chosen->count; c++)
        if (plan->configurations[chosen->configurations[c]].method == LW_BR)
            weight += chosen->shares[c].weight;
    return weight;
}

lw_status lw_add_error_bars(const lw_trained *trained, const lw_chosen *chosen, const lw_assembly *final,
                            unsigned threads, double *held_rmse, lw_error *error) {
    LW_SCRATCH(scratch);
    const lw_population *population = trained->population;
    lw_model *model = final->model;
    const size_t targets = model->schema.target_count;
    const gatherer work = {
        .trained = trained,
        .threads = threads,
        .final = model,
        .evidence_weight = evidence_weight(population->plan, chosen),
        .units = LW_NEW(&scratch, double, targets),
        .residuals = LW_NEW(&scratch, lw_residuals, targets),
        .probes = lw_make_probes(population->data, population->folds, &scratch),
        .fold_spreads = LW_NEW(&scratch, double, targets),
    };
    lw_noise_estimate *noises = LW_NEW(&scratch, lw_noise_estimate, targets);
    for (size_t t = 0; !scratch.failed && t < targets; t++) {
        work.units[t] = lw_weight_unit(population->data, population->roles, t);
        work.residuals[t].values = LW_NEW(&scratch, lw_residual, population->data->rows);
    }
    model->noise = LW_NEW(&model->pool, double, targets);
    model->gain = LW_NEW(&model->pool, double, targets);
    if (population->plan->bars.noise != LW_NOISE_NORMAL)
        model->laws = LW_NEW(&model->pool, lw_law, targets);
    if (scratch.failed || model->pool.failed)
        return LW_NO_MEMORY(error);

    LW_TRY(set_bounds(population, model, error));
    LW_TRY(estimate_noises(&work, final->effective_parameters, noises, error));
    LW_TRY(add_held_residuals(&work, chosen, noises, error));
    LW_TRY(lw_hold_contest(population, work.residuals, model, error));
    for (size_t t = 0; t < targets; t++) {
        held_rmse[t] = lw_residual_rmse(work.residuals[t]);
        LW_TRY(set_bars(&work, t, noises[t], error));
    }
    return LW_OK;
}
