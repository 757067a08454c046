#include "support/steps.h"

#include "base/random.h"
#include "dataset/treated_fold.h"
#include "support/models.h"
#include "support/support.h"

#include <stdlib.h>

static lw_status fit_ramps(const lw_step_request *request, const lw_training_rows *rows, const lw_profile *profile,
                           lw_pool *pool, lw_links *links, lw_error *error) {
    (void)error;
    const size_t column = request->columns[0];
    const double run = (profile->high[column] - profile->low[column]) / request->setting;
    *links = lw_links_create(request->kind, (size_t)request->setting, pool);
    for (size_t k = 0; k < links->count; k++) {
        links->from[k] = column;
        links->to[k] = k == 0 ? column : rows->columns + k - 1;
        links->constants[2 * k] = profile->low[column] + (double)k * run;
        links->constants[2 * k + 1] = run;
    }
    return LW_OK;
}

const lw_step_kind ramps = {
    .name = "ramps",
    .constants = {"start", "run"},
    .formula = "min(max((x - start) / run, 0), 1)",
    .fit = fit_ramps,
};

static lw_status fit_component(const lw_step_request *request, const lw_training_rows *rows, const lw_profile *profile,
                               lw_pool *pool, lw_links *links, lw_error *error) {
    (void)error;
    *links = lw_links_create(request->kind, rows->columns, pool);
    for (size_t k = 0; k < links->count; k++) {
        links->from[k] = k;
        links->constants[2 * k] = profile->mean[k];
        links->constants[2 * k + 1] = profile->deviation[k];
    }
    return LW_OK;
}

const lw_step_kind component = {
    .name = "component",
    .constants = {"middle", "spread"},
    .formula = "(x - middle) / spread",
    .inverse = "middle + spread * x / 2",
    .fit = fit_component,
};

lw_data *sample_data(void) {
    enum { ROWS = 60, INPUTS = 3, TARGETS = 2 };
    lw_data *data = calloc(1, sizeof *data);
    ck_assert(data);
    lw_model *plain = sample_model(NULL, 0, 0);
    lw_error error;
    assert_ok(lw_schema_copy(&plain->schema, &data->pool, &data->schema, &error), error);
    lw_model_destroy(plain);
    data->source = "sample";
    data->rows = ROWS;
    data->impute = true;
    data->inputs = LW_NEW(&data->pool, double, lw_times(ROWS, INPUTS));
    data->targets = LW_NEW(&data->pool, double, lw_times(ROWS, TARGETS));
    data->roles = LW_NEW(&data->pool, uint8_t, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        const double x = 0.2 + 0.025 * (double)row;
        const double level = (double)(row % 3);
        memcpy(data->inputs + row * INPUTS, (double[]){x, level, 7}, INPUTS * sizeof(double));
        memcpy(data->targets + row * TARGETS, (double[]){10 + 9 * x + level, 0.003 / x}, TARGETS * sizeof(double));
    }
    return data;
}

static void add_member(lw_model *model, size_t index, const lw_fold *fold, lw_activation output) {
    const lw_shape shape = {
        .layers = 3,
        .width = {(uint32_t)fold->features, 4, 3, (uint32_t)fold->targets},
        .activation = {LW_TANH, index % 2 ? LW_SOFTPLUS : LW_LOGISTIC, output},
    };
    double *weights = LW_NEW(&model->pool, double, lw_weight_count(&shape));
    lw_random random = lw_random_start(index, LW_FOR_WEIGHTS);
    for (size_t i = 0; i < lw_weight_count(&shape); i++)
        weights[i] = 2 * lw_random_uniform(&random) - 1;
    lw_error error;
    assert_ok(lw_model_set_member(model, index, &shape, &fold->transform, weights, &error), error);
}

lw_model *stepped_model(const stepped_member *members, size_t count) {
    lw_data *data = sample_data();
    lw_error error;
    lw_profile profile;
    lw_model *model;
    assert_ok(lw_profile_rows(data, data->roles, &data->pool, &profile, &error), error);
    assert_ok(lw_model_create(&data->schema, &profile, count, &model, &error), error);
    for (size_t m = 0; m < count; m++) {
        lw_fold fold;
        assert_ok(lw_treated_fold_build(data, data->roles, false, members[m].treatment, members[m].features,
                                        members[m].targets, &data->pool, &fold, &error),
                  error);
        add_member(model, m, &fold, members[m].output);
    }
    lw_data_destroy(data);
    model->impute = true;
    model->noise = lw_pool_copy(&model->pool, (double[]){4, 1e-8}, 2, sizeof(double));
    model->gain = lw_pool_copy(&model->pool, (double[]){1, 2}, 2, sizeof(double));
    return model;
}

static const size_t first[] = {0}, second[] = {1};
static const lw_step_request log_then_ramps[] = {
    {.kind = &lw_logarithm, .column_count = 1, .columns = first},
    {.kind = &ramps, .column_count = 1, .columns = first, .setting = 4},
};
static const lw_step_request log_then_component[] = {
    {.kind = &lw_logarithm, .column_count = 1, .columns = second},
    {.kind = &component},
};

lw_model *logged_model(void) {
    const lw_recipe logged_input = {.step_count = 1, .steps = log_then_ramps};
    const lw_recipe logged_target = {.step_count = 1, .steps = log_then_component};
    const stepped_member members[] = {
        {.features = logged_input},
        {.features = logged_input, .output = LW_LOGISTIC},
        {.output = LW_LINEAR},
        {.features = logged_input, .targets = logged_target, .output = LW_TANH},
    };
    return stepped_model(members, LW_COUNT(members));
}

/* Of the target steps that have one. */
static void set_spreads(const lw_chain *chain, double spread) {
    for (const lw_step *step = chain->steps; step < chain->steps + chain->count; step++) {
        const size_t each = lw_constant_count(step->kind);
        for (size_t k = 1; k <= step->links.count && strcmp(step->kind->constants[each - 1], LW_SPREAD) == 0; k++)
            step->links.constants[k * each - 1] = spread;
    }
}

lw_model *treated_model(void) {
    lw_data *data = sample_data();
    lw_treatment *bent = lw_treatment_create(&data->schema, NULL, &data->pool);
    bent->inputs[0] = (lw_column_treatment){.bend = LW_POWER, .pieces = 4};
    bent->inputs[1].by_means = true;
    bent->limit = true;
    bent->targets[0].bend = LW_LOG;
    bent->targets[1].bend = LW_POWER;
    lw_treatment *mixed = lw_treatment_create(&data->schema, bent, &data->pool);
    mixed->inputs[0].bend = LW_LOG;
    mixed->clip = true;
    mixed->whiten = true;
    mixed->components = 1;
    const stepped_member members[] = {{.treatment = bent}, {.treatment = mixed}, {.output = LW_TANH}};
    lw_model *model = stepped_model(members, LW_COUNT(members));
    lw_data_destroy(data);
    for (size_t m = 0; m < model->member_count; m++) {
        model->members[m].share = 0.5 + (double)m;
        set_spreads(&model->members[m].transform.targets, 0.3);
    }
    return model;
}

lw_model *reshaped_model(void) {
    const stepped_member members[] = {
        {.features = {.step_count = 2, .steps = log_then_ramps}},
        {.targets = {.step_count = 2, .steps = log_then_component}},
    };
    return stepped_model(members, LW_COUNT(members));
}
