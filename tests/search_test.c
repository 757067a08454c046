/* The default sweep as a search: its weights, its stages, its effort, and the tables that a fixed grid got wrong. */
#include "support/support.h"

#include "base/memory.h"
#include "base/random.h"
#include "select/consensus.h"
#include "sweep/tuning.h"

enum { ROWS = 4000 };

/* Independent normal residuals. */
static lw_held_out residuals(double deviation, uint64_t seed, double *room) {
    lw_random random = lw_random_start(seed, LW_FOR_SAMPLES);
    for (size_t i = 0; i < ROWS; i++)
        room[i] = deviation * lw_random_normal(&random);
    return (lw_held_out){.residuals = room, .count = ROWS, .total = ROWS, .start_cost = 1};
}

static void weigh(const lw_held_out *held, size_t count, lw_residual_run left_out, double *weights) {
    lw_error error;
    const lw_field field = {.held = held, .count = count, .rules = &lw_tuned_weighting};
    assert_ok(lw_weigh(&field, left_out, weights, &error), error);
}

START_TEST(independent_errors_are_weighted_by_their_precision) {
    double room[4][ROWS], weights[4];
    const lw_held_out held[] = {residuals(1, 1, room[0]), residuals(1.5, 2, room[1]), residuals(30, 3, room[2]),
                                residuals(NAN, 4, room[3])};
    weigh(held, 4, (lw_residual_run){0}, weights);
    assert_near(weights[0], 2.25 / 3.25, 0.03);
    assert_near(weights[0] + weights[1], 1, 1e-12);
    ck_assert(weights[2] == 0 && weights[3] == 0);
}

START_TEST(one_that_is_far_worse_on_most_rows_gets_no_weight_for_a_few) {
    double room[2][ROWS], weights[2];
    const lw_held_out held[] = {residuals(1, 1, room[0]), residuals(3, 2, room[1])};
    room[0][7] = 200;
    weigh(held, 2, (lw_residual_run){0}, weights);
    assert_near(weights[0], 1, 0);
}

/* The mean's residuals are the targets. The others explain this much of them, and add errors of their own. */
static double weight_of_mean(double explained) {
    enum { COUNT = 6 };
    static double room[COUNT][ROWS];
    double weights[COUNT];
    lw_held_out held[COUNT];
    for (size_t c = 0; c < COUNT; c++) {
        held[c] = residuals(c ? 0.05 : 1, 1 + c, room[c]);
        for (size_t i = 0; c && i < ROWS; i++)
            room[c][i] += sqrt(1 - explained) * room[0][i];
    }
    held[0].is_mean = true;
    weigh(held, COUNT, (lw_residual_run){0}, weights);
    return weights[0];
}

START_TEST(a_gain_that_luck_could_give_leaves_the_mean) {
    assert_near(weight_of_mean(0.001), 1, 1e-12);
    assert_near(weight_of_mean(0.2), 0, 0);
}

START_TEST(a_member_that_strays_loses_its_share_to_the_others) {
    const double values[][3] = {{1, NAN, 5}, {1.1, 0, 5.1}, {0.9, 9, 4.9}, {1, 0, 1000}};
    double shares[] = {1, 1, 1, 1};
    lw_error error;
    assert_ok(lw_favour_consensus(&(lw_opinions){.values = *values, .members = 4, .cells = 3}, 4, shares, &error),
              error);
    for (size_t m = 0; m < 3; m++)
        assert_near(shares[m], 4.0 / 3, 1e-6);
    ck_assert_double_lt(shares[3], 1e-6);
}

START_TEST(twins_share_their_weight) {
    double room[2][ROWS], weights[2];
    const lw_held_out held[] = {residuals(1, 1, room[0]), residuals(1, 1, room[1])};
    weigh(held, 2, (lw_residual_run){0}, weights);
    assert_near(weights[0], 0.5, 1e-9);
}

START_TEST(rows_that_are_left_out_do_not_count) {
    double room[2][ROWS], before[2], after[2];
    const lw_held_out held[] = {residuals(1, 1, room[0]), residuals(1, 2, room[1])};
    const lw_residual_run left_out = {.first = 1000, .count = 500};
    weigh(held, 2, left_out, before);
    room[0][1000] = room[0][1499] = 1000;
    weigh(held, 2, left_out, after);
    assert_near(after[0], before[0], 0);
}

START_TEST(a_far_miss_is_forgiven_only_where_all_miss) {
    double room[2][ROWS], weights[2];
    const lw_held_out held[] = {residuals(1, 1, room[0]), residuals(1, 2, room[1])};
    room[0][7] = 200;
    weigh(held, 2, (lw_residual_run){0}, weights);
    assert_near(weights[0], 1.0 / 12, 0.02);
    room[1][7] = 180;
    weigh(held, 2, (lw_residual_run){0}, weights);
    ck_assert_double_gt(weights[0], 0.4);
}

START_TEST(starts_follow_the_weights_within_the_budget) {
    double room[3][ROWS];
    lw_held_out held[] = {residuals(1, 1, room[0]), residuals(1, 2, room[1]), residuals(1, 3, room[2])};
    for (size_t c = 0; c < 3; c++)
        held[c].scatter = ROWS;
    const lw_field field = {.held = held, .count = 3, .rules = &lw_tuned_weighting};
    const double weights[] = {0.75, 0.25, 0};
    size_t starts[3];
    lw_share_starts(&field, weights, (lw_start_limits){.total = 100, .each = 100, .cost = 12}, starts);
    ck_assert(starts[0] == 9 && starts[1] == 3 && starts[2] == 0);
    lw_share_starts(&field, weights, (lw_start_limits){.total = 100, .each = 100, .cost = 0.5}, starts);
    ck_assert(starts[0] == 1 && starts[1] == 1);
}

enum { MOST_COLUMNS = 1001 };

typedef struct {
    int rows, inputs, targets;
    /* Fills the targets, which follow inputs that are uniform on [0, 1]. It may change those. */
    void (*fill)(double *cells, int targets, lw_random *random);
} table;

static void write_table(const char *path, table shape, uint64_t seed) {
    const int columns = shape.inputs + shape.targets;
    lw_random random = lw_random_start(seed, LW_FOR_SAMPLES);
    FILE *file = fopen(path, "w");
    for (int c = 0; c < columns; c++)
        fprintf(file, "v%d%c", c + 1, c + 1 < columns ? ',' : '\n');
    for (int r = 0; r < shape.rows; r++) {
        double cells[MOST_COLUMNS];
        for (int c = 0; c < shape.inputs; c++)
            cells[c] = lw_random_uniform(&random);
        shape.fill(cells, shape.targets, &random);
        for (int c = 0; c < columns; c++)
            fprintf(file, "%.17g%c", cells[c], c + 1 < columns ? ',' : '\n');
    }
    fclose(file);
}

static const char *sweep_table(table shape, const char *options) {
    write_table("train.csv", shape, 1);
    shape.rows = 500;
    write_table("test.csv", shape, 2);
    return run_ok("layerwise sweep train.csv --target $(seq -s, %d %d) --test-file test.csv -o out --json %s",
                  shape.inputs + 1, shape.inputs + shape.targets, options);
}

static void linear_targets(double *cells, int targets, lw_random *random) {
    for (int t = 0; t < targets; t++) {
        cells[8 + t] = 0.1 * lw_random_normal(random);
        for (int i = 0; i < 8; i++)
            cells[8 + t] += 3 * sin(t * (i + 1) + i * i) * cells[i];
    }
}

START_TEST(many_linear_targets_match_the_linear_model) {
    const char *json = sweep_table((table){300, 8, _i ? 60 : 20, linear_targets}, "--effort 0.1");
    ck_assert_double_lt(json_number_at(json, "test.rmse"), 1.1 * 0.1 * sqrt(1 + 9.0 / 300));
}

static void power_law(double *cells, int targets, lw_random *random) {
    (void)targets, (void)random;
    for (int i = 0; i < 3; i++)
        cells[i] = pow(30, cells[i]);
    cells[3] = cells[0] * sqrt(cells[1]) / cells[2];
}

START_TEST(a_power_law_is_found) {
    const char *json = sweep_table((table){40, 3, 1, power_law}, "--effort 0.1");
    ck_assert_double_gt(json_number_at(json, "test.r2"), 1 - 1e-6);
    assert_contains(json_string_value(json_at(json, "best.transform")), "log");
}

static void branin(double *cells, int targets, lw_random *random) {
    (void)targets, (void)random;
    const double a = cells[0] = 15 * cells[0] - 5, b = cells[1] = 15 * cells[1];
    cells[2] = pow(b - 5.1 * pow(a / (2 * M_PI), 2) + 5 * a / M_PI - 6, 2) + (10 - 1.25 / M_PI) * cos(a) + 10;
}

START_TEST(a_simulator_that_is_no_power_law_is_followed_closely) {
    const char *json = sweep_table((table){80, 2, 1, branin}, "--effort 0.3");
    ck_assert_double_lt(json_number_at(json, "test.rmse"), 0.1);
    ck_assert_double_gt(json_number_at(json, "test.coverage95"), 0.88);
}

static void product_among_many(double *cells, int targets, lw_random *random) {
    (void)targets;
    for (int i = 2; i < 120; i++)
        cells[i] = cells[i % 2] + 0.01 * cells[i];
    cells[120] = (2 * cells[0] - 1) * (2 * cells[1] - 1) + 0.01 * lw_random_normal(random);
}

START_TEST(one_far_input_in_a_new_row_gives_no_wild_prediction) {
    sweep_table((table){400, 120, 1, product_among_many}, "--effort 0.05");
    run_ok("awk -F, -v OFS=, 'NR > 1 {$NR = NR %% 2 ? 1e6 : -1e6} NR <= 50' test.csv > far.csv");
    run_ok("layerwise predict out/best.safetensors far.csv -o predicted.csv");
    const csv predicted = read_csv("predicted.csv");
    for (size_t row = 0; row < predicted.rows; row++)
        assert_near(csv_number(predicted, row, "v121"), 0, 3);
}

static void rough_in_one_input(double *cells, int targets, lw_random *random) {
    (void)targets;
    cells[3] = sin(60 * cells[1]) + 5 * cells[0] * cells[0] + cells[2] + 0.1 * lw_random_normal(random);
}

START_TEST(only_a_rough_input_gets_many_pieces) {
    write_table("train.csv", (table){1000, 3, 1, rough_in_one_input}, 1);
    assert_contains(run_ok("layerwise sweep train.csv --dry-run"), "pieces(v2)");
    ck_assert_ptr_null(strstr(run_ok("layerwise sweep train.csv --dry-run --transform none"), "pieces"));
}

static void first_of_many(double *cells, int targets, lw_random *random) {
    (void)targets, (void)random;
    for (int i = 1; i < 1000; i++)
        cells[i] += cells[0];
    cells[1000] = cells[0];
}

START_TEST(a_thousand_inputs_get_a_fitting_model) {
    const char *json = sweep_table((table){_i ? 40 : 12, 1000, 1, first_of_many}, "--effort 0.05");
    ck_assert_double_gt(json_number_at(json, "test.r2"), 0.9);
}

static void friedman_with_categories(double *cells, int targets, lw_random *random) {
    (void)targets;
    cells[5] = floor(30 * cells[5]);
    cells[6] = floor(30 * cells[6]);
    cells[7] = 10 * sin(M_PI * cells[0] * cells[1]) + 20 * pow(cells[2] - 0.5, 2) + 10 * cells[3] + 5 * cells[4];
    cells[7] += 3 * sin(cells[5] * cells[5]) + 3 * cos(7 * cells[6]) + 0.3 * lw_random_normal(random);
}

START_TEST(wide_categories_leave_room_for_a_curve) {
    const char *json = sweep_table((table){490, 7, 1, friedman_with_categories}, "--categorical v6,v7 --effort 0.2");
    ck_assert_double_lt(json_number_at(json, "test.rmse"), 0.7);
}

START_TEST(a_logarithm_that_makes_outliers_is_not_tried) {
    run_ok("seq 100 | awk 'BEGIN {print \"x,y\"} {print -$1 \",\" 4 + 3 * sin($1)}' > table.csv");
    assert_contains(run_ok("layerwise sweep table.csv --dry-run"), "log(y)");
    ck_assert_ptr_null(strstr(run_ok("echo 0,0.001 >> table.csv; layerwise sweep table.csv --dry-run"), "log(y)"));
}

static const char small_sweep[] = "layerwise sweep curve.csv --epochs 15 --device cpu --json";

START_TEST(weak_candidates_are_dropped_after_the_screening) {
    const char *json = run_ok("%s -o out", small_sweep);
    const csv summary = read_csv("out/summary.csv");
    double networks = 0, weight = 0;
    for (size_t row = 0; row < summary.rows; row++)
        networks += csv_number(summary, row, "networks");
    assert_near(csv_number(summary, 0, "networks"), 10, 0);
    assert_near(csv_number(summary, summary.rows - 1, "networks"), 3, 0);
    assert_near(json_number_at(json, "networks"), networks, 0);
    assert_near((double)read_csv("out/results.csv").rows, networks, 0);
    const json_t *chosen = json_at(json, "chosen");
    for (size_t c = 0; c < json_array_size(chosen); c++)
        weight += json_number_value(json_object_get(json_array_get(chosen, c), "weight"));
    assert_near(weight, 1, 1e-12);
}

START_TEST(shards_of_a_search_merge_to_the_same_bytes) {
    run_ok("%s --effort 2 -o whole; %s --effort 2 -o out --shard 2/3", small_sweep, small_sweep);
    assert_contains(run("layerwise merge out").err, "missing or unfinished: 0-1");
    run_ok("for i in 0 1; do %s --effort 2 -o out --shard $i/3 || exit; done; layerwise merge out", small_sweep);
    run_ok("for f in best.safetensors results.csv refit.csv summary.csv; do cmp whole/$f out/$f || exit; done");
    run_ok("layerwise report out -o again.html");
}

START_TEST(a_damaged_shortlist_is_named) {
    run_ok("%s -o out", small_sweep);
    write_text("out/shortlist.json", "{\"configurations\": [2, 2]}");
    assert_contains(run("layerwise merge out").err, "shortlist.json is damaged");
    run_ok("cp out/best.safetensors first; rm out/shortlist.json; layerwise merge out; cmp first out/best.safetensors");
}

START_TEST(an_ensemble_has_as_many_members_as_asked) {
    static const char *const rankings[] = {"", "--restarts 1", "--folds 1", "--validation 0.2"};
    const int sizes[] = {1, 72};
    const char *json = run_ok("%s -o out --ensemble %d %s", small_sweep, sizes[_i % 2], rankings[_i / 2]);
    assert_near(json_number_at(json, "members"), sizes[_i % 2], 0);
}

START_TEST(effort_scales_the_work_of_the_default_sweep_alone) {
    run_ok("layerwise example friedman --rows 3000 > table.csv");
    const char command[] = "layerwise sweep table.csv --dry-run --json --device cpu --effort";
    const double usual = json_number_at(run_ok("%s 1", command), "estimated_seconds");
    assert_near(json_number_at(run_ok("%s 8", command), "estimated_seconds") / usual, 8, 4);
    assert_contains(run("%s 8 --hidden 3", command).err, "--effort applies to the default sweep");
}

TCase *test_suite(void) {
    TCase *tests = tcase_with_examples("search");
    tcase_add_test(tests, independent_errors_are_weighted_by_their_precision);
    tcase_add_test(tests, one_that_is_far_worse_on_most_rows_gets_no_weight_for_a_few);
    tcase_add_test(tests, a_gain_that_luck_could_give_leaves_the_mean);
    tcase_add_test(tests, a_member_that_strays_loses_its_share_to_the_others);
    tcase_add_test(tests, twins_share_their_weight);
    tcase_add_test(tests, rows_that_are_left_out_do_not_count);
    tcase_add_test(tests, a_far_miss_is_forgiven_only_where_all_miss);
    tcase_add_test(tests, starts_follow_the_weights_within_the_budget);
    tcase_add_loop_test(tests, many_linear_targets_match_the_linear_model, 0, 2);
    tcase_add_test(tests, a_power_law_is_found);
    tcase_add_test(tests, a_simulator_that_is_no_power_law_is_followed_closely);
    tcase_add_test(tests, one_far_input_in_a_new_row_gives_no_wild_prediction);
    tcase_add_test(tests, only_a_rough_input_gets_many_pieces);
    tcase_add_loop_test(tests, a_thousand_inputs_get_a_fitting_model, 0, 2);
    tcase_add_test(tests, wide_categories_leave_room_for_a_curve);
    tcase_add_test(tests, a_logarithm_that_makes_outliers_is_not_tried);
    tcase_add_test(tests, weak_candidates_are_dropped_after_the_screening);
    tcase_add_test(tests, shards_of_a_search_merge_to_the_same_bytes);
    tcase_add_test(tests, a_damaged_shortlist_is_named);
    tcase_add_loop_test(tests, an_ensemble_has_as_many_members_as_asked, 0, 8);
    tcase_add_test(tests, effort_scales_the_work_of_the_default_sweep_alone);
    return tests;
}
