#include "sweep/default_grid.h"

#include "sweep/sizing.h"
#include "sweep/views.h"

#include <math.h>
#include <string.h>

/* Of the training rows, which a split keeps together in units. */
typedef struct {
    size_t rows, units, features;
} table_size;

static lw_status measure_table(const lw_data *data, table_size *size, lw_error *error) {
    LW_SCRATCH(scratch);
    bool *seen = LW_NEW(&scratch, bool, data->rows);
    if (!seen)
        return LW_NO_MEMORY(error);
    *size = (table_size){.features = lw_feature_count(&data->schema)};
    for (size_t row = 0; row < data->rows; row++) {
        if (data->roles[row] != LW_TRAIN)
            continue;
        const size_t unit = lw_unit_of(data, row);
        size->rows++;
        size->units += !seen[unit];
        seen[unit] = true;
    }
    return LW_OK;
}

/* A plan that is being drawn up. */
typedef struct {
    const lw_data *data;
    table_size size;
    double effort, work;
    lw_allowance each;
    double start_budget;   /* what is left for one start of each further configuration, on one fold */
    double feature_budget; /* the features that further treatments may have between them */
    lw_plan *plan;
} draft;

static size_t clamp(double value, size_t least, size_t most) {
    return (size_t)fmin(fmax(value, (double)least), (double)most);
}

/* Half of an effort's worth goes into larger networks, and half into more of them. */
static double growth(const draft *at) {
    return sqrt(at->effort);
}

static void rank_by_folds(draft *at) {
    const lw_budget_rules *rules = &lw_tuned_budget;
    lw_plan *plan = at->plan;
    const size_t rows = at->size.rows;
    const size_t parts = LW_MIN(at->size.units, rows >= rules->large_rows ? rules->large_folds : rules->folds);
    const double rows_each = (double)rows / (double)parts;
    const bool is_dependent = plan->split.block || at->data->groups;
    const size_t least_folds = is_dependent ? rules->least_folds_if_dependent : rules->least_folds;
    const size_t usual_folds = clamp(round(rules->held_rows / rows_each), least_folds, parts);

    plan->ranking = LW_BY_FOLDS;
    plan->split.folds = (unsigned)parts;
    plan->folds = clamp(round(rules->held_rows * at->effort / rows_each), least_folds, parts);
    const double starts = (double)(usual_folds * rules->restarts) * growth(at);
    plan->restarts = clamp(round(starts / (double)plan->folds), rules->restarts, LW_MAX_NETWORKS);
    plan->search = (lw_search){
        .screened_folds = clamp(ceil(rules->screened_rows / rows_each), 1, LW_MIN(rules->most_screened, plan->folds)),
        .cost = rules->shortlist_share * at->work,
        .members = (size_t)ceil((double)rules->members * growth(at)),
    };
    plan->refits = (lw_refit_budget){.most = (size_t)ceil((double)rules->refits * growth(at)),
                                     .cost = rules->refit_share * at->work};
    at->each.rows = rows - rows / parts;
    at->each.cost = at->work / (rules->network_shares * fmax(starts, rules->least_starts * growth(at)));
    at->start_budget = rules->screening_share * at->work / (double)plan->search.screened_folds;
}

static void rank_by_evidence(draft *at) {
    const lw_budget_rules *rules = &lw_tuned_budget;
    lw_plan *plan = at->plan;
    plan->ranking = LW_BY_EVIDENCE;
    plan->split.folds = 0;
    plan->folds = 1;
    plan->restarts = (size_t)ceil((double)rules->evidence_restarts * growth(at));
    at->each.rows = at->size.rows;
    at->start_budget = at->work / (double)plan->restarts;
    at->each.cost = at->start_budget / rules->network_shares;
}

static bool is_in(lw_count_range range, size_t count) {
    return count >= range.least && (!range.limit || count < range.limit);
}

static bool is_same_configuration(const lw_configuration *a, const lw_configuration *b) {
    return a->epochs == b->epochs && lw_same_treatment(a->treatment, b->treatment) &&
           strcmp(lw_configuration_label(a).text, lw_configuration_label(b).text) == 0;
}

static bool has_configuration(const lw_plan *plan, const lw_configuration *configuration) {
    for (size_t c = 0; c < plan->configuration_count; c++)
        if (is_same_configuration(&plan->configurations[c], configuration))
            return true;
    return false;
}

/* Each treatment has its own copy of the rows. The first is needed whatever it takes. */
static double new_features(const lw_plan *plan, const lw_configuration *configuration) {
    for (size_t c = 0; c < plan->configuration_count; c++)
        if (lw_same_treatment(plan->configurations[c].treatment, configuration->treatment))
            return 0;
    return plan->configuration_count ? configuration->shape.width[0] : 0;
}

static bool has_components(const lw_treatment *treatment) {
    return treatment && treatment->components;
}

/* Evidences compare only between networks that fit the same columns. */
static bool can_be_ranked(const lw_plan *plan, const lw_configuration *configuration) {
    if (plan->ranking != LW_BY_EVIDENCE)
        return true;
    if (configuration->method != LW_BR)
        return false;
    const lw_treatment *first = plan->configuration_count ? plan->configurations->treatment : configuration->treatment;
    const bool is_compressed = has_components(first) || has_components(configuration->treatment);
    return !is_compressed || lw_same_treatment(first, configuration->treatment);
}

static const lw_treatment *treatment_for(const lw_default_network *network, const lw_views *views) {
    const bool has_matrix = lw_method_describe(network->method)->needs & LW_STEP;
    return has_matrix ? views->compressed[network->view] : views->whole[network->view];
}

static bool has_pieces(const lw_treatment *treatment) {
    for (size_t i = 0; i < treatment->schema->input_count; i++)
        if (treatment->inputs[i].pieces)
            return true;
    return false;
}

/* Where a table has too many inputs for pieces, the networks that are made for them would only echo others. */
static bool has_use(const lw_default_network *network, const lw_treatment *treatment) {
    if (network->traits & LW_FOR_COMPONENTS)
        return has_components(treatment);
    return network->view != LW_MANY_PIECES || !treatment || has_pieces(treatment);
}

static void offer(draft *at, const lw_default_network *network, const lw_views *views) {
    lw_plan *plan = at->plan;
    if (!is_in(network->rows, at->size.rows) || !is_in(network->features, at->size.features))
        return;
    const lw_treatment *treatment = treatment_for(network, views);
    if (!has_use(network, treatment))
        return;
    lw_configuration configuration;
    const bool is_affordable = lw_size_network(network, treatment, &at->each, &configuration);
    const double cost = lw_configuration_cost(&configuration, at->each.rows);
    const double features = new_features(plan, &configuration);
    const bool is_within_means = is_affordable && cost <= at->start_budget && features <= at->feature_budget;
    if (!is_within_means && !(network->traits & LW_IS_ESSENTIAL))
        return;
    if (!lw_shape_valid(&configuration.shape) || !can_be_ranked(plan, &configuration) ||
        has_configuration(plan, &configuration))
        return;
    at->start_budget -= cost;
    at->feature_budget -= features;
    plan->configurations[plan->configuration_count++] = configuration;
}

/* The evidence does not pay for a bypass, so it goes without. Where it has no network to rank, one other stands alone.
 */
static void offer_all(draft *at, const lw_views *views) {
    lw_plan *plan = at->plan;
    for (size_t i = 0; i < lw_default_network_count; i++) {
        lw_default_network network = lw_default_networks[i];
        if (plan->ranking == LW_BY_EVIDENCE)
            network.traits &= ~(unsigned)LW_WITH_BYPASS;
        offer(at, &network, views);
    }
    if (plan->configuration_count || plan->ranking != LW_BY_EVIDENCE)
        return;
    plan->ranking = LW_BY_NOTHING;
    for (size_t i = 0; i < lw_default_network_count && !plan->configuration_count; i++)
        offer(at, &lw_default_networks[i], views);
}

static double feature_budget(const draft *at) {
    const double bytes_each = (double)(sizeof(double) * at->size.rows * (1 + at->plan->folds));
    return fmax(lw_tuned_views.most_bytes * fmax(at->effort, 1) / bytes_each, (double)at->size.features);
}

/* The networks that follow many targets closely are dear, and each held-out row tells much. So the folds get fewer. */
static void spare_folds(draft *at) {
    lw_plan *plan = at->plan;
    at->start_budget *= (double)plan->search.screened_folds;
    plan->search.screened_folds = 1;
    plan->restarts /= 2;
    plan->refits.cost = lw_tuned_budget.refit_share_for_components * at->work;
    const double rows_each = (double)at->size.rows / plan->split.folds;
    const double wanted = ceil(lw_tuned_budget.held_rows_for_components * at->effort / rows_each);
    plan->folds = clamp(wanted, lw_tuned_budget.least_folds_if_dependent, plan->folds);
}

static draft start_draft(const lw_data *data, table_size size, double effort, lw_plan *plan) {
    const lw_budget_rules *rules = &lw_tuned_budget;
    const double work_share = size.features >= lw_tuned_sizing.wide_features ? rules->wide_work_share : 1;
    const double usual_work = work_share * rules->work_at_1000_rows * sqrt((double)size.rows / 1000);
    const double row_widening = fmax(pow((double)size.rows / lw_tuned_sizing.widened_rows, 0.25), 1);
    return (draft){
        .data = data,
        .size = size,
        .effort = effort,
        .work = effort * fmin(fmax(usual_work, rules->least_work), rules->most_work),
        .each = {.schema = &data->schema,
                 .table_rows = size.rows,
                 .widening = fmin(row_widening, lw_tuned_sizing.most_widening) * pow(effort, 0.25)},
        .plan = plan,
    };
}

lw_status lw_default_grid(const lw_data *data, const lw_plan_settings *settings, lw_pool *pool, lw_plan *plan,
                          lw_error *error) {
    table_size size;
    LW_TRY(measure_table(data, &size, error));
    if (!(plan->configurations = LW_NEW(pool, lw_configuration, lw_default_network_count)))
        return LW_NO_MEMORY(error);
    draft at = start_draft(data, size, settings->effort > 0 ? settings->effort : 1, plan);
    const bool may_hold_out = settings->folds != 1 || settings->split.validation > 0;
    if (may_hold_out && size.rows >= lw_tuned_budget.least_rows_for_folds && size.units > 1)
        rank_by_folds(&at);
    else
        rank_by_evidence(&at);

    at.feature_budget = feature_budget(&at);
    lw_view_rules rules = lw_tuned_views;
    rules.most_pieces = clamp(at.feature_budget / 2, 0, rules.most_pieces);
    lw_views views = {0};
    if (settings->transform != LW_TRANSFORM_NONE)
        LW_TRY(lw_find_views(data, &rules, pool, &views, error));
    if (lw_is_search(plan) && has_components(views.compressed[LW_UNTREATED]))
        spare_folds(&at);
    offer_all(&at, &views);
    if (!plan->configuration_count)
        return LW_FAIL(
            error, LW_BAD_DATA,
            "%s: no default network suits %zu rows of %zu inputs and %zu targets; give --hidden and --method",
            data->source, size.rows, size.features, data->schema.target_count);
    return LW_OK;
}
