#include "sweep/trained.h"

#include "backend/forward.h"
#include "sweep/tuning.h"
#include "train/own_units.h"

static lw_merit merit_for(const lw_fold *fold, lw_method method) {
    if (fold->validation_rows)
        return LW_MERIT_VALIDATION;
    return method == LW_BR ? LW_MERIT_EVIDENCE : LW_MERIT_OBJECTIVE;
}

size_t lw_pick_starts(const lw_trained *trained, lw_place first, size_t count, lw_candidate *order) {
    const lw_plan *plan = trained->population->plan;
    const lw_fold *fold = lw_fold_of(trained->population, first);
    const lw_starts starts = {.results = lw_ledger_results(trained->ledger) + lw_id_of(plan, first),
                              .count = count,
                              .merit = merit_for(fold, plan->configurations[first.configuration].method),
                              .observations = fold->row_total * (double)fold->targets};
    return lw_pick_members(&starts, plan->ensemble, &lw_tuned_members, order);
}

double lw_refit_cost(const lw_population *population, size_t configuration) {
    if (!population->plan->refits.most)
        return 0;
    lw_task task;
    const lw_place refit = {.configuration = configuration, .refit = true};
    lw_task_of(population, lw_id_of(population->plan, refit), &task);
    return task.cost;
}

/* They are a fold's last rows. */
static size_t scoring_rows(const lw_fold *fold) {
    return fold->held_rows ? fold->held_rows : fold->validation_rows;
}

static size_t scoring_cells(const lw_fold *fold) {
    return scoring_rows(fold) * fold->transform.targets.columns;
}

static double scoring_total(const lw_fold *fold) {
    const lw_role role = fold->held_rows ? LW_TEST : LW_VALIDATION;
    double total = 0;
    if (fold->observed) {
        const size_t end = fold->rows * fold->transform.targets.columns;
        for (size_t at = end - scoring_cells(fold); at < end; at++)
            total += fold->observed_weight[at];
        return total;
    }
    for (size_t t = 0; t < fold->targets; t++)
        total += fold->totals[role * fold->targets + t];
    return total;
}

/* One scaled unit of a fold's target, in that target's deviations over all the training rows. */
static double standardised_unit(const lw_population *population, const lw_fold *fold, size_t target) {
    const double deviation = population->folds->target_profile.deviation[target];
    return deviation > 0 ? lw_output_unit(&fold->transform, target) / deviation : 0;
}

/* For a fold whose targets have steps. */
static lw_status score_in_own_units(const lw_population *population, const lw_fold *fold, const lw_shape *shape,
                                    const double *weights, double *residuals, lw_error *error) {
    const size_t rows = scoring_rows(fold), first = fold->rows - rows, targets = fold->transform.targets.columns;
    const double *observed = fold->observed + first * targets, *weight = fold->observed_weight + first * targets;
    LW_TRY(lw_fold_predict(shape, weights, fold, first, rows, residuals, error));
    for (size_t at = 0; at < rows * targets; at++) {
        const double deviation = population->folds->target_profile.deviation[at % targets];
        residuals[at] = deviation > 0 ? (residuals[at] - observed[at]) / deviation * sqrt(weight[at]) : 0;
    }
    return LW_OK;
}

/* Fills `residuals` (scoring rows x targets) for one network. */
static lw_status score_network(const lw_trained *trained, lw_place place, double *residuals, lw_error *error) {
    const lw_plan *plan = trained->population->plan;
    const lw_fold *fold = lw_fold_of(trained->population, place);
    const size_t rows = scoring_rows(fold), first = fold->rows - rows, targets = fold->targets;
    lw_snapshot network;
    LW_TRY(lw_ledger_read(trained->ledger, lw_id_of(plan, place), &network, error));
    const lw_shape *shape = &plan->configurations[place.configuration].shape;
    if (fold->observed)
        return score_in_own_units(trained->population, fold, shape, network.weights, residuals, error);
    LW_TRY(lw_forward(shape, network.weights, fold->x + first * fold->features, rows, residuals, NULL, error));
    const double *observed = fold->y + first * targets, *weight = fold->weight + first * targets;
    for (size_t t = 0; t < targets; t++) {
        const double unit = standardised_unit(trained->population, fold, t);
        for (size_t at = t; at < rows * targets; at += targets)
            residuals[at] = (residuals[at] - observed[at]) * sqrt(weight[at]) * unit;
    }
    return LW_OK;
}

static lw_status measure_fold(const lw_trained *trained, lw_place place, size_t restarts, lw_held_out *held,
                              lw_error *error) {
    const lw_fold *fold = lw_fold_of(trained->population, place);
    const size_t count = scoring_cells(fold);
    __attribute__((cleanup(lw_pool_clear))) lw_pool scratch = {0};
    lw_candidate *order = LW_NEW(&scratch, lw_candidate, restarts);
    double *residuals = LW_NEW(&scratch, double, count);
    if (scratch.failed)
        return LW_NO_MEMORY(error);

    const size_t members = lw_pick_starts(trained, place, restarts, order);
    lw_held_fold gathered = lw_held_out_open_fold(held, count);
    for (size_t m = 0; m < members; m++) {
        place.restart = order[m].index;
        LW_TRY(score_network(trained, place, residuals, error));
        lw_held_fold_add_member(&gathered, residuals);
    }
    lw_held_out_close_fold(held, &gathered, scoring_total(fold));
    return LW_OK;
}

lw_residual_run lw_fold_residuals(const lw_population *population, size_t fold) {
    lw_residual_run run = {0};
    for (size_t f = 0; f <= fold; f++) {
        run.first += run.count;
        run.count = scoring_cells(lw_fold_of(population, (lw_place){.fold = f}));
    }
    return run;
}

/* From a configuration's networks up to the fold and the restart of `last`. */
static lw_status measure_up_to(const lw_trained *trained, lw_place last, lw_pool *pool, lw_held_out *held,
                               lw_error *error) {
    const lw_residual_run end = lw_fold_residuals(trained->population, last.fold);
    *held = (lw_held_out){.residuals = LW_NEW(pool, double, end.first + end.count),
                          .start_cost = lw_refit_cost(trained->population, last.configuration),
                          .is_mean = trained->population->plan->configurations[last.configuration].is_mean};
    if (!held->residuals)
        return LW_NO_MEMORY(error);
    for (lw_place place = {.configuration = last.configuration}; place.fold <= last.fold; place.fold++)
        LW_TRY(measure_fold(trained, place, last.restart + 1, held, error));
    return LW_OK;
}

lw_status lw_measure_held_out(const lw_trained *trained, size_t configuration, lw_pool *pool, lw_held_out *held,
                              lw_error *error) {
    const lw_plan *plan = trained->population->plan;
    const lw_place last = {.configuration = configuration, .fold = plan->folds - 1, .restart = plan->restarts - 1};
    return measure_up_to(trained, last, pool, held, error);
}

lw_status lw_measure_screened(const lw_trained *trained, size_t configuration, lw_pool *pool, lw_held_out *held,
                              lw_error *error) {
    const lw_plan *plan = trained->population->plan;
    const lw_place last = {.configuration = configuration, .fold = plan->search.screened_folds - 1};
    return measure_up_to(trained, last, pool, held, error);
}
