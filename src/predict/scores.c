#include "predict/scores.h"

#include "dataset/weights.h"

#include <math.h>

/* Weighted sums over residuals. The wider type holds the square of any double. */
typedef struct {
    size_t rows;
    long double weight, residual, absolute, squared;
    long double count, log_likelihood, covered;  /* a precision acts on these through the deviation alone */
    long double observed_mean, observed_squares; /* by Welford's update */
} residual_sums;

typedef struct {
    double count, precision, observed, mean;
    double log_likelihood;
    bool is_covered;
} observation;

static void add_observation(residual_sums *sums, observation seen) {
    const long double residual = (long double)seen.mean - seen.observed;
    const double weight = seen.count * seen.precision;
    sums->rows++;
    sums->weight += weight;
    sums->residual += weight * residual;
    sums->absolute += weight * fabsl(residual);
    sums->squared += weight * residual * residual;
    sums->count += seen.count;
    sums->log_likelihood += seen.count * (long double)seen.log_likelihood;
    if (seen.is_covered)
        sums->covered += seen.count;

    const long double change = seen.observed - sums->observed_mean;
    sums->observed_mean += change * (weight / sums->weight);
    sums->observed_squares += weight * change * (seen.observed - sums->observed_mean);
}

static void pool_sums(residual_sums *pooled, const residual_sums *part) {
    pooled->weight += part->weight;
    pooled->residual += part->residual;
    pooled->absolute += part->absolute;
    pooled->squared += part->squared;
    pooled->count += part->count;
    pooled->log_likelihood += part->log_likelihood;
    pooled->covered += part->covered;
}

static lw_score score_of(const residual_sums *sums, bool error_bars) {
    return (lw_score){
        .rows = sums->rows,
        .rmse = (double)sqrtl(sums->squared / sums->weight),
        .mae = (double)(sums->absolute / sums->weight),
        .r2 = sums->observed_squares > 0 ? (double)(1 - sums->squared / sums->observed_squares) : NAN,
        .mean_residual = (double)(sums->residual / sums->weight),
        .log_likelihood = error_bars ? (double)(sums->log_likelihood / sums->count) : NAN,
        .coverage95 = error_bars ? (double)(sums->covered / sums->count) : NAN,
    };
}

/* The rows that are being scored. */
typedef struct {
    const lw_model *model;
    const lw_data *data;
    const uint8_t *roles;
    lw_role role;
    const lw_fitted *fitted;
} scored_rows;

static bool are_alike(const scored_rows *rows) {
    return rows->role == LW_TEST && rows->data->test_rows_alike;
}

/* A prediction's deviation is for a row of precision 1. This gives the row its own noise in place of that one's. */
static double own_deviation(const scored_rows *rows, size_t row, size_t target, double precision) {
    const lw_model *model = rows->model;
    if (!model->noise)
        return 1;
    const size_t at = row * model->schema.target_count + target;
    const double typical = rows->fitted->deviations[at];
    if (rows->data->weighting == LW_COUNTS || are_alike(rows))
        return typical;
    const bool takes_sigmas_as_known = rows->data->weighting == LW_SIGMAS && model->member_count == 0;
    const double typical_noise = rows->fitted->noises[at];
    const double noise = takes_sigmas_as_known ? 1 / lw_row_weight(rows->data, row) : typical_noise / precision;
    return sqrt(noise + fmax(typical * typical - typical_noise, 0));
}

static void judge_bars(const lw_model *model, size_t target, lw_reach reach, double deviation, observation *seen) {
    const double z = (double)(((long double)seen->observed - seen->mean) / deviation);
    const double lower = lw_interval_end(model, target, seen->mean, deviation, reach.below);
    const double upper = lw_interval_end(model, target, seen->mean, deviation, reach.above);
    seen->log_likelihood = lw_model_log_density(model, target, seen->mean, z) - log(deviation);
    seen->is_covered = lower <= seen->observed && seen->observed <= upper;
}

static residual_sums sum_target(const scored_rows *rows, size_t target) {
    const lw_data *data = rows->data;
    const lw_reach reach = lw_model_reach(rows->model, target, 0.95);
    const double unit = lw_weight_unit(data, rows->roles, target);
    residual_sums sums = {0};
    for (size_t row = 0; row < data->rows; row++) {
        const size_t i = row * data->schema.target_count + target;
        const double precision = lw_row_precision(data, row, unit);
        observation seen = {
            .count = lw_row_count(data, row, unit),
            .precision = precision,
            .observed = data->targets[i],
            .mean = rows->fitted->means[i],
        };
        if (!lw_has_role(rows->roles, row, rows->role) || isnan(seen.mean) || isnan(seen.observed))
            continue;
        judge_bars(rows->model, target, reach, own_deviation(rows, row, target, precision), &seen);
        add_observation(&sums, seen);
    }
    return sums;
}

static void count_rows(const scored_rows *rows, lw_scores *scores) {
    const lw_data *data = rows->data;
    const size_t targets = data->schema.target_count;
    for (size_t row = 0; row < data->rows; row++) {
        if (!lw_has_role(rows->roles, row, rows->role))
            continue;
        bool predicted = true;
        bool scored = false;
        for (size_t i = row * targets; i < (row + 1) * targets; i++) {
            predicted &= !isnan(rows->fitted->means[i]);
            scored |= !isnan(rows->fitted->means[i]) && !isnan(data->targets[i]);
        }
        const double *inputs = data->inputs + row * data->schema.input_count;
        scores->pooled.rows += scored;
        scores->rows_not_predicted += !predicted;
        scores->rows_outside_range += scored && lw_outside_training(rows->model, inputs);
    }
}

static double mean_r2(const lw_score *targets, size_t count) {
    double sum = 0;
    double known = 0;
    for (size_t t = 0; t < count; t++) {
        if (isnan(targets[t].r2))
            continue;
        sum += targets[t].r2;
        known++;
    }
    return sum / known;
}

size_t lw_count_role(const lw_data *data, const uint8_t *roles, lw_role role) {
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++)
        count += lw_has_role(roles, row, role);
    return count;
}

const lw_scores *lw_score_rows(const lw_model *model, const lw_data *data, const uint8_t *roles, lw_role role,
                               const lw_fitted *fitted, lw_pool *pool) {
    if (lw_count_role(data, roles, role) == 0)
        return NULL;
    const size_t target_count = data->schema.target_count;
    lw_scores *scores = LW_NEW(pool, lw_scores, 1);
    lw_score *targets = LW_NEW(pool, lw_score, target_count);
    if (!scores || !targets)
        return NULL;

    const scored_rows rows = {.model = model, .data = data, .roles = roles, .role = role, .fitted = fitted};
    const bool error_bars = model->noise != NULL;
    residual_sums pooled = {0};
    for (size_t t = 0; t < target_count; t++) {
        const residual_sums own = sum_target(&rows, t);
        targets[t] = score_of(&own, error_bars);
        pool_sums(&pooled, &own);
    }
    *scores = (lw_scores){
        .pooled = score_of(&pooled, error_bars),
        .target_count = target_count,
        .targets = targets,
        .error_bars = error_bars,
    };
    scores->pooled.r2 = mean_r2(targets, target_count);
    count_rows(&rows, scores);
    return scores;
}

lw_status lw_predict_data(const lw_model *model, const lw_data *data, unsigned threads, lw_pool *pool,
                          lw_fitted *fitted, lw_error *error) {
    const size_t values = lw_times(data->rows, model->schema.target_count);
    *fitted = (lw_fitted){
        .means = LW_NEW(pool, double, values),
        .deviations = LW_NEW(pool, double, values),
        .noises = data->weighting == LW_COUNTS ? NULL : LW_NEW(pool, double, values),
    };
    if (pool->failed)
        return LW_NO_MEMORY(error);
    return lw_predict_fitted(model, data->inputs, data->rows, threads, fitted, error);
}

lw_status lw_score_data(const lw_model *model, const lw_data *data, unsigned threads, lw_pool *pool,
                        const lw_scores **scores, lw_error *error) {
    lw_fitted fitted;
    LW_TRY(lw_check_columns(model, data, true, error));
    LW_TRY(lw_predict_data(model, data, threads, pool, &fitted, error));
    *scores = lw_score_rows(model, data, NULL, LW_TEST, &fitted, pool);
    if (pool->failed)
        return LW_NO_MEMORY(error);
    if (!*scores || (*scores)->pooled.rows == 0)
        return LW_FAIL(error, LW_BAD_DATA, "%s has no row with both a target and inputs that the model can use",
                       data->source);
    return LW_OK;
}

lw_status lw_record_scores(lw_model *model, const lw_data *data, const uint8_t *roles, const lw_fitted *fitted,
                           const lw_observer *observer, lw_error *error) {
    lw_provenance *training = &model->training;
    training->version = LW_VERSION;
    training->rows = lw_count_role(data, roles, LW_TRAIN);
    training->scores[LW_TRAINING_ROWS] = lw_score_rows(model, data, roles, LW_TRAIN, fitted, &model->pool);
    training->scores[LW_VALIDATION_ROWS] = lw_score_rows(model, data, roles, LW_VALIDATION, fitted, &model->pool);
    training->scores[LW_TEST_ROWS] = lw_score_rows(model, data, roles, LW_TEST, fitted, &model->pool);
    if (model->pool.failed)
        return LW_NO_MEMORY(error);
    const lw_scores *test = training->scores[LW_TEST_ROWS];
    if (test && test->rows_outside_range)
        lw_note(observer, "Test rows with an input outside the training range: %zu.", test->rows_outside_range);
    return LW_OK;
}
