/* Ranking, member picking, blending, calibration and baselines on small arrays, against values worked out on paper. The
 * rules are the tests' own, so that tuning the sweep changes nothing here. */
#include "support/support.h"

#include "base/random.h"
#include "select/baseline.h"
#include "select/blend.h"
#include "select/calibrate.h"
#include "select/members.h"

#define ASSERT_INDICES(actual, count, ...)                                                                             \
    do {                                                                                                               \
        const size_t expected_[] = {__VA_ARGS__};                                                                      \
        ck_assert_uint_eq(count, LW_COUNT(expected_));                                                                 \
        for (size_t i = 0; i < LW_COUNT(expected_); i++)                                                               \
            ck_assert_uint_eq(actual, expected_[i]);                                                                   \
    } while (0)

static lw_network_result network_with(lw_stop stop, double objective) {
    lw_network_result result;
    lw_result_clear(&result);
    result.stop = stop;
    result.objective = objective;
    memset(result.fingerprint, 0, sizeof result.fingerprint);
    return result;
}

/* Ranking */

START_TEST(scores_rank_in_their_own_direction) {
    static const double scores[] = {0.3, NAN, 0.1, 0.3, 0.7, NAN};
    lw_summary ranked[LW_COUNT(scores)];
    for (size_t c = 0; c < LW_COUNT(scores); c++)
        ranked[LW_COUNT(scores) - 1 - c] = (lw_summary){.configuration = c, .score = scores[c]};
    lw_rank(ranked, 6, LW_BY_FOLDS);
    ASSERT_INDICES(ranked[i].configuration, 6, 2, 0, 3, 4, 1, 5);
    lw_rank(ranked, 6, LW_BY_EVIDENCE);
    ASSERT_INDICES(ranked[i].configuration, 6, 4, 0, 3, 2, 1, 5);
    ck_assert_uint_eq(lw_count_scored(ranked, 6), 4);
    ck_assert_uint_eq(lw_count_scored(ranked, 3), 3);
    ck_assert_uint_eq(lw_rank_of(ranked, 2), 3);
}

START_TEST(a_summary_leaves_out_what_diverged) {
    /* Two folds of three starts. The first fold has one minimum twice; the second has three. */
    lw_network_result results[] = {network_with(LW_STOP_GRADIENT, 1),     network_with(LW_STOP_DIVERGED, 0),
                                   network_with(LW_STOP_STALLED, 1.0005), network_with(LW_STOP_EPOCHS, 3),
                                   network_with(LW_STOP_GOAL, 2),         network_with(LW_STOP_NO_DESCENT, 2.01)};
    static const double errors[] = {1, 1e9, 2, 3, 4, 10};
    for (size_t i = 0; i < LW_COUNT(results); i++) {
        results[i].train_rmse = errors[i];
        results[i].epochs = 10 * i;
    }
    lw_candidate room[3];
    const lw_summary summary = lw_summarise(7, results, 2, 3, room);
    ck_assert(summary.configuration == 7 && summary.failed == 1 && summary.converged == 3);
    assert_near(summary.train_rmse, 4, 1e-15);
    assert_near(summary.train_rmse_spread, sqrt((9 + 4 + 1 + 0 + 36) / 4.0), 1e-15);
    assert_near(summary.epochs, (0 + 20 + 30 + 40 + 50) / 5.0, 1e-14);
    assert_near(summary.minima, (1 + 3) / 2.0, 0);
    assert_near(summary.best_share, (2 + 1) / 6.0, 0);
    ck_assert(isnan(summary.score) && isnan(summary.validation_rmse));
}

START_TEST(only_members_give_the_evidence) {
    const lw_network_result results[] = {{.log_evidence = 10}, {.log_evidence = -500}, {.log_evidence = 16}};
    lw_summary summary;
    lw_score_by_evidence(&summary, results, (const lw_candidate[]){{.index = 2}, {.index = 0}}, 2);
    assert_near(summary.score, 13, 0);
    assert_near(summary.score_spread, sqrt(18), 1e-15);
}

/* Members */

static const lw_member_rules member_rules = {
    .most = 64, .stuck_distance = 0.4, .noise_error = 0.95, .clear_evidence = 3};

START_TEST(stuck_and_diverged_starts_are_left_out) {
    /* Of five usable starts the second marks the best quarter. Objectives may be e^0.8 = 2.23 times its, 2. */
    const lw_network_result results[] = {network_with(LW_STOP_EPOCHS, 4.5), network_with(LW_STOP_DIVERGED, 0.1),
                                         network_with(LW_STOP_EPOCHS, 2),   network_with(LW_STOP_EPOCHS, 4.4),
                                         network_with(LW_STOP_EPOCHS, 0.5), network_with(LW_STOP_EPOCHS, NAN)};
    const lw_starts starts = {.results = results, .count = 6, .merit = LW_MERIT_OBJECTIVE};
    lw_candidate order[6];
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 0, &member_rules, order), 4, 2, 3);
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 1, &member_rules, order), 4);
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 9, &member_rules, order), 4, 2, 3, 0, 5);
    lw_member_rules few = member_rules;
    few.most = 2;
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 0, &few, order), 4, 2);
    const lw_starts lost = {.results = results + 1, .count = 1, .merit = LW_MERIT_OBJECTIVE};
    ck_assert_uint_eq(lw_pick_members(&lost, 0, &member_rules, order), 0);
}

START_TEST(validation_error_outranks_the_objective) {
    const lw_network_result results[] = {{.stop = LW_STOP_EPOCHS, .objective = 1, .stopping_error = 1.5},
                                         {.stop = LW_STOP_EPOCHS, .objective = 2, .stopping_error = 1.49},
                                         {.stop = LW_STOP_EPOCHS, .objective = 9, .stopping_error = 1}};
    const lw_starts starts = {.results = results, .count = 3, .merit = LW_MERIT_VALIDATION};
    lw_candidate order[3];
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 0, &member_rules, order), 2, 1); /* e^0.4 = 1.492 */
}

START_TEST(starts_that_learnt_noise_are_left_out) {
    lw_network_result results[] = {{.stop = LW_STOP_STALLED, .log_evidence = -104, .train_error = 0.7},
                                   {.stop = LW_STOP_STALLED, .log_evidence = -100, .train_error = 0.99},
                                   {.stop = LW_STOP_STALLED, .log_evidence = -102, .train_error = 0.9}};
    const lw_starts starts = {.results = results, .count = 3, .merit = LW_MERIT_EVIDENCE, .observations = 50};
    lw_candidate order[3];
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 0, &member_rules, order), 1, 2);
    results[1].train_error = 0.5; /* with a signal, the evidence may be 0.4 x 50 lower */
    ASSERT_INDICES(order[i].index, lw_pick_members(&starts, 0, &member_rules, order), 1, 2, 0);
}

/* Blending */

static const lw_blend_rules blend_rules = {.most = 4,
                                           .candidates = 12,
                                           .candidate_tolerance = 0.12,
                                           .tolerance = 0.01,
                                           .trusted_gain = 0.85,
                                           .most_gain = 0.35,
                                           .evidence_margin = 2};

START_TEST(held_out_residuals_are_the_members_mean) {
    double room[3];
    lw_held_out held = {.residuals = room};
    lw_held_fold fold = lw_held_out_open_fold(&held, 2);
    lw_held_fold_add_member(&fold, (const double[]){1, 0});
    lw_held_fold_add_member(&fold, (const double[]){2, 4});
    lw_held_fold_add_member(&fold, (const double[]){6, 8});
    lw_held_out_close_fold(&held, &fold, 25);
    fold = lw_held_out_open_fold(&held, 1);
    lw_held_fold_add_member(&fold, (const double[]){-6});
    lw_held_out_close_fold(&held, &fold, 4);

    ck_assert(held.count == 3 && held.total == 29 && room[0] == 3 && room[1] == 4 && room[2] == -6);
    assert_near(held.scatter, 7 + 16, 1e-14); /* the two rows' variances; one member has none */
    assert_near(held.scatter_in_mean, 23 / 3.0, 1e-14);
    assert_near(lw_moments_spread(held.fold_errors), sqrt(2), 1e-15); /* of 1 and 3 */
    const lw_contest contest = {.ranked = &held, .count = 1, .rules = &blend_rules};
    assert_near(lw_blend_error(&contest, (const size_t[]){0}, 1), sqrt(61 / 29.0), 1e-15);
}

START_TEST(a_fold_without_members_leaves_no_score) {
    double room[2];
    lw_held_out held = {.residuals = room};
    const lw_held_fold fold = lw_held_out_open_fold(&held, 2);
    lw_held_out_close_fold(&held, &fold, 2);
    const lw_contest contest = {.ranked = &held, .count = 1, .rules = &blend_rules};
    ck_assert(isnan(lw_blend_error(&contest, (const size_t[]){0}, 1)));
}

START_TEST(the_error_is_that_expected_of_the_refits) {
    lw_held_out held[] = {
        {.residuals = (double[]){6, 8}, .count = 2, .total = 2, .scatter = 40, .scatter_in_mean = 20, .start_cost = 10},
        {.residuals = (double[]){4, 2}, .count = 2, .total = 2, .scatter = 10, .scatter_in_mean = 5, .start_cost = 10}};
    const size_t ranks[] = {0, 1};
    lw_contest contest = {.ranked = held, .count = 2, .budget = {.most = 24, .cost = 100}, .rules = &blend_rules};
    /* Alone it gets 10 starts, and together each gets 5. */
    assert_near(lw_blend_error(&contest, ranks, 1), sqrt((100 - 0.85 * (20 - 4)) / 2), 1e-14);
    assert_near(lw_blend_error(&contest, ranks, 2), sqrt((200 - 0.85 * (20 - 8 + 5 - 2)) / 2) / 2, 1e-14);
    contest.budget.cost = 1; /* one start is worse than the folds' two */
    assert_near(lw_blend_error(&contest, ranks, 1), sqrt((100 + 0.85 * 20) / 2), 1e-14);
    contest.budget.cost = 0;
    assert_near(lw_blend_error(&contest, ranks, 1), sqrt(50), 1e-14);
    contest.budget.cost = 100;
    held[0].scatter_in_mean = 90;
    assert_near(lw_blend_error(&contest, ranks, 1), sqrt(65 / 2.0), 1e-14);
    ck_assert_uint_eq(lw_affordable_refits((lw_refit_budget){.most = 24, .cost = 1000}, 10), 24);
    ck_assert_uint_eq(lw_affordable_refits((lw_refit_budget){.most = 24, .cost = 79}, 10), 7);
}

/* With a total weight of 1, a blend's error is the length of its mean. */
static size_t blend(double (*residuals)[3], size_t count, const lw_blend_rules *rules, size_t *ranks) {
    lw_held_out held[8];
    for (size_t c = 0; c < count; c++)
        held[c] = (lw_held_out){.residuals = residuals[c], .count = 3, .total = 1};
    return lw_blend_by_residuals(&(lw_contest){.ranked = held, .count = count, .rules = rules}, ranks);
}

START_TEST(unlike_configurations_blend_and_echoes_do_not) {
    /* The errors go 1, 0.725 and 0.607. The echo of the winner would then give 0.632. The last would cancel the winner,
     * but is more than 12% behind it. */
    double residuals[][3] = {{1, 0, 0}, {1.02, 0, 0}, {0, 1.05, 0}, {0, 0, 1.1}, {-1.13, 0, 0}};
    size_t ranks[5];
    ASSERT_INDICES(ranks[i], blend(residuals, 5, &blend_rules, ranks), 0, 2, 3);
    lw_blend_rules rules = blend_rules;
    rules.most = 2;
    ASSERT_INDICES(ranks[i], blend(residuals, 5, &rules, ranks), 0, 2);
    rules.candidate_tolerance = 0.15;
    ASSERT_INDICES(ranks[i], blend(residuals, 5, &rules, ranks), 0, 4);
    rules = blend_rules;
    rules.candidates = 3;
    ASSERT_INDICES(ranks[i], blend(residuals, 5, &rules, ranks), 0, 2);
}

START_TEST(a_blend_may_drift_only_so_far_from_its_lowest_error) {
    /* 1, 1.007 and then 1.0147, which is within 1% of the one before but not of the lowest. */
    double residuals[][3] = {{1, 0, 0}, {1.014, 0, 0}, {1.03, 0, 0}};
    size_t ranks[3];
    ASSERT_INDICES(ranks[i], blend(residuals, 3, &blend_rules, ranks), 0, 1);
}

START_TEST(evidence_and_size_take_the_leaders) {
    lw_summary ranked[] = {
        {.score = 50, .score_spread = NAN}, {.score = 48}, {.score = 47}, {.score = 46}, {.score = 45}, {.score = NAN}};
    ck_assert_uint_eq(lw_blend_by_evidence(ranked, 6, &blend_rules), 2);
    ranked[0].score_spread = 3.5;
    ck_assert_uint_eq(lw_blend_by_evidence(ranked, 6, &blend_rules), 3);
    ranked[0].score_spread = 99;
    ck_assert_uint_eq(lw_blend_by_evidence(ranked, 6, &blend_rules), 4);
    ck_assert_uint_eq(lw_blend_to_size(ranked, 6, 4, 8), 2);
    ck_assert_uint_eq(lw_blend_to_size(ranked, 6, 4, 9), 3);
    ck_assert_uint_eq(lw_blend_to_size(ranked, 6, 4, 99), 5);
}

/* Calibration */

static const lw_calibration_rules calibration_rules = {
    .least_residuals = 20, .coverage = 0.95, .quantile_trust = 60, .own_share = 0.5};
static const double normal_95 = 1.959963984540054;

/* -1, 2, -3 and so on, with no variance of the model's own. */
static lw_residuals counting_residuals(lw_residual *room, size_t count) {
    for (size_t i = 0; i < count; i++)
        room[i] = (lw_residual){.residual = (double)(i + 1) * (i % 2 ? 1 : -1), .count = 1, .precision = 1};
    return (lw_residuals){.values = room, .count = count};
}

/* Their mean square is 61 x 121 / 6, and 95% of 61 calls for the 58th. With 60 residuals the variance lies half-way, by
 * ratio, from that mean square to (58 / 1.96)^2. */
static double noise_of_sixty(void) {
    return sqrt(61 * 121 / 6.0) * 58 / normal_95;
}

START_TEST(the_scale_lies_between_the_likeliest_and_the_quantiles) {
    lw_residual room[60];
    const lw_error_bars bars = lw_calibrate(counting_residuals(room, 60), &calibration_rules);
    assert_near(bars.noise, noise_of_sixty(), 1e-6);
    assert_near(bars.gain, noise_of_sixty() / (61 * 121 / 6.0), 1e-9); /* 1, scaled as the noise is */
}

START_TEST(the_final_model_gains_from_its_extra_rows) {
    lw_residual room[60];
    const double mean_square = 61 * 121 / 6.0;
    /* Three quarters of the squared error are not noise, and a fifth of that goes. */
    assert_near(lw_share_left(counting_residuals(room, 60), mean_square / 4, 0.8), 0.85, 1e-12);
    assert_near(lw_share_left(counting_residuals(room, 60), 2 * mean_square, 0.8), 1, 0);
}

START_TEST(only_errors_that_are_typically_far_above_the_noise_fall_faster) {
    lw_residual room[60];
    const lw_residuals held = {.values = room, .count = LW_COUNT(room)};
    for (size_t i = 0; i < held.count; i++)
        room[i] = (lw_residual){.residual = exp(-1.27 / 2), .count = 1, .precision = 1}; /* typical of variance 1 */
    assert_near(lw_exact_share_left(held, 0.25, 0.8), 1, 0);
    assert_near(lw_exact_share_left(held, exp(-3.5), 0.8), 0.64, 1e-12);
    assert_near(lw_exact_share_left(held, 0, 0.8), pow(0.8, 4), 1e-12);
    assert_near(lw_exact_share_left((lw_residuals){.values = room, .count = 30}, 0, 0.8), 0.8, 1e-12);
    room[0].residual = room[1].residual = 100;
    assert_near(lw_exact_share_left(held, 1, 0.8), 1, 0);
}

START_TEST(training_noise_allows_for_the_parameters) {
    lw_residual values[] = {{.residual = 1, .count = 3, .precision = 1}, {.residual = -3, .count = 2, .precision = 1}};
    const lw_residuals residuals = {.values = values, .count = 2};
    assert_near(lw_residual_rmse(residuals), sqrt(21 / 5.0), 1e-15);
    assert_near(lw_training_noise(residuals, 2).variance, 7, 1e-15);
    assert_near(lw_training_noise(residuals, 2).freedom, 3, 0);
    assert_near(lw_training_noise(residuals, 9).variance, 42, 1e-14);
}

START_TEST(exact_residuals_give_no_width) {
    lw_residual zeros[30];
    for (size_t i = 0; i < LW_COUNT(zeros); i++)
        zeros[i] = (lw_residual){.own_variance = _i, .count = 1, .precision = 1};
    const lw_error_bars bars = lw_calibrate((lw_residuals){.values = zeros, .count = 30}, &calibration_rules);
    ck_assert(bars.noise == 0 && bars.gain == 0);
}

enum { MANY = 40000 };
static lw_residual many[MANY];

START_TEST(a_known_noise_and_gain_are_found) {
    lw_random random = lw_random_start(1, LW_FOR_SAMPLES);
    for (size_t i = 0; i < MANY; i++) {
        const double own = i % 2 ? 4 : 0;
        many[i] = (lw_residual){
            .residual = sqrt(2 + 3 * own) * lw_random_normal(&random), .own_variance = own, .count = 1, .precision = 1};
    }
    const lw_error_bars bars = lw_calibrate((lw_residuals){.values = many, .count = MANY}, &calibration_rules);
    assert_near(bars.noise, 2, 0.2); /* the ratio is tried in steps of about 15% */
    assert_near(bars.gain, 3, 0.15);
}

START_TEST(intervals_cover_residuals_that_are_not_normal) {
    /* Laplace's quantiles: 95% lie within ln 20, and the variance is 2, which would give only 2.77. */
    for (size_t i = 0; i < MANY; i++)
        many[i] = (lw_residual){.residual = log(((double)i + 0.5) / MANY), .count = 1, .precision = 1};
    const lw_error_bars bars = lw_calibrate((lw_residuals){.values = many, .count = MANY}, &calibration_rules);
    assert_near(normal_95 * sqrt(bars.noise), log(20), 2e-3);
}

START_TEST(bars_widen_with_the_models_variance_even_where_residuals_do_not) {
    for (size_t i = 0; i < MANY; i++)
        many[i] = (lw_residual){.residual = 1, .own_variance = i % 2 ? 0.2 : 0, .count = 1, .precision = 1};
    const lw_error_bars bars = lw_calibrate((lw_residuals){.values = many, .count = MANY}, &calibration_rules);
    assert_near(bars.gain / bars.noise, 1 / 0.9, 1e-9); /* its mean, 0.1, counts in full, and the rest is noise */
}

/* Baselines */

START_TEST(baselines_pool_their_fits) {
    /* The first fit's line is y = 2x + 1 and the second's y = 5x - 5. */
    const double x[] = {0, 1, 2, 3, 4}, y[] = {1, 3, 5, 10, 15}, weights[] = {1, 1, 1, 2, 1};
    const uint8_t first[] = {LW_TRAIN, LW_TRAIN, LW_TRAIN, LW_TEST, LW_UNUSED};
    const uint8_t second[] = {LW_UNUSED, LW_VALIDATION, LW_TRAIN, LW_TRAIN, LW_TRAIN};
    const lw_baseline_fit fits[] = {{.roles = first, .scored = LW_TEST, .means = (const double[]){3}},
                                    {.roles = second, .scored = LW_VALIDATION, .means = (const double[]){10}}};
    lw_error error;
    lw_data *data;
    const lw_arrays arrays = {
        .rows = 5, .input_count = 1, .target_count = 1, .inputs = x, .targets = y, .weights = weights};
    assert_ok(lw_data_create(&arrays, NULL, &data, &error), error);
    lw_baseline baseline;
    assert_ok(lw_baseline_errors(data, fits, 1, &baseline, &error), error);
    assert_near(baseline.linear_rmse, 3, 1e-12);
    assert_near(baseline.mean_rmse, 7, 1e-12);
    data->targets[1] = 4; /* which makes the first line y = 2x + 4/3 */
    assert_ok(lw_baseline_errors(data, fits, 2, &baseline, &error), error);
    assert_near(baseline.linear_rmse, sqrt((2 * 64 / 9.0 + 16) / 3), 1e-12);
    assert_near(baseline.mean_rmse, sqrt((2 * 49 + 36) / 3.0), 1e-12);
    lw_data_destroy(data);
}

TCase *test_suite(void) {
    TCase *tests = tcase_create("select");
    tcase_add_test(tests, scores_rank_in_their_own_direction);
    tcase_add_test(tests, a_summary_leaves_out_what_diverged);
    tcase_add_test(tests, only_members_give_the_evidence);
    tcase_add_test(tests, stuck_and_diverged_starts_are_left_out);
    tcase_add_test(tests, validation_error_outranks_the_objective);
    tcase_add_test(tests, starts_that_learnt_noise_are_left_out);
    tcase_add_test(tests, held_out_residuals_are_the_members_mean);
    tcase_add_test(tests, a_fold_without_members_leaves_no_score);
    tcase_add_test(tests, the_error_is_that_expected_of_the_refits);
    tcase_add_test(tests, unlike_configurations_blend_and_echoes_do_not);
    tcase_add_test(tests, a_blend_may_drift_only_so_far_from_its_lowest_error);
    tcase_add_test(tests, evidence_and_size_take_the_leaders);
    tcase_add_test(tests, the_scale_lies_between_the_likeliest_and_the_quantiles);
    tcase_add_test(tests, the_final_model_gains_from_its_extra_rows);
    tcase_add_test(tests, only_errors_that_are_typically_far_above_the_noise_fall_faster);
    tcase_add_test(tests, training_noise_allows_for_the_parameters);
    tcase_add_loop_test(tests, exact_residuals_give_no_width, 0, 2);
    tcase_add_test(tests, a_known_noise_and_gain_are_found);
    tcase_add_test(tests, intervals_cover_residuals_that_are_not_normal);
    tcase_add_test(tests, bars_widen_with_the_models_variance_even_where_residuals_do_not);
    tcase_add_test(tests, baselines_pool_their_fits);
    return tests;
}
