#include "sweep/population.h"

#include "dataset/treated_fold.h"
#include "sweep/cost.h"
#include "sweep/tuning.h"

#include <math.h>

/* Range scaling maps the inputs to [-1, 1] for tanh, and to [0, 1] for the other activations. */
static bool scales_from_zero(const lw_plan *plan, size_t configuration) {
    return plan->scale == LW_SCALE_RANGE && plan->configurations[configuration].shape.activation[0] != LW_TANH;
}

static bool have_same_form(const lw_plan *plan, size_t a, size_t b) {
    return scales_from_zero(plan, a) == scales_from_zero(plan, b) &&
           lw_same_treatment(plan->configurations[a].treatment, plan->configurations[b].treatment);
}

/* Looks back from each configuration, which soon finds one like it. */
static bool starts_form(const lw_plan *plan, size_t configuration) {
    for (size_t earlier = configuration; earlier-- > 0;)
        if (have_same_form(plan, earlier, configuration))
            return false;
    return true;
}

/* Numbers the forms in the order of their first configurations, and gives how many there are. */
static size_t number_forms(const lw_plan *plan, size_t *form_of, size_t *firsts) {
    size_t count = 0;
    for (size_t c = 0; c < plan->configuration_count; c++) {
        size_t form = 0;
        while (form < count && !have_same_form(plan, firsts[form], c))
            form++;
        if (form == count)
            firsts[count++] = c;
        form_of[c] = form;
    }
    return count;
}

static size_t count_fits(const lw_plan *plan) {
    return plan->ranking == LW_BY_FOLDS ? 1 + plan->folds : 1;
}

/* Numbers a row. */
static size_t fold_width(const lw_schema *schema, const lw_treatment *treatment) {
    const size_t observed = treatment ? 2 * schema->target_count : 0;
    return lw_treated_features(schema, treatment) + 2 * lw_treated_targets(schema, treatment) + observed + 1;
}

double lw_population_bytes(const lw_plan *plan, const lw_data *data) {
    size_t width = data->schema.input_count + 3 * data->schema.target_count + 2; /* with the model's predictions */
    for (size_t c = 0; c < plan->configuration_count; c++)
        if (starts_form(plan, c))
            width += count_fits(plan) * fold_width(&data->schema, plan->configurations[c].treatment);
    return (double)data->rows * sizeof(double) * (double)width;
}

static lw_recipe target_recipe(const lw_plan *plan, lw_recipe features) {
    const lw_shape *shape = &plan->configurations[0].shape;
    const lw_activation output = shape->activation[shape->layers - 1];
    if (output == LW_LINEAR || plan->scale == LW_SCALE_NONE)
        return features;
    const double middle = output == LW_TANH ? 0 : 0.5;
    const double reach = (1 - middle) * (plan->scale == LW_SCALE_RANGE ? 1 : lw_tuned_starts.output_range_share);
    return (lw_recipe){.kind = LW_SCALE_RANGE, .low = middle - reach, .high = middle + reach};
}

/* NULL without memory. */
static double *loss_scales_for(const lw_plan *plan, const lw_fold *fold, lw_pool *pool) {
    double *scales = LW_NEW(pool, double, fold->targets);
    for (size_t t = 0; scales && t < fold->targets; t++) {
        const double variance = lw_y_variance(fold, t);
        scales[t] = plan->robustness.loss_scale * (variance > 0 ? sqrt(variance) : 1);
    }
    return scales;
}

static lw_status build_fold(lw_population *population, size_t index, const uint8_t *roles, lw_pool *pool,
                            lw_error *error) {
    const lw_plan *plan = population->plan;
    const size_t configuration = population->first_of_form[index % population->forms];
    const bool from_zero = scales_from_zero(plan, configuration);
    const lw_recipe features = {.kind = plan->scale, .low = from_zero ? 0 : -1, .high = 1};
    lw_fold *fold = &population->folds[index];
    LW_TRY(lw_treated_fold_build(population->data, roles, index >= population->forms,
                                 plan->configurations[configuration].treatment, features, target_recipe(plan, features),
                                 pool, fold, error));
    if (plan->robustness.loss_scale > 0 && !(population->loss_scales[index] = loss_scales_for(plan, fold, pool)))
        return LW_NO_MEMORY(error);
    if (!plan->initial)
        return LW_OK;
    population->initial[index] = LW_NEW(pool, double, lw_weight_count(&plan->initial->shape));
    if (!population->initial[index])
        return LW_NO_MEMORY(error);
    lw_raw_network_start(plan->initial, fold, population->initial[index]);
    return LW_OK;
}

static lw_status check_targets_vary(const lw_population *population, lw_error *error) {
    const lw_fold *fold = population->folds;
    for (size_t t = 0; t < population->data->schema.target_count; t++)
        if (fold->target_profile.deviation[t] > 0)
            return LW_OK;
    return LW_FAIL(error, LW_BAD_DATA,
                   "%s: the target '%s' is constant (%g in all %zu training rows), so there is nothing to learn",
                   population->data->source, population->data->schema.targets[0].name, fold->target_profile.low[0],
                   fold->train_rows);
}

lw_status lw_fold_roles(const lw_population *population, size_t fold, uint8_t *roles, lw_error *error) {
    const lw_plan *plan = population->plan;
    const size_t untrained = plan->split.folds - plan->folds; /* the split counts its folds from 1 */
    return lw_split_roles(population->data, &plan->split, (unsigned)(untrained + fold + 1), roles, error);
}

static lw_status build_fit(lw_population *population, size_t fit, const uint8_t *roles, lw_pool *pool,
                           lw_error *error) {
    for (size_t form = 0; form < population->forms; form++)
        LW_TRY(build_fold(population, fit * population->forms + form, roles, pool, error));
    return LW_OK;
}

static lw_status fit_bypasses(lw_population *population, lw_pool *pool, lw_error *error) {
    const lw_plan *plan = population->plan;
    for (size_t c = 0; c < plan->configuration_count; c++) {
        if (!plan->configurations[c].bypass)
            continue;
        if (!lw_can_hold_bypass(&plan->configurations[c].shape))
            return LW_FAIL(error, LW_BAD_DATA, "the plan gives a bypass to a network that cannot hold one");
        for (size_t fit = 0; fit < count_fits(plan); fit++) {
            const size_t index = fit * population->forms + population->form_of[c];
            if (population->bypasses[index].whole)
                continue;
            lw_fold *residuals = &population->folds[population->fold_count++];
            LW_TRY(lw_bypass_fit(&population->folds[index], pool, residuals, &population->bypasses[index], error));
        }
    }
    return LW_OK;
}

lw_status lw_population_create(const lw_plan *plan, const lw_data *data, lw_pool *pool, lw_population *population,
                               lw_error *error) {
    size_t *form_of = LW_NEW(pool, size_t, plan->configuration_count);
    size_t *first_of_form = LW_NEW(pool, size_t, plan->configuration_count);
    if (pool->failed)
        return LW_NO_MEMORY(error);
    const size_t fits = count_fits(plan), forms = number_forms(plan, form_of, first_of_form), count = fits * forms;
    *population = (lw_population){.plan = plan,
                                  .data = data,
                                  .roles = LW_NEW(pool, uint8_t, data->rows),
                                  .folds = LW_NEW(pool, lw_fold, 2 * count),
                                  .fold_count = count,
                                  .forms = forms,
                                  .form_of = form_of,
                                  .first_of_form = first_of_form,
                                  .bypasses = LW_NEW(pool, lw_bypass, count),
                                  .loss_scales = LW_NEW(pool, double *, count),
                                  .initial = LW_NEW(pool, double *, count)};
    uint8_t *fold_roles = LW_NEW(pool, uint8_t, data->rows);
    if (pool->failed)
        return LW_NO_MEMORY(error);
    LW_TRY(lw_split_roles(data, &plan->split, 0, population->roles, error));
    LW_TRY(build_fit(population, 0, population->roles, pool, error));
    for (size_t fit = 1; fit < fits; fit++) {
        LW_TRY(lw_fold_roles(population, fit - 1, fold_roles, error));
        LW_TRY(build_fit(population, fit, fold_roles, pool, error));
    }
    LW_TRY(check_targets_vary(population, error));
    return fit_bypasses(population, pool, error);
}

const lw_fold *lw_fold_of(const lw_population *population, lw_place place) {
    const lw_plan *plan = population->plan;
    const size_t fit = plan->ranking == LW_BY_FOLDS && !place.refit ? place.fold + 1 : 0;
    return &population->folds[fit * population->forms + population->form_of[place.configuration]];
}

static lw_optimiser_settings optimiser_of(const lw_plan *plan, lw_place place, const lw_fold *fold) {
    const lw_configuration *configuration = &plan->configurations[place.configuration];
    const unsigned takes = lw_method_describe(configuration->method)->takes;
    /* The strong prior would switch inputs off before the weights had found their use. */
    const bool starts_weak = configuration->relevance || configuration->shared_noise || configuration->bypass;
    const size_t turn = starts_weak ? 0 : place.restart % LW_COUNT(lw_tuned_starts.priors);
    return (lw_optimiser_settings){
        .method = configuration->method,
        .size = lw_weight_count(&configuration->shape),
        .targets = fold->targets,
        .row_total = fold->row_total,
        .decay = isnan(configuration->decay) ? 0 : configuration->decay,
        .damping = plan->damping,
        .max_damping = lw_tuned_starts.max_damping,
        .learning_rate = configuration->learning_rate,
        .momentum = configuration->momentum,
        .line_search = plan->line_search && (takes & LW_TAKES_LINE_SEARCH),
        .shared_noise = configuration->shared_noise,
        .short_memory = configuration->short_memory,
        .single = configuration->single,
        .rows = fold->train_rows,
        .batch_size = configuration->batch_size,
        .anneal_epochs = configuration->anneal ? configuration->epochs : 0,
        .temper = configuration->temper,
        .alpha = lw_tuned_starts.priors[turn].alpha,
        .beta = lw_tuned_starts.priors[turn].beta,
    };
}

/* Leaves the task only what the lines do not explain. `br` starts from a noise in proportion. */
static void add_bypass(const lw_population *population, lw_task *task) {
    const double least_unexplained = 1e-6;
    task->bypass = &population->bypasses[task->fold];
    task->fold = (uint32_t)(task->bypass->residuals - population->folds);
    task->shape = lw_without_bypass(&task->shape);
    task->optimiser.size = lw_weight_count(&task->shape);
    task->optimiser.beta /= fmax(task->bypass->unexplained, least_unexplained);
}

void lw_task_of(const lw_population *population, uint64_t id, lw_task *task) {
    const lw_plan *plan = population->plan;
    const lw_place place = lw_place_of(plan, id);
    const lw_configuration *configuration = &plan->configurations[place.configuration];
    const lw_fold *fold = lw_fold_of(population, place);
    const uint32_t fold_index = (uint32_t)(fold - population->folds);
    const bool history_steers = plan->history && population->data->first_rules.apply; /* as it did in 0.1.0 */
    *task = (lw_task){
        .id = id,
        .shape = configuration->shape,
        .fold = fold_index,
        .optimiser = optimiser_of(plan, place, fold),
        .penalty = configuration->penalty,
        .coding = lw_coding_of(&population->data->schema, NULL),
        .epochs = configuration->epochs,
        .rules = plan->rules,
        .key = lw_task_key(plan->split.seed, &configuration->shape, place.restart),
        .steepness = configuration->steepness,
        .initial = population->initial[fold_index],
        .history = plan->history,
        .every_point = history_steers || fold->validation_rows || plan->rules.goal > 0 || !plan->rules.stall,
    };
    if (population->loss_scales[fold_index])
        task->loss = (lw_loss){.kind = LW_PSEUDO_HUBER, .scales = population->loss_scales[fold_index]};
    if (configuration->bypass)
        add_bypass(population, task);
    if (configuration->relevance && configuration->method == LW_BR)
        task->optimiser.groups = lw_group_count(task);
    if (configuration->sparse && configuration->method == LW_ADAM)
        task->optimiser.groups = lw_sparse_group_count(&task->shape);
    task->cost = lw_task_cost(task);
}
