#include "sweep/views.h"

#include "dataset/treated_fold.h"
#include "select/candidate.h"
#include "select/moments.h"

static bool is_numeric(const lw_schema *schema, size_t input) {
    return schema->inputs[input].level_count == 0;
}

static size_t count_numeric(const lw_schema *schema) {
    size_t count = 0;
    for (size_t i = 0; i < schema->input_count; i++)
        count += is_numeric(schema, i);
    return count;
}

/* Columns that go down to zero stay as they are. */
static lw_status take_logarithms(const lw_data *data, size_t columns, lw_treatment *treatment, lw_error *error) {
    for (size_t c = 0; c < columns; c++)
        treatment->inputs[c].bend = LW_LOG;
    LW_TRY(lw_treatment_limit(data, treatment, error));
    for (size_t c = 0; c < columns; c++)
        if (treatment->inputs[c].bend != LW_LOG)
            treatment->inputs[c].bend = LW_AS_IS;
    return LW_OK;
}

/* NaN but for a training row. */
static double training_value(const lw_data *data, size_t row, size_t target, bool is_logged) {
    const double value = data->roles[row] == LW_TRAIN ? data->targets[row * data->schema.target_count + target] : NAN;
    return is_logged ? log(value) : value;
}

static double skewness(const lw_data *data, size_t target, bool is_logged) {
    lw_moments values = {0}, cubes = {0};
    for (size_t row = 0; row < data->rows; row++)
        lw_moments_add(&values, training_value(data, row, target, is_logged));
    const double deviation = lw_moments_spread(values);
    for (size_t row = 0; row < data->rows; row++)
        lw_moments_add(&cubes, pow((training_value(data, row, target, is_logged) - values.mean) / deviation, 3));
    return lw_moments_mean(cubes);
}

static lw_status take_all_logarithms(const lw_data *data, const lw_view_rules *rules, lw_treatment *treatment,
                                     lw_error *error) {
    LW_TRY(take_logarithms(data, lw_treated_columns(treatment), treatment, error));
    for (size_t t = 0; t < data->schema.target_count; t++) {
        const bool is_logged = treatment->targets[t].bend == LW_LOG;
        if (is_logged && fabs(skewness(data, t, true)) > fabs(skewness(data, t, false)) + rules->most_added_skew)
            treatment->targets[t].bend = LW_AS_IS;
    }
    return LW_OK;
}

static void even_inputs(lw_treatment *treatment) {
    for (size_t i = 0; i < treatment->schema->input_count; i++)
        treatment->inputs[i].bend = LW_POWER;
    treatment->limit = count_numeric(treatment->schema) > 0;
}

static void even_targets(const lw_data *data, const lw_view_rules *rules, lw_treatment *treatment) {
    for (size_t t = 0; t < data->schema.target_count; t++)
        if (fabs(skewness(data, t, false)) >= rules->least_skew)
            treatment->targets[t].bend = LW_POWER;
}

static void whiten_inputs(const lw_view_rules *rules, lw_treatment *treatment) {
    const size_t numeric = count_numeric(treatment->schema);
    even_inputs(treatment);
    treatment->whiten = numeric > 1 && numeric <= rules->most_whitened;
}

static void cut_all(size_t pieces, const lw_view_rules *rules, lw_treatment *treatment) {
    const size_t numeric = count_numeric(treatment->schema);
    while (pieces * numeric > rules->most_pieces)
        pieces /= 2;
    for (size_t i = 0; pieces >= rules->few_pieces && i < treatment->schema->input_count; i++)
        treatment->inputs[i].pieces = (unsigned)pieces;
}

/* The roughest inputs are served first. The middle target stands for all. */
static lw_status cut_rough(const lw_data *data, const lw_view_rules *rules, lw_treatment *treatment, lw_error *error) {
    const size_t inputs = data->schema.input_count;
    whiten_inputs(rules, treatment);
    if (inputs > rules->most_surveyed)
        return LW_OK;
    LW_SCRATCH(scratch);
    lw_roughness *roughness = LW_NEW(&scratch, lw_roughness, inputs);
    lw_candidate *order = LW_NEW(&scratch, lw_candidate, inputs);
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    LW_TRY(lw_measure_roughness(data, data->schema.target_count / 2, &rules->roughness, roughness, error));
    for (size_t i = 0; i < inputs; i++)
        order[i] = (lw_candidate){.merit = -roughness[i].gain, .index = i};
    lw_sort_candidates(order, inputs);
    size_t left = rules->most_pieces;
    for (size_t i = 0; i < inputs; i++) {
        const size_t input = order[i].index, pieces = LW_MIN(roughness[input].bins, left);
        if (pieces < rules->few_pieces)
            break;
        treatment->inputs[input].pieces = (unsigned)pieces;
        left -= pieces;
    }
    return LW_OK;
}

static lw_status shape_view(const lw_data *data, lw_view view, const lw_view_rules *rules, lw_treatment *treatment,
                            lw_error *error) {
    for (size_t i = 0; i < data->schema.input_count; i++)
        treatment->inputs[i].by_means = data->schema.inputs[i].level_count > LW_MOST_PLAIN_LEVELS;
    switch (view) {
    case LW_LIMITED:
        treatment->limit = count_numeric(&data->schema) > 0;
        break;
    case LW_CLIPPED:
        treatment->clip = count_numeric(&data->schema) > 0;
        break;
    case LW_INPUT_LOGS:
        return take_logarithms(data, data->schema.input_count, treatment, error);
    case LW_ALL_LOGS:
        return take_all_logarithms(data, rules, treatment, error);
    case LW_EVENED:
    case LW_ALL_EVENED:
        even_inputs(treatment);
        break;
    case LW_WHITENED:
        whiten_inputs(rules, treatment);
        break;
    case LW_FEW_PIECES:
        even_inputs(treatment);
        cut_all(rules->few_pieces, rules, treatment);
        break;
    case LW_MANY_PIECES:
    case LW_PIECES_EVENED:
        whiten_inputs(rules, treatment);
        cut_all(rules->many_pieces, rules, treatment);
        break;
    case LW_ROUGH:
        LW_TRY(cut_rough(data, rules, treatment, error));
        break;
    default:
        return LW_OK;
    }
    if (view == LW_ALL_EVENED || view == LW_PIECES_EVENED)
        even_targets(data, rules, treatment);
    return lw_treatment_limit(data, treatment, error);
}

lw_status lw_find_views(const lw_data *data, const lw_view_rules *rules, lw_pool *pool, lw_views *views,
                        lw_error *error) {
    for (lw_view view = 0; view < LW_VIEW_COUNT; view++) {
        lw_treatment *whole = lw_treatment_create(&data->schema, NULL, pool);
        if (!whole)
            return LW_NO_MEMORY(error);
        LW_TRY(shape_view(data, view, rules, whole, error));
        lw_treatment *compressed = lw_treatment_create(&data->schema, whole, pool);
        if (!compressed)
            return LW_NO_MEMORY(error);
        if (data->schema.target_count >= rules->least_compressed)
            LW_TRY(lw_count_components(data, whole, rules->most_components, rules->unexplained_share,
                                       &compressed->components, error));
        views->whole[view] = whole;
        views->compressed[view] = compressed;
    }
    return LW_OK;
}
