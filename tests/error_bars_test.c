/* Error bars for each row: few degrees of freedom, noise that varies, skewed errors, quantiles and bounds. */
#include "support/support.h"

#include "base/random.h"
#include "model/model.h"
#include "predict/predict.h"
#include "sweep/bar_tuning.h"
#include "sweep/tuning.h"

#include <stdlib.h>

typedef double target_rule(double x, lw_random *random);

/* x is uniform on [0, 1]. */
static void write_table(const char *path, int rows, uint64_t seed, target_rule *rule) {
    lw_random random = lw_random_start(seed, LW_FOR_SAMPLES);
    FILE *file = fopen(path, "w");
    fputs("x,y\n", file);
    for (int row = 0; row < rows; row++) {
        const double x = lw_random_uniform(&random);
        fprintf(file, "%.17g,%.17g\n", x, rule(x, &random));
    }
    fclose(file);
}

static double line(double x, lw_random *random) {
    return x + 0.1 * lw_random_normal(random);
}

static double funnel(double x, lw_random *random) {
    return x + 0.02 * pow(10, x) * lw_random_normal(random);
}

static double skewed(double x, lw_random *random) {
    return x - 3 - 0.1 * log(1 - lw_random_uniform(random));
}

/* The errors lean upwards where x is low, and downwards where it is high. */
static double leaning(double x, lw_random *random) {
    return 10 * x - (x < 0.5 ? 0.1 : -0.1) * (log(1 - lw_random_uniform(random)) + 1);
}

static double rain(double x, lw_random *random) {
    return fmax(10 * (x - 0.5) + lw_random_normal(random), 0);
}

static const char quick_sweep[] = "layerwise sweep train.csv --hidden 3 --folds 4 --restarts 2 --epochs 40 -o out";

static csv predict(const char *rows, const char *options) {
    write_text("new.csv", rows);
    run_ok("layerwise predict out/best.safetensors new.csv %s -o predicted.csv", options);
    return read_csv("predicted.csv");
}

START_TEST(a_few_rows_get_intervals_that_hold) {
    enum { TABLES = 40 };
    const int rows = 4 * (_i + 1);
    write_table("test.csv", 100, 1, line);
    double coverage = 0;
    for (uint64_t table = 0; table < TABLES; table++) {
        write_table("train.csv", rows, 2 + table, line);
        const char *json = run_ok("layerwise train train.csv --test-file test.csv -o model --json --threads 1");
        coverage += json_number_at(json, "test.coverage95") / TABLES;
    }
    ck_assert_double_ge(coverage, 0.9);
}

START_TEST(bars_follow_noise_that_varies) {
    write_table("train.csv", 800, 1, funnel);
    run_ok("%s --noise auto", quick_sweep);
    const csv bars = predict("x\n0.1\n0.9\n30\n", "--interval 0.95");
    assert_near(csv_number(bars, 0, "y_sd") / (0.02 * pow(10, 0.1)), 1, 0.25);
    assert_near(csv_number(bars, 1, "y_sd") / (0.02 * pow(10, 0.9)), 1, 0.25);
    ck_assert_double_gt(csv_number(bars, 2, "y_sd"), 2 * csv_number(bars, 1, "y_sd"));
    assert_contains(run_ok("layerwise show out/best.safetensors"), "sd varies");

    write_table("test.csv", 2000, 2, funnel);
    const char *varying = run_ok("layerwise evaluate out/best.safetensors test.csv --json");
    assert_near(json_number_at(varying, "coverage95"), 0.95, 0.03); /* over such tables it scatters by 0.016 */
    run_ok("%s --overwrite", quick_sweep);
    const char *constant = run_ok("layerwise evaluate out/best.safetensors test.csv --json");
    ck_assert_double_gt(json_number_at(varying, "log_likelihood"), json_number_at(constant, "log_likelihood") + 0.15);
}

START_TEST(constant_noise_stays_constant) {
    write_table("train.csv", 200, 1, line);
    run_ok("%s --noise auto", quick_sweep);
    const char *shown = run_ok("layerwise show out/best.safetensors --json");
    ck_assert_uint_eq(json_array_size(json_at(shown, "laws.0.curves")), 0);
}

START_TEST(quantiles_follow_skewed_errors) {
    write_table("train.csv", 1500, 1, skewed);
    run_ok("%s --noise auto", quick_sweep);
    const csv bars = predict("x\n0.5\n", "--interval 0.9 --quantiles 0.05,0.5,0.95,0.999");
    assert_near(csv_number(bars, 0, "y"), -2.4, 0.01);
    assert_near(csv_number(bars, 0, "y_q0.05"), -2.5 - 0.1 * log(0.95), 0.015);
    assert_near(csv_number(bars, 0, "y_q0.5"), -2.5 - 0.1 * log(0.5), 0.015);
    assert_near(csv_number(bars, 0, "y_q0.95"), -2.5 - 0.1 * log(0.05), 0.03);
    assert_near(csv_number(bars, 0, "y_q0.999"), -2.5 - 0.1 * log(0.001), 0.15);
    assert_near(csv_number(bars, 0, "y_lower"), csv_number(bars, 0, "y_q0.05"), 1e-12);
    assert_near(csv_number(bars, 0, "y_upper"), csv_number(bars, 0, "y_q0.95"), 1e-12);
}

START_TEST(each_side_follows_a_skew_that_changes) {
    write_table("train.csv", 3000, 1, leaning);
    run_ok("%s --noise auto", quick_sweep);
    const csv bars = predict("x\n0.2\n0.8\n", "--interval 0.95");
    const double long_side = 0.1 * (-log(0.025) - 1), short_side = 0.1 * (1 + log(0.975));
    assert_near(csv_number(bars, 0, "y_upper"), 2 + long_side, 0.05);
    assert_near(csv_number(bars, 0, "y_lower"), 2 - short_side, 0.05);
    assert_near(csv_number(bars, 1, "y_upper"), 8 + short_side, 0.05);
    assert_near(csv_number(bars, 1, "y_lower"), 8 - long_side, 0.05);
    assert_contains(run_ok("layerwise show out/best.safetensors"), "stretched");

    write_table("test.csv", 4000, 2, leaning);
    const char *scores = run_ok("layerwise evaluate out/best.safetensors test.csv --json");
    assert_near(json_number_at(scores, "coverage95"), 0.95, 0.02);
    const csv curve = predict("x\n0.2\n", "--interval 0.95 --of mean");
    assert_near(csv_number(curve, 0, "y_lower") + csv_number(curve, 0, "y_upper"), 2 * csv_number(curve, 0, "y"), 1e-9);
}

START_TEST(a_stretched_law_is_a_distribution) {
    const lw_curve curve = {.count = 2, .knots = {0, 1}, .values = {-1, 1}};
    lw_law law = {.shape = lw_student_shape(30), .above = curve};
    const lw_model model = {.laws = &law};
    const double upper = lw_interval_end(&model, 0, 0.9, 1, lw_model_reach(&model, 0, 0.95).above) - 0.9;
    double mass = 0;
    for (int step = -20000; step < 1000 * upper; step++)
        mass += exp(lw_model_log_density(&model, 0, 0.9, step / 1000.0)) / 1000;
    assert_near(mass, 0.975, 2e-3);
}

START_TEST(rain_is_never_negative) {
    write_table("train.csv", 120, 1, rain);
    write_table("test.csv", 500, 2, rain);
    run_ok("layerwise sweep train.csv --epochs 20 -o out");
    const csv bars = predict(read_text("test.csv"), "--interval 0.95");
    for (size_t row = 0; row < bars.rows; row++)
        ck_assert(csv_number(bars, row, "y") >= 0 && csv_number(bars, row, "y_lower") >= 0);
    run_ok("layerwise sweep train.csv --epochs 20 -o out --overwrite --target-range :");
    ck_assert_double_lt(csv_number(predict("x\n0.3\n", "--interval 0.99"), 0, "y_lower"), 0);
}

START_TEST(a_given_range_holds_predictions_quantiles_and_slopes) {
    write_table("train.csv", 60, 1, line);
    run_ok("layerwise train train.csv --hidden 2 --target-range 0.2:0.8 -o model");
    lw_model *model;
    lw_error error;
    assert_ok(lw_model_load("model", &model, &error), error);
    double means[4], quantiles[4][2], slopes[4];
    lw_prediction request = {
        .inputs = (double[]){0, 0.5, 1, NAN},
        .rows = 4,
        .means = means,
        .quantile_count = 2,
        .quantile_probabilities = (double[]){0.001, 0.5},
        .quantiles = *quantiles,
    };
    assert_ok(lw_predict_request(model, &request, &error), error);
    ck_assert(means[0] == 0.2 && means[2] == 0.8 && isnan(means[3]) && isnan(quantiles[3][0]));
    ck_assert(quantiles[0][0] == 0.2 && quantiles[2][0] < 0.8);
    assert_near(quantiles[1][1], means[1], 1e-12);
    assert_ok(lw_predict_slopes(model, request.inputs, 3, slopes, &error), error);
    ck_assert(slopes[0] == 0 && slopes[1] > 0.5 && slopes[2] == 0);
    request.quantile_probabilities = (double[]){0.5, 1};
    ck_assert_int_eq(lw_predict_request(model, &request, &error), LW_BAD_OPTION);
    lw_model_destroy(model);
}

START_TEST(bad_options_are_named) {
    static const char *const cases[][2] = {
        {"train train.csv -o other --target-range 3", "LOW:HIGH"},
        {"train train.csv -o other --target-range 1:1", "LOW:HIGH"},
        {"train train.csv -o other --target-range 0:1:2", "LOW:HIGH"},
        {"train train.csv -o other --noise varying", "add --validation"},
        {"predict model train.csv --quantiles 5,95", "above 0 and under 1"},
        {"predict model train.csv --quantiles 0.5,", "above 0 and under 1"},
        {"predict model train.csv --quantiles 0.5,0.50", "twice"},
    };
    write_table("train.csv", 20, 1, line);
    run_ok("layerwise train train.csv --hidden 1 --epochs 2 -o model");
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        const outcome refused = run("layerwise %s", cases[i][0]);
        ck_assert_int_ne(refused.status, 0);
        assert_contains(refused.err, cases[i][1]);
    }
}

static lw_bounds bounds_of(double (*rule)(double)) {
    double values[300];
    for (size_t i = 0; i < 300; i++)
        values[i] = rule(((double)i + 0.5) / 300);
    return lw_crowded_bounds(values, 300, &lw_tuned_crowding);
}

static double saturated(double u) {
    return fmin(fmax(200 * u - 50, 3), 100);
}

static double five_levels(double u) {
    return 1 + floor(5 * u);
}

static double long_tail_below_zero(double u) {
    return log(u);
}

START_TEST(only_crowded_ends_are_limits) {
    const lw_bounds both = bounds_of(saturated), negative = bounds_of(long_tail_below_zero);
    ck_assert(both.low == 3 && both.high == 100);
    ck_assert(isinf(negative.low) && negative.high == 0);
    const lw_bounds even = bounds_of(fabs), levels = bounds_of(five_levels);
    ck_assert(isinf(even.low) && isinf(even.high) && isinf(levels.low) && isinf(levels.high));
}

START_TEST(a_shape_is_a_distribution_even_where_most_errors_are_equal) {
    lw_scaled_error errors[100];
    for (size_t i = 0; i < LW_COUNT(errors); i++)
        errors[i] = (lw_scaled_error){.value = i < 4 ? 5 : 0, .count = 1};
    const lw_error_shape shape = lw_observed_shape(errors, LW_COUNT(errors), &lw_tuned_row_law.shape);
    for (size_t k = 1; k < LW_SHAPE_POINTS; k++)
        ck_assert_double_gt(shape.points[k], shape.points[k - 1]);
    double mass = 0;
    for (int step = -20000; step < 20000; step++)
        mass += exp(lw_shape_log_density(&shape, step / 1000.0)) / 1000;
    assert_near(mass, 1, 2e-3);
}

START_TEST(precisions_leave_the_noise_of_a_typical_row) {
    lw_residual residuals[4000];
    lw_random random = lw_random_start(1, LW_FOR_SAMPLES);
    for (size_t i = 0; i < LW_COUNT(residuals); i++) {
        const double precision = i % 2 ? 0.02 : 1.98;
        const double residual = 3 * lw_random_normal(&random) / sqrt(precision);
        residuals[i] = (lw_residual){.residual = residual, .count = 1, .precision = precision};
    }
    const lw_residuals held = {.values = residuals, .count = LW_COUNT(residuals)};
    assert_near(lw_calibrate(held, &lw_tuned_calibration).noise, 9, 0.6);
}

TCase *test_suite(void) {
    TCase *tests = tcase_create("error bars");
    tcase_add_loop_test(tests, a_few_rows_get_intervals_that_hold, 0, 3);
    tcase_add_test(tests, bars_follow_noise_that_varies);
    tcase_add_test(tests, constant_noise_stays_constant);
    tcase_add_test(tests, quantiles_follow_skewed_errors);
    tcase_add_test(tests, each_side_follows_a_skew_that_changes);
    tcase_add_test(tests, a_stretched_law_is_a_distribution);
    tcase_add_test(tests, rain_is_never_negative);
    tcase_add_test(tests, a_given_range_holds_predictions_quantiles_and_slopes);
    tcase_add_test(tests, bad_options_are_named);
    tcase_add_test(tests, only_crowded_ends_are_limits);
    tcase_add_test(tests, a_shape_is_a_distribution_even_where_most_errors_are_equal);
    tcase_add_test(tests, precisions_leave_the_noise_of_a_typical_row);
    return tests;
}
