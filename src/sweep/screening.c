#include "sweep/screening.h"

#include "store/files.h"
#include "sweep/tuning.h"

static bool is_screened(const lw_plan *plan, lw_place place) {
    return place.restart == 0 && place.fold < plan->search.screened_folds;
}

bool lw_is_shortlisted(const lw_plan *plan, const lw_shortlist *shortlist, size_t configuration) {
    for (size_t i = 0; i < shortlist->count; i++)
        if (shortlist->configurations[i] == configuration)
            return true;
    return !lw_is_search(plan);
}

bool lw_follows_screening(const lw_plan *plan, const lw_shortlist *shortlist, uint64_t id) {
    const lw_place place = lw_place_of(plan, id);
    return !is_screened(plan, place) && lw_is_shortlisted(plan, shortlist, place.configuration);
}

lw_status lw_grid_networks(const lw_plan *plan, const lw_shortlist *shortlist, lw_pool *pool, lw_networks *networks,
                           lw_error *error) {
    *networks = (lw_networks){.ids = LW_NEW(pool, uint64_t, lw_grid_size(plan))};
    if (!networks->ids)
        return LW_NO_MEMORY(error);
    for (uint64_t id = 0; id < lw_grid_size(plan); id++)
        if (is_screened(plan, lw_place_of(plan, id)) || lw_follows_screening(plan, shortlist, id))
            networks->ids[networks->count++] = id;
    return LW_OK;
}

double lw_shortlisted_cost(const lw_population *population, size_t configuration) {
    const lw_plan *plan = population->plan;
    lw_task task;
    lw_task_of(population, lw_id_of(plan, (lw_place){.configuration = configuration}), &task);
    return task.cost * (double)(plan->folds * plan->restarts - plan->search.screened_folds);
}

/* First come the configurations that have a weight in the best blend, the heaviest first, and then those whose own
 * error is near the lowest. One far row among so few can decide the squared errors, so the absolute ones count too.
 * Gives how many that makes. */
static size_t order_by_promise(const lw_field *field, const double *weights, lw_candidate *order) {
    double lowest = INFINITY, lowest_absolute = INFINITY;
    for (size_t c = 0; c < field->count; c++) {
        lowest = fmin(lowest, lw_held_out_error(&field->held[c]));
        lowest_absolute = fmin(lowest_absolute, lw_held_out_sizes(&field->held[c], NULL));
    }
    size_t count = 0;
    for (size_t c = 0; c < field->count; c++) {
        const lw_held_out *held = &field->held[c];
        const double ratio = fmin(lw_held_out_error(held) / lowest, lw_held_out_sizes(held, NULL) / lowest_absolute);
        if (weights[c] > 0)
            order[count++] = (lw_candidate){.merit = -weights[c], .index = c};
        else if (ratio <= lw_tuned_shortlist.error_ratio)
            order[count++] = (lw_candidate){.merit = ratio, .index = c};
    }
    lw_sort_candidates(order, count);
    return count;
}

static void take_affordable(const lw_population *population, const lw_candidate *order, size_t count,
                            lw_shortlist *shortlist) {
    double left = population->plan->search.cost;
    for (size_t i = 0; i < count && shortlist->count < lw_tuned_shortlist.most; i++) {
        const double cost = lw_shortlisted_cost(population, order[i].index);
        if (cost > left && shortlist->count >= lw_tuned_shortlist.least)
            continue;
        left -= cost;
        shortlist->configurations[shortlist->count++] = order[i].index;
    }
}

static lw_status shortlist_anew(const lw_trained *screened, lw_pool *pool, lw_shortlist *shortlist, lw_error *error) {
    const size_t count = screened->population->plan->configuration_count;
    LW_SCRATCH(scratch);
    lw_held_out *held = LW_NEW(&scratch, lw_held_out, count);
    double *weights = LW_NEW(&scratch, double, count);
    lw_candidate *order = LW_NEW(&scratch, lw_candidate, count);
    *shortlist = (lw_shortlist){.configurations = LW_NEW(pool, size_t, count)};
    if (scratch.failed || pool->failed)
        return LW_NO_MEMORY(error);
    for (size_t c = 0; c < count; c++)
        LW_TRY(lw_measure_screened(screened, c, &scratch, &held[c], error));
    const lw_field field = {.held = held, .count = count, .rules = &lw_tuned_weighting};
    LW_TRY(lw_weigh(&field, (lw_residual_run){0}, weights, error));
    take_affordable(screened->population, order, order_by_promise(&field, weights, order), shortlist);
    return LW_OK;
}

static bool is_possible(const lw_plan *plan, const lw_shortlist *shortlist) {
    for (size_t i = 0; i < shortlist->count; i++) {
        const lw_shortlist earlier = {.configurations = shortlist->configurations, .count = i};
        const size_t configuration = shortlist->configurations[i];
        if (configuration >= plan->configuration_count || lw_is_shortlisted(plan, &earlier, configuration))
            return false;
    }
    return shortlist->count > 0;
}

lw_status lw_draw_up_shortlist(const lw_trained *screened, const lw_claim *claim, bool may_save, lw_pool *pool,
                               lw_shortlist *shortlist, lw_error *error) {
    const char *folder = claim->folder;
    LW_TRY(shortlist_anew(screened, pool, shortlist, error));
    if (!folder || !shortlist->count)
        return LW_OK;
    if (!lw_folder_has(folder, LW_SHORTLIST_FILE)) {
        if (!may_save)
            return LW_OK;
        LW_TRY(lw_folder_save_shortlist(claim, shortlist, error));
    }
    LW_TRY(lw_folder_load_shortlist(folder, pool, shortlist, error));
    if (!is_possible(screened->population->plan, shortlist))
        return LW_FAIL(error, LW_BAD_DATA, "%s/" LW_SHORTLIST_FILE " is damaged; delete it, and it is drawn up again",
                       folder);
    return LW_OK;
}
