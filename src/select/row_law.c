#include "select/row_law.h"

#include <math.h>

/* Evenly spread over the residuals. Look at the pool for a failure. */
static lw_noise_sample take_sample(const lw_law_evidence *evidence, const lw_row_law_rules *rules, lw_pool *pool) {
    const lw_schema *schema = &evidence->data->schema;
    const size_t sources = LW_FIRST_FEATURE + lw_coding_width(&evidence->coding);
    const size_t affordable = LW_MAX(rules->most_cells / sources / schema->target_count, rules->least_rows);
    const size_t rows = LW_MIN(evidence->held.count, affordable);
    double *values = LW_NEW(pool, double, lw_times(rows, sources));
    lw_scaled_error *errors = LW_NEW(pool, lw_scaled_error, rows);
    for (size_t i = 0; !pool->failed && i < rows; i++) {
        const lw_residual *held = &evidence->held.values[i * evidence->held.count / rows];
        const double deviation = sqrt(lw_expected_square(evidence->bars, held));
        errors[i] = (lw_scaled_error){
            .value = -held->residual / deviation, .count = held->count, .prediction = held->prediction};
        double *own = values + i * sources;
        own[LW_BY_PREDICTION] = held->prediction;
        own[LW_BY_OWN_VARIANCE] = held->own_variance;
        const double *inputs = evidence->data->inputs + held->row * schema->input_count;
        lw_encode_row(&evidence->coding, inputs, own + LW_FIRST_FEATURE);
    }
    return (lw_noise_sample){.rows = rows, .sources = sources, .values = values, .errors = errors};
}

static double mean_square(const lw_noise_sample *sample) {
    double total = 0;
    double squares = 0;
    for (const lw_scaled_error *seen = sample->errors; seen < sample->errors + sample->rows; seen++) {
        total += seen->count;
        squares += seen->count * seen->value * seen->value;
    }
    return squares / total;
}

lw_status lw_fit_row_law(const lw_law_evidence *evidence, const lw_row_law_rules *rules, lw_pool *pool, lw_law *law,
                         double *factor, lw_error *error) {
    LW_SCRATCH(scratch);
    const lw_noise_sample sample = take_sample(evidence, rules, &scratch);
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    if (!isnormal(mean_square(&sample)))
        return LW_OK;
    LW_TRY(lw_fit_noise_curves(&sample, evidence->must_vary ? 0 : rules->proof, &rules->curves, pool, law, error));

    *factor = mean_square(&sample);
    for (size_t i = 0; i < sample.rows; i++)
        sample.errors[i].value /= sqrt(*factor);
    law->shape = lw_observed_shape(sample.errors, sample.rows, &rules->shape);
    lw_fit_stretches(sample.errors, sample.rows, &rules->stretch, law);
    return LW_OK;
}
