#include "sweep/assess.h"

#include "predict/importance.h"
#include "sweep/tuning.h"

static lw_status baselines_on_folds(const lw_population *population, lw_baseline *baselines, lw_error *error) {
    const size_t count = population->plan->folds;
    __attribute__((cleanup(lw_pool_clear))) lw_pool scratch = {0};
    lw_baseline_fit *fits = LW_NEW(&scratch, lw_baseline_fit, count);
    for (size_t f = 0; f < count; f++) {
        uint8_t *roles = LW_NEW(&scratch, uint8_t, population->data->rows);
        if (scratch.failed)
            return LW_NO_MEMORY(error);
        LW_TRY(lw_fold_roles(population, f, roles, error));
        const lw_fold *fold = lw_fold_of(population, (lw_place){.fold = f});
        fits[f] = (lw_baseline_fit){.roles = roles, .scored = LW_TEST, .means = fold->target_profile.mean};
    }
    return lw_baseline_errors(population->data, fits, count, baselines, error);
}

static lw_role fairest_rows(const lw_assessed *subject) {
    if (subject->model->training.scores[LW_TEST_ROWS])
        return LW_TEST;
    return isnan(subject->held_rmse[0]) ? LW_TRAIN : LW_VALIDATION;
}

static lw_status compare(const lw_population *population, const lw_assessed *subject, lw_pool *pool,
                         lw_assessment *assessment, lw_error *error) {
    const size_t targets = population->data->schema.target_count;
    const lw_role role = fairest_rows(subject);
    assessment->compared_on = role;
    assessment->model_rmse = LW_NEW(pool, double, targets);
    assessment->baselines = LW_NEW(pool, lw_baseline, targets);
    if (pool->failed)
        return LW_NO_MEMORY(error);
    const lw_scores *scores = subject->model->training.scores[role];
    for (size_t t = 0; t < targets; t++)
        assessment->model_rmse[t] = role == LW_VALIDATION ? subject->held_rmse[t] : scores->targets[t].rmse;

    if (role == LW_VALIDATION && population->plan->ranking == LW_BY_FOLDS)
        return baselines_on_folds(population, assessment->baselines, error);
    const lw_baseline_fit fit = {
        .roles = population->roles, .scored = role, .means = population->folds->target_profile.mean};
    return lw_baseline_errors(population->data, &fit, 1, assessment->baselines, error);
}

static bool tries_br(const lw_plan *plan) {
    for (size_t c = 0; c < plan->configuration_count; c++)
        if (plan->configurations[c].method == LW_BR)
            return true;
    return false;
}

/* Either `br` leads and has learnt nothing, or it has lost to the mean. */
static bool found_only_noise(const lw_trained *trained, const lw_assessed *subject) {
    const lw_scores *training = subject->model->training.scores[LW_TRAINING_ROWS];
    for (size_t t = 0; t < training->target_count; t++)
        if (training->targets[t].r2 >= lw_noise_r2)
            return false;
    const lw_plan *plan = trained->population->plan;
    const lw_configuration *leader = lw_configuration_of(plan, subject->best_member);
    const bool is_verdict_of_br = leader->method == LW_BR || (leader->is_mean && tries_br(plan));
    return is_verdict_of_br && lw_ledger_results(trained->ledger)[subject->best_member].epochs > 0;
}

static lw_status weigh_inputs(const lw_population *population, const lw_model *model, unsigned threads, lw_pool *pool,
                              lw_assessment *assessment, lw_error *error) {
    const size_t inputs = population->data->schema.input_count;
    double *shares = LW_NEW(pool, double, inputs);
    lw_candidate *order = LW_NEW(pool, lw_candidate, inputs);
    assessment->importance = LW_NEW(pool, lw_input_share, inputs);
    if (pool->failed)
        return LW_NO_MEMORY(error);
    LW_TRY(lw_importance(model, population->data, population->roles, LW_TRAIN, threads, shares, error));
    for (size_t i = 0; i < inputs; i++)
        order[i] = (lw_candidate){.merit = -shares[i], .index = i};
    lw_sort_candidates(order, inputs);
    for (size_t i = 0; i < inputs; i++)
        assessment->importance[i] = (lw_input_share){.input = order[i].index, .share = shares[order[i].index]};
    return LW_OK;
}

lw_status lw_assess(const lw_trained *trained, const lw_assessed *subject, unsigned threads, lw_pool *pool,
                    lw_assessment *assessment, lw_error *error) {
    *assessment = (lw_assessment){.only_noise = found_only_noise(trained, subject)};
    LW_TRY(compare(trained->population, subject, pool, assessment, error));
    if (assessment->only_noise)
        return LW_OK;
    return weigh_inputs(trained->population, subject->model, threads, pool, assessment, error);
}
