#include "sweep/probes.h"

#include "base/random.h"
#include "predict/predict.h"

#include <math.h>

enum { MOST_PROBES = 256 };
/* Corners are rare. Many targets get fewer probes, down to one. */
enum { MIXED_PROBES = 1024, MOST_MIXED_CELLS = 32768 };

lw_probes lw_make_probes(const lw_data *data, const lw_fold *fold, lw_pool *pool) {
    const size_t inputs = data->schema.input_count;
    const size_t rows = LW_MIN(fold->train_rows, MOST_PROBES);
    const lw_probes probes = {.rows = rows, .inputs = LW_NEW(pool, double, lw_times(rows, inputs))};
    for (size_t p = 0; probes.inputs && p < rows; p++) {
        const size_t place = p * fold->train_rows / rows;
        const double *one = data->inputs + fold->source[place] * inputs;
        const double *other = data->inputs + fold->source[(place + fold->train_rows / 3) % fold->train_rows] * inputs;
        for (size_t i = 0; i < inputs; i++)
            probes.inputs[p * inputs + i] = data->schema.inputs[i].level_count ? one[i] : one[i] / 2 + other[i] / 2;
    }
    return probes;
}

lw_probes lw_make_mixed_probes(const lw_data *data, const lw_fold *fold, lw_pool *pool) {
    const size_t inputs = data->schema.input_count;
    const size_t rows = LW_MIN(MIXED_PROBES, 1 + MOST_MIXED_CELLS / data->schema.target_count);
    const lw_probes probes = {.rows = rows, .inputs = LW_NEW(pool, double, lw_times(rows, inputs))};
    lw_random random = lw_random_start(0, LW_FOR_SAMPLES);
    for (size_t at = 0; probes.inputs && at < rows * inputs; at++) {
        const size_t row = fold->source[lw_random_bits(&random) % fold->train_rows];
        probes.inputs[at] = data->inputs[row * inputs + at % inputs];
    }
    return probes;
}

lw_status lw_add_probed_spread(const lw_model *model, lw_probes probes, double weight, unsigned threads, double *sums,
                               lw_error *error) {
    LW_SCRATCH(scratch);
    const size_t targets = model->schema.target_count;
    double *means = LW_NEW(&scratch, double, lw_times(probes.rows, targets));
    double *variances = LW_NEW(&scratch, double, lw_times(probes.rows, targets));
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    LW_TRY(lw_predict_parts(model, probes.inputs, probes.rows, threads, means, variances, error));
    for (size_t i = 0; i < probes.rows * targets; i++)
        if (isfinite(variances[i]))
            sums[i % targets] += weight * sqrt(variances[i]);
    return LW_OK;
}
