#include "sweep/sizing.h"

#include "sweep/cost.h"
#include "train/bypass.h"

#include <math.h>

static lw_shape shape_of(const lw_default_network *network, unsigned width, const lw_schema *schema,
                         const lw_treatment *treatment) {
    lw_shape shape = {.layers = network->layers + 1, .width = {(uint32_t)lw_treated_features(schema, treatment)}};
    for (unsigned l = 0; l < network->layers; l++) {
        shape.width[l + 1] = l > 0 && (network->traits & LW_TAPERS) ? width / lw_tuned_sizing.taper : width;
        shape.activation[l] = network->activation;
    }
    shape.width[shape.layers] = (uint32_t)lw_treated_targets(schema, treatment);
    return shape;
}

/* prior / rows, with 1 / rows rounded to one digit so that the decay is a short number. */
static double decay_of(double prior, size_t rows) {
    double power = 10;
    while (power <= (double)rows)
        power *= 10;
    return prior * round(power / (double)rows) / power;
}

static size_t batch_size_for(size_t rows) {
    size_t step = LW_COUNT(lw_tuned_sizing.batches) - 1;
    while (rows < lw_tuned_sizing.batches[step].least_rows)
        step--;
    return lw_tuned_sizing.batches[step].size;
}

/* All but the epochs. */
static lw_configuration configure(const lw_default_network *network, unsigned width, const lw_treatment *treatment,
                                  const lw_allowance *allowance) {
    const unsigned takes = lw_method_describe(network->method)->takes;
    lw_configuration configuration = lw_usual_configuration(network->method, false);
    configuration.shape = shape_of(network, width, allowance->schema, treatment);
    configuration.treatment = treatment;
    configuration.steepness = network->steepness;
    configuration.relevance = network->traits & LW_WITH_RELEVANCE;
    configuration.is_mean = network->traits & LW_IS_MEAN;
    configuration.sparse = network->traits & LW_SPARSE;
    configuration.shared_noise = network->method == LW_BR && treatment && treatment->components;
    configuration.bypass = network->traits & LW_WITH_BYPASS;
    if (configuration.bypass)
        configuration.shape = lw_with_bypass(&configuration.shape);
    if (takes & LW_TAKES_TEMPER)
        configuration.temper = network->prior;
    else
        configuration.decay = decay_of(network->prior, allowance->table_rows);
    if (takes & LW_TAKES_RATE) {
        const bool is_wide = lw_feature_count(allowance->schema) >= lw_tuned_sizing.wide_features;
        configuration.learning_rate = network->learning_rate * (is_wide ? lw_tuned_sizing.wide_rate_share : 1);
        configuration.batch_size = batch_size_for(allowance->table_rows);
        configuration.anneal = true;
        configuration.single = true;
        configuration.short_memory = true;
    }
    return configuration;
}

double lw_configuration_cost(const lw_configuration *configuration, size_t rows) {
    const lw_shape shape = configuration->bypass ? lw_without_bypass(&configuration->shape) : configuration->shape;
    const lw_optimiser_settings optimiser = {.method = configuration->method,
                                             .size = lw_weight_count(&shape),
                                             .rows = rows,
                                             .batch_size = configuration->batch_size,
                                             .single = configuration->single,
                                             .groups = configuration->relevance ? shape.width[0] : 0,
                                             .shared_noise = configuration->shared_noise};
    return lw_task_cost(&(lw_task){.shape = shape, .optimiser = optimiser, .epochs = configuration->epochs});
}

/* False if the allowance is far too small. */
static bool set_epochs(const lw_default_network *network, const lw_allowance *allowance,
                       lw_configuration *configuration) {
    double least = (double)network->least_epochs;
    if (configuration->batch_size)
        least = ceil((double)(lw_tuned_sizing.least_steps * configuration->batch_size) / (double)allowance->rows);
    const double cost = allowance->cost * network->shares;
    const double affordable = floor(cost / lw_configuration_cost(configuration, allowance->rows));
    configuration->epochs = (uint64_t)fmax(fmin(affordable, (double)network->most_epochs), least);
    return affordable >= lw_tuned_sizing.least_epoch_share * least;
}

bool lw_size_network(const lw_default_network *network, const lw_treatment *treatment, const lw_allowance *allowance,
                     lw_configuration *configuration) {
    const bool has_matrix = lw_method_describe(network->method)->needs & LW_STEP;
    const unsigned least_width = LW_MAX(lw_tuned_sizing.least_width, has_matrix ? network->width / 2 : 0);
    unsigned width = network->width;
    if (network->learning_rate > 0) {
        const double step = lw_tuned_sizing.width_step;
        width = (unsigned)(step * fmax(round(width * allowance->widening / step), 1));
    }
    for (;; width /= 2) {
        *configuration = configure(network, width, treatment, allowance);
        const bool is_affordable = set_epochs(network, allowance, configuration);
        if (is_affordable || width / 2 < least_width)
            return is_affordable;
    }
}
