/* Each kind of step on rows that call for it, and treatments from the command line to the model. */
#include "support/support.h"

#include "base/random.h"
#include "dataset/treated_fold.h"
#include "predict/predict.h"
#include "support/steps.h"
#include "sweep/treatment_json.h"
#include "transform/spread.h"

#include <stdlib.h>

enum { SKEWED, SIGNED, TWIN, TOWN, INPUTS };
enum { ROWS = 1200, HELD = 200, TARGETS = 8, TOWNS = 100 };

static lw_error error;
static lw_data *data;
static lw_treatment *treatment;

static double town_effect(size_t town) {
    return sin((double)town);
}

static void describe_columns(void) {
    lw_pool *pool = &data->pool;
    data->schema = (lw_schema){.input_count = INPUTS,
                               .target_count = TARGETS,
                               .inputs = LW_NEW(pool, lw_column, INPUTS),
                               .targets = LW_NEW(pool, lw_column, TARGETS)};
    const char *names[] = {"skewed", "signed", "twin", "town"};
    for (size_t i = 0; i < INPUTS; i++)
        data->schema.inputs[i].name = names[i];
    for (size_t t = 0; t < TARGETS; t++)
        data->schema.targets[t].name = lw_pool_print(pool, "target%zu", t);
    data->schema.inputs[TOWN].level_count = TOWNS;
}

/* The targets have unlike units, and lie in a plane: one direction goes with the town, and one with an input. */
static void make_rows(void) {
    data = calloc(1, sizeof *data);
    describe_columns();
    data->source = "rows";
    data->rows = ROWS;
    data->inputs = LW_NEW(&data->pool, double, lw_times(ROWS, INPUTS));
    data->targets = LW_NEW(&data->pool, double, lw_times(ROWS, TARGETS));
    data->roles = LW_NEW(&data->pool, uint8_t, ROWS);
    lw_random random = lw_random_start(1, LW_FOR_SAMPLES);
    for (size_t row = 0; row < ROWS; row++) {
        const double a = lw_random_normal(&random), b = lw_random_normal(&random);
        const double inputs[] = {exp(a), b * b * b, 3 * a + lw_random_normal(&random), (double)(row % TOWNS)};
        memcpy(data->inputs + row * INPUTS, inputs, sizeof inputs);
        for (size_t t = 0; t < TARGETS; t++) {
            const double mixed = cos((double)t) * town_effect(row % TOWNS) + sin((double)t) * a;
            data->targets[row * TARGETS + t] = pow(100, (double)t) * (10 + mixed);
        }
        data->roles[row] = row < ROWS - HELD ? LW_TRAIN : LW_TEST;
    }
    treatment = lw_treatment_create(&data->schema, NULL, &data->pool);
}

static void free_rows(void) {
    lw_data_destroy(data);
}

static lw_fold treated_fold(void) {
    lw_fold fold;
    const lw_recipe standard = {0};
    assert_ok(lw_treated_fold_build(data, data->roles, true, treatment, standard, standard, &data->pool, &fold, &error),
              error);
    ck_assert_uint_eq(fold.features, lw_treated_features(&data->schema, treatment));
    ck_assert_uint_eq(fold.targets, lw_treated_targets(&data->schema, treatment));
    return fold;
}

/* Over the training rows: the mean of the product of some columns of x. */
static double moment(const lw_fold *fold, const size_t *columns, size_t count) {
    double sum = 0;
    for (size_t row = 0; row < fold->train_rows; row++) {
        double product = 1;
        for (size_t k = 0; k < count; k++)
            product *= fold->x[row * fold->features + columns[k]];
        sum += product;
    }
    return sum / (double)fold->train_rows;
}

static void ask_for_everything(void) {
    treatment->inputs[SKEWED] = (lw_column_treatment){.bend = LW_LOG, .pieces = 5};
    treatment->inputs[SIGNED] = (lw_column_treatment){.bend = LW_POWER, .pieces = 3};
    treatment->inputs[TOWN].by_means = true;
    treatment->targets[0].bend = LW_LOG;
    treatment->targets[1].bend = LW_POWER;
    treatment->clip = true;
    treatment->limit = true;
    treatment->whiten = true;
    treatment->components = 3;
}

static void assert_functions_follow_formulas(const lw_chain *chain) {
    const double values[] = {-1e9, -40, -1.3, 0, 1e-9, 0.4, 2.7, 900, 1e9};
    long double room[LW_EXPRESSION_ROOM];
    for (const lw_step *step = chain->steps; step < chain->steps + chain->count; step++) {
        const size_t each = lw_constant_count(step->kind);
        for (double *constants = step->links.constants; constants < step->links.constants + step->links.count * each;
             constants += each) {
            if (strcmp(step->kind->constants[each - 1], LW_SPREAD) == 0)
                constants[each - 1] = 0.7;
            for (const double *x = values; x < values + LW_COUNT(values); x++) {
                const double expected = (double)lw_expression_value(&step->expression, x, constants, room);
                ck_assert(isfinite(expected));
                assert_near(step->value(*x, constants), expected, 1e-12 * (1 + fabs(expected)));
            }
            ck_assert(isnan(step->value(NAN, constants)));
        }
    }
}

START_TEST(each_kinds_function_is_its_formula_and_stays_finite) {
    ask_for_everything();
    const lw_fold fold = treated_fold();
    ck_assert_uint_eq(fold.transform.inputs.count, 8);
    assert_functions_follow_formulas(&fold.transform.inputs);
    assert_functions_follow_formulas(&fold.transform.targets);
    assert_functions_follow_formulas(&fold.transform.inverse);
}

START_TEST(a_power_evens_out_one_tail_or_two) {
    treatment->inputs[SKEWED].bend = treatment->inputs[SIGNED].bend = treatment->inputs[TWIN].bend = LW_POWER;
    const lw_fold fold = treated_fold();
    for (size_t c = SKEWED; c <= TWIN; c++) {
        assert_near(moment(&fold, (size_t[]){c, c, c}, 3), 0, 0.4);
        assert_near(moment(&fold, (size_t[]){c, c, c, c}, 4), 3, 0.8);
    }
}

START_TEST(a_clip_keeps_a_wild_cell_from_flattening_the_rest) {
    data->inputs[TWIN] = 1e9;
    treatment->clip = true;
    const lw_fold fold = treated_fold();
    ck_assert_double_lt(fold.x[TWIN], 6);
}

START_TEST(whitened_inputs_are_uncorrelated_and_keep_their_places) {
    treatment->inputs[SKEWED].bend = LW_LOG;
    treatment->whiten = true;
    const lw_fold fold = treated_fold();
    for (size_t i = SKEWED; i <= TWIN; i++) {
        ck_assert_uint_eq(lw_chain_source(&fold.transform.inputs, i), i);
        for (size_t j = SKEWED; j <= TWIN; j++)
            assert_near(moment(&fold, (size_t[]){i, j}, 2), i == j, 0.02);
    }
}

START_TEST(pieces_share_the_rows_and_none_is_blown_up) {
    enum { PIECES = 100 };
    treatment->inputs[SKEWED].pieces = PIECES;
    const lw_fold fold = treated_fold();
    const size_t first = fold.features - PIECES;
    for (size_t p = 0; p < PIECES; p++) {
        assert_near(fold.transform.scaling.offset[first + p], 1 - ((double)p + 0.5) / PIECES, 0.01);
        for (size_t row = 0; row < fold.rows; row++)
            ck_assert_double_lt(fabs(fold.x[row * fold.features + first + p]), 7);
    }
}

START_TEST(a_treatment_is_limited_to_what_the_rows_allow) {
    for (size_t row = 0; row < ROWS; row++)
        data->inputs[row * INPUTS + TWIN] = (double)(row % 4);
    for (size_t i = 0; i < INPUTS; i++)
        treatment->inputs[i] = (lw_column_treatment){.bend = LW_LOG, .pieces = 8};
    assert_ok(lw_treatment_limit(data, treatment, &error), error);
    ck_assert_str_eq(lw_treatment_label(treatment).text,
                     "log(skewed) power(signed; twin) 19 pieces(skewed; signed; twin)");
    treatment->inputs[TWIN].pieces = 8; /* as in a fold that lacks some values */
    const lw_fold fold = treated_fold();
    assert_near(fold.transform.scaling.scale[fold.features - 1], 0, 0);
}

START_TEST(components_give_back_the_targets_even_with_gaps) {
    double *whole = lw_pool_copy(&data->pool, data->targets, lw_times(ROWS, TARGETS), sizeof(double));
    for (size_t row = 0; _i == 1 && row < ROWS; row++)
        data->targets[row * TARGETS + row % 7] = NAN;
    assert_ok(lw_count_components(data, NULL, 3, _i ? 0.02 : 1e-12, &treatment->components, &error), error);
    ck_assert_uint_eq(treatment->components, 2);
    const lw_fold fold = treated_fold();
    ck_assert_double_eq(lw_output_unit(&fold.transform, 1), lw_output_unit(&fold.transform, 0));
    double *room = LW_NEW(&data->pool, double, lw_transform_room(&fold.transform));
    for (size_t row = 0; row < ROWS; row++) {
        double back[TARGETS];
        lw_restore_targets(&fold.transform, fold.y + row * fold.targets, 1, room, back);
        for (size_t t = 0; t < TARGETS; t++)
            assert_near(back[t] / whole[row * TARGETS + t], 1, 1e-8);
    }
}

START_TEST(level_means_find_the_towns_and_leak_no_target) {
    treatment->inputs[TOWN].by_means = true;
    const lw_fold before = treated_fold();
    const size_t code = TOWN;
    for (size_t row = before.train_rows; row < ROWS; row++)
        assert_near(before.x[row * before.features + code], sqrt(2) * town_effect(row % TOWNS), 0.05);

    /* Row 0 moves its town's code for every new row, and hardly its own. */
    const size_t same_town = ROWS - HELD;
    data->targets[0] += 5;
    const lw_fold after = treated_fold();
    ck_assert_double_gt(after.x[same_town * after.features + code] - before.x[same_town * after.features + code], 0.5);
    assert_near(after.x[code], before.x[code], 0.05);
}

START_TEST(a_stored_treatment_comes_back) {
    ask_for_everything();
    bool failed;
    const lw_json object = lw_json_start(&failed);
    lw_put_treatment(object, treatment);
    const lw_treatment *back;
    ck_assert(lw_treatment_from_json(object.value, &data->schema, &data->pool, &back));
    ck_assert(lw_same_treatment(back, treatment) && !lw_same_treatment(back, NULL));
    json_object_set_new(json_object_get(object.value, "transform_parts"), "components", json_integer(TARGETS));
    ck_assert(!lw_treatment_from_json(object.value, &data->schema, &data->pool, &back));
    json_decref(object.value);
}

/* y = 1000 x^2, times lognormal noise of mean 1 and median 0.73. */
static void write_power_law(void) {
    FILE *out = fopen("law.csv", "w");
    lw_random random = lw_random_start(2, LW_FOR_SAMPLES);
    fputs("x,y\n", out);
    for (int row = 0; row < 1500; row++) {
        const double x = 1 + lw_random_uniform(&random);
        fprintf(out, "%.9g,%.9g\n", x, 1000 * x * x * exp(0.8 * lw_random_normal(&random) - 0.32));
    }
    fclose(out);
}

START_TEST(a_logged_target_is_predicted_and_scored_in_its_own_units) {
    write_power_law();
    const char *json = run_ok("layerwise sweep law.csv --log 1,Y --hidden 1 --restarts 1 --epochs 15 --folds 1 "
                              "--history history.csv -o out --json");
    const csv results = read_csv("out/results.csv"), history = read_csv("history.csv");
    const double rmse = json_number_at(json, "train.rmse");
    assert_near(csv_number(results, 0, "train_rmse"), rmse, 1e-9 * rmse);
    assert_near(csv_number(results, 0, "mean_residual"), 0, 1e-4 * rmse);
    assert_near(csv_number(history, history.rows - 1, "train_mse"), rmse * rmse, 1e-9 * rmse * rmse);

    write_text("new.csv", "x\n1.5\n0\n-3\n1e300\n");
    const outcome done = run("layerwise predict out/best.safetensors new.csv -o new-out.csv");
    assert_contains(done.err, "3 of 4");
    const csv predicted = read_csv("new-out.csv");
    assert_near(csv_number(predicted, 0, "y"), 2250, 200);
    for (size_t row = 0; row < predicted.rows; row++)
        ck_assert(isfinite(csv_number(predicted, row, "y")));
}

/* Lognormal noise of deviation s is likelier under a logarithm, by about ln(sd(y) / s) - mean(ln y) a row. */
START_TEST(the_evidence_counts_a_targets_bend) {
    write_power_law();
    run_ok("layerwise sweep law.csv --hidden 1 --restarts 1 --epochs 30 --folds 1 -o plain");
    run_ok("layerwise sweep law.csv --hidden 1 --restarts 1 --epochs 30 --folds 1 --log y -o logged");
    const csv plain = read_csv("plain/results.csv"), logged = read_csv("logged/results.csv");
    const double mean_log = log(1000) + 2 * (2 * log(2) - 1) - 0.32;
    const double gain = csv_number(logged, 0, "log_evidence") - csv_number(plain, 0, "log_evidence");
    assert_near(gain / 1500, log(csv_number(plain, 0, "train_rmse") / 0.8) - mean_log, 0.05);
    ck_assert_str_eq(csv_text(logged, 0, "transform"), "log(y)");
}

START_TEST(a_logged_sweep_merges_from_its_shards) {
    write_power_law();
    const char *sweep = "layerwise sweep law.csv --log y --hidden 1,2 --restarts 1 --epochs 8 --folds 2";
    run_ok("%1$s -o whole && %1$s --shard 0/2 -o parts && %1$s --shard 1/2 -o parts && layerwise merge parts", sweep);
    run_ok("cmp whole/predictions.csv parts/predictions.csv");
    assert_contains(run_ok("layerwise show parts/best.safetensors"), "log(y)");
}

START_TEST(shares_weigh_the_mean_its_spread_and_its_slopes) {
    lw_model *model = treated_model();
    const double x[] = {0.9, 1, 7}, beside[] = {0.9 + 1e-7, 1, 7};
    double mean[2], variance[2], next[2], slopes[6], alone[3][2];
    assert_ok(lw_predict_parts(model, x, 1, 1, mean, variance, &error), error);
    assert_ok(lw_predict_parts(model, beside, 1, 1, next, NULL, &error), error);
    assert_ok(lw_predict_slopes(model, x, 1, slopes, &error), error);
    assert_near(slopes[0], (next[0] - mean[0]) / 1e-7, 1e-4 * fabs(slopes[0]));

    double sum = 0, squares = 0;
    for (size_t m = 0; m < 3; m++) {
        lw_model one = *model;
        one.member_count = 1;
        one.members += m;
        assert_ok(lw_predict_parts(&one, x, 1, 1, alone[m], NULL, &error), error);
        sum += one.members->share * alone[m][0];
        squares += one.members->share * (alone[m][0] - mean[0]) * (alone[m][0] - mean[0]);
    }
    assert_near(mean[0], sum / 4.5, 1e-12);
    assert_near(variance[0], squares / (4.5 - 8.75 / 4.5), 1e-10);
    assert_ok(lw_model_save(model, "shared.safetensors", &error), error);
    lw_model_destroy(model);
    const char *shown = run_ok("layerwise show shared.safetensors");
    assert_contains(shown, "55.6% of the mean");
    assert_contains(shown, "the mean target at each level of kind (in 2 of the 3 networks)");
}

/* Sixty towns of ten rows each, beside a code and a remark that seldom recur. */
static void write_towns(void) {
    FILE *out = fopen("towns.csv", "w");
    lw_random random = lw_random_start(3, LW_FOR_SAMPLES);
    fputs("code,remark,town,x,y\n", out);
    for (size_t row = 0; row < 600; row++) {
        const double x = lw_random_uniform(&random);
        fprintf(out, "c%zu,seen on visit %zu,town%zu,%.6f,%.6f\n", row, row % 400, row % 60, x,
                x + town_effect(row % 60));
    }
    fputs("c600,none,lonely,0.5,0.5\n", out);
    fclose(out);
}

START_TEST(a_large_category_is_used_where_transforms_are_tried) {
    write_towns();
    const outcome plain = run("layerwise train towns.csv --hidden 1 --restarts 1 --epochs 2 -o plain.safetensors");
    assert_contains(plain.err, "leaves out 'town'");
    ck_assert(!strstr(run_ok("layerwise show plain.safetensors"), "town="));
    ck_assert(!strstr(run_ok("layerwise fit towns.csv"), "town="));

    const char *json = run_ok("layerwise sweep towns.csv --restarts 1 --epochs 10 --test 0.2 -o out --json");
    ck_assert_double_lt(json_number_at(json, "test.rmse"), 0.2);
    const char *shown = run_ok("layerwise show out/best.safetensors");
    ck_assert(strstr(shown, "town=town59") && !strstr(shown, "code=") && !strstr(shown, "remark="));
    write_text("new.csv", "town,x\nelsewhere,0.5\n,0.5\n");
    run_ok("layerwise predict out/best.safetensors new.csv -o new-out.csv");
    for (size_t row = 0; row < 2; row++)
        assert_near(csv_number(read_csv("new-out.csv"), row, "y"), 0.5, 0.4);
}

static const char *const refusals[][2] = {
    {"z", "has no column 'z'"},
    {"b", "'b' is 0 in row 2"},
    {"kind", "'kind' is a category"},
    {"a --ignore a", "neither an input nor a target"},
};

START_TEST(a_logarithm_that_cannot_be_taken_is_refused) {
    write_text("few.csv", "a,b,kind,y\n1.5,1,p,2\n2.5,0,q,3\n0.5,2,p,5\n3.5,4,q,4\n");
    const outcome done = run("layerwise train few.csv --log %s", refusals[_i][0]);
    ck_assert_int_ne(done.status, 0);
    assert_contains(done.err, refusals[_i][1]);
}

TCase *test_suite(void) {
    TCase *tests = tcase_create("treatment");
    tcase_add_checked_fixture(tests, make_rows, free_rows);
    tcase_add_test(tests, each_kinds_function_is_its_formula_and_stays_finite);
    tcase_add_test(tests, a_power_evens_out_one_tail_or_two);
    tcase_add_test(tests, a_clip_keeps_a_wild_cell_from_flattening_the_rest);
    tcase_add_test(tests, whitened_inputs_are_uncorrelated_and_keep_their_places);
    tcase_add_test(tests, pieces_share_the_rows_and_none_is_blown_up);
    tcase_add_test(tests, a_treatment_is_limited_to_what_the_rows_allow);
    tcase_add_loop_test(tests, components_give_back_the_targets_even_with_gaps, 0, 2);
    tcase_add_test(tests, level_means_find_the_towns_and_leak_no_target);
    tcase_add_test(tests, a_stored_treatment_comes_back);
    tcase_add_test(tests, a_logged_target_is_predicted_and_scored_in_its_own_units);
    tcase_add_test(tests, the_evidence_counts_a_targets_bend);
    tcase_add_test(tests, a_logged_sweep_merges_from_its_shards);
    tcase_add_test(tests, shares_weigh_the_mean_its_spread_and_its_slopes);
    tcase_add_test(tests, a_large_category_is_used_where_transforms_are_tried);
    tcase_add_loop_test(tests, a_logarithm_that_cannot_be_taken_is_refused, 0, LW_COUNT(refusals));
    return tests;
}
