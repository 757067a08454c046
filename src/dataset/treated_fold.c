#include "dataset/treated_fold.h"

#include "dataset/level_means.h"

#include <math.h>
#include <stdlib.h>

/* Components are for tables in which at least this share of the rows have enough targets to be scored. */
static const double least_scored_share = 0.9;

/* A recipe's steps, as they are gathered. Look at the pool for a failure. */
typedef struct {
    lw_pool *pool;
    size_t count;
    lw_step_request steps[LW_MAX_STEPS];
} step_list;

/* Some columns, and where each lies when its step comes. */
typedef struct {
    const lw_column_treatment *asked;
    const size_t *places; /* SIZE_MAX for a category */
    size_t count;
} column_list;

static bool is_any(lw_column_treatment asked) {
    (void)asked;
    return true;
}

static bool is_logged(lw_column_treatment asked) {
    return asked.bend == LW_LOG;
}

static bool is_powered(lw_column_treatment asked) {
    return asked.bend == LW_POWER;
}

static bool is_pieced(lw_column_treatment asked) {
    return asked.pieces > 0;
}

static lw_step_request request_for(const lw_step_kind *kind, column_list from, bool (*wants)(lw_column_treatment),
                                   lw_pool *pool) {
    size_t *columns = LW_NEW(pool, size_t, from.count);
    size_t *counts = LW_NEW(pool, size_t, from.count);
    lw_step_request request = {.kind = kind, .columns = columns, .counts = counts};
    for (size_t c = 0; !pool->failed && c < from.count; c++) {
        if (from.places[c] == SIZE_MAX || !wants(from.asked[c]))
            continue;
        columns[request.column_count] = from.places[c];
        counts[request.column_count++] = from.asked[c].pieces;
    }
    return request;
}

static void add_step(step_list *list, const lw_step_kind *kind, column_list from, bool (*wants)(lw_column_treatment)) {
    const lw_step_request request = request_for(kind, from, wants, list->pool);
    if (request.column_count)
        list->steps[list->count++] = request;
}

static void add_links(step_list *list, const lw_step_kind *kind, lw_links links) {
    list->steps[list->count++] =
        (lw_step_request){.kind = kind, .links = lw_pool_copy(list->pool, &links, 1, sizeof links)};
}

static lw_status list_target_steps(const lw_treatment *treatment, step_list *list, lw_error *error) {
    const size_t count = treatment->schema->target_count;
    size_t *places = LW_NEW(list->pool, size_t, count);
    if (!places)
        return LW_NO_MEMORY(error);
    for (size_t t = 0; t < count; t++)
        places[t] = t;
    const column_list targets = {.asked = treatment->targets, .places = places, .count = count};
    add_step(list, &lw_logarithm, targets, is_logged);
    add_step(list, &lw_power, targets, is_powered);
    if (treatment->components)
        list->steps[list->count++] =
            (lw_step_request){.kind = &lw_components, .setting = (double)treatment->components};
    return list->pool->failed ? LW_NO_MEMORY(error) : LW_OK;
}

/* Gives each input with pieces a twin after the last column, and returns the request for pieces of those twins. So the
 * pieces can come last, and no other step has to carry them. */
static lw_step_request add_twins(step_list *list, column_list inputs, size_t width) {
    lw_step_request pieces = request_for(&lw_pieces, inputs, is_pieced, list->pool);
    const lw_links links = lw_links_create(&lw_twins, 2 * pieces.column_count, list->pool);
    size_t *twins = LW_NEW(list->pool, size_t, pieces.column_count);
    if (list->pool->failed || !pieces.column_count)
        return pieces;
    for (size_t k = 0; k < links.count; k++) {
        twins[k / 2] = width + k / 2;
        links.from[k] = pieces.columns[k / 2];
        links.to[k] = k % 2 ? twins[k / 2] : links.from[k];
        links.constants[k] = 1;
    }
    add_links(list, &lw_twins, links);
    pieces.columns = twins;
    return pieces;
}

/* Those that follow the categories' coding. */
static lw_status list_input_steps(const lw_treatment *treatment, step_list *list, lw_error *error) {
    const lw_schema *schema = treatment->schema;
    size_t *places = LW_NEW(list->pool, size_t, schema->input_count);
    if (!places)
        return LW_NO_MEMORY(error);
    size_t width = 0;
    for (size_t i = 0; i < schema->input_count; i++) {
        places[i] = schema->inputs[i].level_count ? SIZE_MAX : width;
        width += lw_coded_width(treatment, i);
    }
    const column_list inputs = {.asked = treatment->inputs, .places = places, .count = schema->input_count};
    const lw_step_request pieces = add_twins(list, inputs, width);
    add_step(list, &lw_logarithm, inputs, is_logged);
    add_step(list, &lw_power, inputs, is_powered);
    if (treatment->clip)
        add_step(list, &lw_clip, inputs, is_any);
    if (treatment->limit)
        add_step(list, &lw_limit, inputs, is_any);
    if (treatment->whiten)
        add_step(list, &lw_whitening, inputs, is_any);
    if (pieces.column_count)
        list->steps[list->count++] = pieces;
    return list->pool->failed ? LW_NO_MEMORY(error) : LW_OK;
}

static lw_recipe with_steps(lw_recipe recipe, const step_list *list) {
    recipe.step_count = list->count;
    recipe.steps = list->steps;
    return recipe;
}

static lw_status fit_targets_alone(const lw_data *data, const uint8_t *roles, lw_recipe targets, lw_pool *pool,
                                   lw_transform *transform, double **y_deviations, lw_error *error) {
    lw_profile profile;
    LW_TRY(lw_profile_rows(data, roles, pool, &profile, error));
    return lw_fit_to_rows(data, roles, &profile, (lw_recipe){0}, targets, pool, transform, y_deviations, error);
}

static bool has_means(const lw_treatment *treatment) {
    for (size_t i = 0; i < treatment->schema->input_count; i++)
        if (treatment->inputs[i].by_means)
            return true;
    return false;
}

static lw_status add_level_means(const lw_data *data, const uint8_t *roles, const lw_treatment *treatment,
                                 lw_recipe targets, step_list *list, lw_error *error) {
    lw_transform plain;
    double *deviations;
    lw_links links;
    LW_TRY(fit_targets_alone(data, roles, targets, list->pool, &plain, &deviations, error));
    LW_TRY(lw_level_mean_links(data, roles, treatment, &plain, list->pool, &links, error));
    add_links(list, &lw_level_means, links);
    return LW_OK;
}

/* Gives every component the first one's scale. Errors in them then add up as errors in the standardised targets do, and
 * a faint component is not blown up to rival a strong one. */
static lw_status scale_components_alike(lw_fold *fold, lw_error *error) {
    LW_SCRATCH(scratch);
    const lw_scaling own = lw_output_scaling(&fold->transform);
    const lw_scaling alike = {.offset = own.offset, .scale = LW_NEW(&scratch, double, fold->targets)};
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    for (size_t t = 0; t < fold->targets; t++)
        alike.scale[t] = own.scale[0];
    if (own.scale[0] > 0)
        lw_fold_rescale_targets(fold, alike);
    return LW_OK;
}

lw_status lw_treated_fold_build(const lw_data *data, const uint8_t *roles, bool hold, const lw_treatment *treatment,
                                lw_recipe features, lw_recipe targets, lw_pool *pool, lw_fold *fold, lw_error *error) {
    if (!treatment)
        return lw_fold_build(data, roles, hold, features, targets, pool, fold, error);
    if (!lw_treatment_valid(treatment))
        return LW_FAIL(error, LW_BAD_OPTION, "%s: the transforms do not suit the columns", data->source);
    LW_SCRATCH(scratch);
    step_list for_targets = {.pool = &scratch}, for_inputs = {.pool = &scratch};
    LW_TRY(list_target_steps(treatment, &for_targets, error));
    targets = with_steps(targets, &for_targets);
    if (has_means(treatment))
        LW_TRY(add_level_means(data, roles, treatment, targets, &for_inputs, error));
    LW_TRY(list_input_steps(treatment, &for_inputs, error));
    LW_TRY(lw_fold_build(data, roles, hold, with_steps(features, &for_inputs), targets, pool, fold, error));
    if (has_means(treatment))
        LW_TRY(lw_cross_fit_level_means(data, roles, treatment, fold, error));
    return treatment->components ? scale_components_alike(fold, error) : LW_OK;
}

static int by_size(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Gives how many there are. */
static size_t gather_values(const lw_data *data, size_t column, double *values) {
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++) {
        values[count] = lw_data_cell(data, row, column);
        count += data->roles[row] != LW_TEST && !isnan(values[count]);
    }
    return count;
}

static void limit_column(double *values, size_t count, lw_column_treatment *asked) {
    for (size_t i = 0; i < count && asked->bend == LW_LOG; i++)
        if (values[i] <= 0)
            asked->bend = LW_POWER;
    if (!asked->pieces)
        return;
    qsort(values, count, sizeof *values, by_size);
    unsigned gaps = 0;
    for (size_t i = 1; i < count && gaps < LW_MIN(asked->pieces, LW_MOST_PIECES); i++)
        gaps += values[i] != values[i - 1];
    asked->pieces = gaps > 1 ? gaps : 0;
}

lw_status lw_treatment_limit(const lw_data *data, lw_treatment *treatment, lw_error *error) {
    LW_SCRATCH(scratch);
    double *values = LW_NEW(&scratch, double, data->rows);
    if (!values)
        return LW_NO_MEMORY(error);
    for (size_t c = 0; c < lw_treated_columns(treatment); c++) {
        lw_column_treatment *asked = &treatment->inputs[c];
        if (lw_schema_column(treatment->schema, c)->level_count)
            *asked = (lw_column_treatment){.by_means = asked->by_means};
        else
            limit_column(values, gather_values(data, c, values), asked);
    }
    return LW_OK;
}

static bool can_score_most_rows(const lw_data *data, size_t components) {
    const size_t targets = data->schema.target_count;
    double rows = 0, scored = 0;
    for (size_t row = 0; row < data->rows; row++) {
        if (data->roles[row] == LW_TEST)
            continue;
        rows++;
        scored += lw_has_enough_for_components(data->targets + row * targets, targets, components);
    }
    return scored >= least_scored_share * rows;
}

/* The components' variances fall, and add up to that of the standardised targets. */
static size_t count_needed(const double *deviations, size_t count, double unexplained_share) {
    double total = 0, left = 0;
    for (size_t j = 0; j < count; j++)
        total += deviations[j] * deviations[j];
    for (; count > 1; count--) {
        left += deviations[count - 1] * deviations[count - 1];
        if (left > unexplained_share * total)
            break;
    }
    return count;
}

lw_status lw_count_components(const lw_data *data, const lw_treatment *treatment, size_t most, double unexplained_share,
                              size_t *count, lw_error *error) {
    LW_SCRATCH(scratch);
    const size_t targets = data->schema.target_count;
    lw_treatment *trial = lw_treatment_create(&data->schema, treatment, &scratch);
    if (!trial)
        return LW_NO_MEMORY(error);
    trial->components = LW_MIN(LW_MIN(most, LW_MOST_COMPONENTS), targets);
    while (trial->components && !can_score_most_rows(data, trial->components))
        trial->components--;
    *count = 0;
    if (!trial->components)
        return LW_OK;

    step_list steps = {.pool = &scratch};
    lw_transform transform;
    double *deviations;
    LW_TRY(list_target_steps(trial, &steps, error));
    LW_TRY(fit_targets_alone(data, data->roles, with_steps((lw_recipe){0}, &steps), &scratch, &transform, &deviations,
                             error));
    const size_t needed = count_needed(deviations, trial->components, unexplained_share);
    const bool is_cut_by_gaps = needed == trial->components && needed < LW_MIN(most, LW_MOST_COMPONENTS);
    *count = needed < targets && !is_cut_by_gaps ? needed : 0;
    return LW_OK;
}
