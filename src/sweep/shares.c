#include "sweep/shares.h"

#include "sweep/screening.h"
#include "sweep/tuning.h"

/* The shortlist's residuals and weights, in its order. */
typedef struct {
    lw_field field;
    double *weights;
} weighed;

static lw_status weigh_shortlist(const lw_trained *grid, lw_residual_run left_out, lw_pool *pool, weighed *list,
                                 lw_error *error) {
    const size_t count = grid->shortlist.count;
    lw_held_out *held = LW_NEW(pool, lw_held_out, count);
    *list = (weighed){.field = {.held = held, .count = count, .rules = &lw_tuned_weighting},
                      .weights = LW_NEW(pool, double, count)};
    if (pool->failed)
        return LW_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        LW_TRY(lw_measure_held_out(grid, grid->shortlist.configurations[i], pool, &held[i], error));
    return lw_weigh(&list->field, left_out, list->weights, error);
}

/* The refits also get what a short shortlist has left over. */
static double refit_budget(const lw_trained *grid) {
    const lw_plan *plan = grid->population->plan;
    double left = plan->search.cost;
    for (size_t i = 0; i < grid->shortlist.count; i++)
        left -= lw_shortlisted_cost(grid->population, grid->shortlist.configurations[i]);
    return plan->refits.cost + fmax(left, 0);
}

/* --restarts and --ensemble each say how many networks there are to be, whatever they cost. */
static lw_start_limits member_limits(const lw_plan *plan) {
    lw_start_limits limits = {.total = plan->search.members, .each = plan->refits.most, .cost = INFINITY};
    limits.is_exact = plan->ensemble || !(plan->refits.cost > 0);
    if (limits.is_exact)
        limits.total = plan->ensemble ? plan->ensemble : SIZE_MAX;
    return limits;
}

/* Fills `members` and `refits`, in the shortlist's order. */
static void count_networks(const lw_trained *grid, const weighed *list, size_t *members, size_t *refits) {
    const lw_plan *plan = grid->population->plan;
    lw_start_limits limits = member_limits(plan);
    lw_share_starts(&list->field, list->weights, limits, members);
    if (!limits.is_exact)
        limits.cost = refit_budget(grid);
    lw_share_starts(&list->field, list->weights, limits, refits);
    for (size_t i = 0; i < list->field.count; i++) {
        const size_t spare = plan->ensemble && members[i] ? lw_tuned_shortlist.spare_refits : 0;
        refits[i] = LW_MIN(LW_MIN(refits[i], members[i]) + spare, plan->refits.most);
    }
}

lw_status lw_choose_shares(const lw_trained *grid, lw_pool *pool, lw_chosen *chosen, lw_error *error) {
    const size_t count = grid->shortlist.count;
    LW_SCRATCH(scratch);
    size_t *members = LW_NEW(&scratch, size_t, count), *refits = LW_NEW(&scratch, size_t, count);
    lw_candidate *order = LW_NEW(&scratch, lw_candidate, count);
    chosen->shares = LW_NEW(pool, lw_share, count);
    if (scratch.failed || pool->failed)
        return LW_NO_MEMORY(error);
    weighed list;
    LW_TRY(weigh_shortlist(grid, (lw_residual_run){0}, &scratch, &list, error));
    count_networks(grid, &list, members, refits);

    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!members[i])
            continue;
        order[chosen->count++] = (lw_candidate){.merit = -list.weights[i], .index = i};
        total += list.weights[i];
    }
    lw_sort_candidates(order, chosen->count);
    for (size_t c = 0; c < chosen->count; c++) {
        const size_t i = order[c].index;
        chosen->configurations[c] = grid->shortlist.configurations[i];
        chosen->shares[c] = (lw_share){.weight = list.weights[i] / total, .refits = refits[i], .members = members[i]};
        chosen->refits = LW_MAX(chosen->refits, refits[i]);
    }
    return LW_OK;
}

typedef struct {
    const lw_trained *trained;
    lw_networks *members;
    lw_candidate *order; /* room for any fit's starts */
} gatherer;

static lw_status start_gathering(const lw_trained *trained, size_t most, lw_pool *pool, lw_networks *members,
                                 gatherer *work, lw_error *error) {
    const lw_plan *plan = trained->population->plan;
    *members = (lw_networks){.ids = LW_NEW(pool, uint64_t, most), .shares = LW_NEW(pool, double, most)};
    *work = (gatherer){.trained = trained,
                       .members = members,
                       .order = LW_NEW(pool, lw_candidate, LW_MAX(plan->restarts, plan->refits.most))};
    return pool->failed ? LW_NO_MEMORY(error) : LW_OK;
}

/* Scales the shares of the members from `first` on to sum to a weight. */
static void spread_weight(lw_networks *members, size_t first, double weight) {
    double total = 0;
    for (size_t m = first; m < members->count; m++)
        total += members->shares[m];
    for (size_t m = first; m < members->count; m++)
        members->shares[m] *= weight / total;
}

/* Adds the best of a fit's `starts`, up to `most`. A fit that saw fewer of the rows has smaller shares. */
static void add_starts(const gatherer *work, lw_place first, size_t starts, size_t most) {
    const lw_population *population = work->trained->population;
    const double row_share = lw_fold_of(population, first)->row_total / population->folds->row_total;
    const size_t usable = lw_pick_starts(work->trained, first, starts, work->order);
    const size_t kept = LW_MIN(usable, most);
    const bool has_evidence = population->plan->configurations[first.configuration].method == LW_BR;
    lw_networks *members = work->members;
    for (size_t m = 0; m < kept; m++) {
        members->ids[members->count] = lw_id_of(population->plan, first) + work->order[m].index;
        const double rank = has_evidence ? (double)LW_MIN(m, lw_tuned_members.most) : 0; /* so that none gets 0 */
        members->shares[members->count++] = exp(-rank / lw_tuned_shortlist.evidence_ranks);
    }
    spread_weight(members, members->count - kept, (double)kept * pow(row_share, lw_tuned_shortlist.row_share_power));
}

static void add_configuration(const gatherer *work, size_t configuration, lw_share share) {
    const lw_plan *plan = work->trained->population->plan;
    const size_t first = work->members->count;
    add_starts(work, (lw_place){.configuration = configuration, .refit = true}, share.refits, share.members);
    for (size_t fold = 0; fold < plan->folds; fold++) {
        const size_t lacking = first + share.members - work->members->count, folds_left = plan->folds - fold;
        const lw_place place = {.configuration = configuration, .fold = fold};
        add_starts(work, place, plan->restarts, (lacking + folds_left - 1) / folds_left);
    }
    spread_weight(work->members, first, share.weight);
}

lw_status lw_shared_members(const lw_trained *trained, const lw_chosen *chosen, lw_pool *pool, lw_networks *members,
                            lw_error *error) {
    size_t most = 0;
    for (size_t c = 0; c < chosen->count; c++)
        most += chosen->shares[c].members;
    gatherer work;
    LW_TRY(start_gathering(trained, most, pool, members, &work, error));
    for (size_t c = 0; c < chosen->count; c++)
        add_configuration(&work, chosen->configurations[c], chosen->shares[c]);
    return LW_OK;
}

lw_status lw_shared_fold_members(const lw_trained *trained, size_t fold, lw_pool *pool, lw_networks *members,
                                 lw_error *error) {
    const lw_shortlist *shortlist = &trained->shortlist;
    const size_t starts = trained->population->plan->restarts;
    LW_SCRATCH(scratch);
    weighed list;
    LW_TRY(weigh_shortlist(trained, lw_fold_residuals(trained->population, fold), &scratch, &list, error));
    gatherer work;
    LW_TRY(start_gathering(trained, shortlist->count * starts, pool, members, &work, error));
    size_t *counts = LW_NEW(&scratch, size_t, shortlist->count);
    if (!counts)
        return LW_NO_MEMORY(error);
    lw_share_starts(&list.field, list.weights, member_limits(trained->population->plan), counts);
    for (size_t i = 0; i < shortlist->count; i++) {
        const size_t first = members->count;
        add_starts(&work, (lw_place){.configuration = shortlist->configurations[i], .fold = fold}, starts, counts[i]);
        spread_weight(members, first, list.weights[i]);
    }
    return LW_OK;
}
