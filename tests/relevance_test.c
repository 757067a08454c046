/* --relevance, as a user meets it, and `adam`'s sparse decay. */
#include "support/support.h"

#include "optim/optimiser.h"

#include <stdio.h>
#include <stdlib.h>

#define TRAIN "layerwise train few.csv --hidden 4 --restarts 2 --epochs 150 --test 0.6 --device cpu --json"

/* Two of twelve inputs matter. */
static void write_rows(void) {
    enum { ROWS = 150, INPUTS = 12 };
    FILE *out = fopen("few.csv", "we");
    ck_assert_ptr_nonnull(out);
    for (int i = 0; i < INPUTS; i++)
        fprintf(out, "x%d,", i);
    fputs("y\n", out);
    for (int row = 0; row < ROWS; row++) {
        double x[INPUTS];
        for (int i = 0; i < INPUTS; i++) {
            x[i] = sin(pow(1 + row * INPUTS + i, 2));
            fprintf(out, "%.17g,", x[i]);
        }
        fprintf(out, "%.17g\n", sin(2 * x[0]) + x[1] * x[1]);
    }
    fclose(out);
}

START_TEST(it_pays_where_few_inputs_matter) {
    write_rows();
    const double plain = json_number_at(run_ok(TRAIN " -o plain.safetensors"), "test.rmse");
    const double relevant = json_number_at(run_ok(TRAIN " --relevance -o relevant.safetensors"), "test.rmse");
    ck_assert_double_lt(relevant, plain / 2);
}

START_TEST(it_is_for_br_alone) {
    write_rows();
    const outcome refused = run(TRAIN " --relevance --method lm");
    ck_assert_int_ne(refused.status, 0);
    assert_contains(refused.err, "--relevance does not apply to --method lm");
}

START_TEST(it_makes_another_sweep) {
    write_rows();
    run_ok("layerwise sweep few.csv --hidden 2 --epochs 5 -o out");
    const outcome refused = run("layerwise sweep few.csv --hidden 2 --epochs 5 -o out --relevance");
    ck_assert_int_ne(refused.status, 0);
    assert_contains(refused.err, "--relevance");
}

/* Under the loss |w - wanted|^2 / 2, a weight with the decay d ends at wanted / (1 + d). */
START_TEST(a_sparse_decay_spares_the_large_groups_and_empties_the_small) {
    enum { SIZE = 6, STEPS = 3000 };
    const double wanted[SIZE] = {1, 1, 3, -4, 0.2, 0.1}, groups[SIZE] = {0, 1, 2, 2, 3, 3}, one = 1;
    const lw_optimiser_settings settings = {.method = LW_ADAM,
                                            .groups = 3,
                                            .size = SIZE,
                                            .targets = 1,
                                            .row_total = 1,
                                            .decay = 0.01,
                                            .learning_rate = 0.01,
                                            .anneal_epochs = STEPS};
    lw_optimiser *optimiser = malloc(lw_optimiser_size(&settings));
    lw_optimiser_start(optimiser, &settings, wanted, groups, &one, &one);
    double loss = 0, gradient[SIZE];
    lw_query query = {.losses = &loss, .gradient = gradient};
    for (int step = 0; step < STEPS; step++) {
        lw_optimiser_ask(optimiser, &query);
        for (size_t i = 0; i < SIZE; i++)
            gradient[i] = query.weights[i] - wanted[i];
        lw_optimiser_advance(optimiser, &query);
    }
    const double *weights = lw_optimiser_weights(optimiser);
    assert_near(weights[0], 1, 1e-4);
    assert_near(weights[1], 1 / 1.01, 1e-4);
    assert_near(weights[3], -4 / (1 + 0.32 * pow(2.01, -0.75)), 1e-3);
    assert_near(weights[4], 0.2 / (1 + 0.32 * pow(0.01, -0.75)), 1e-3);
    free(optimiser);
}

TCase *test_suite(void) {
    TCase *tests = tcase_create("relevance");
    tcase_add_test(tests, it_pays_where_few_inputs_matter);
    tcase_add_test(tests, it_is_for_br_alone);
    tcase_add_test(tests, it_makes_another_sweep);
    tcase_add_test(tests, a_sparse_decay_spares_the_large_groups_and_empties_the_small);
    return tests;
}
