/* Error bars that fit each row, from residuals that the model did not see. */
#pragma once

#include "dataset/data.h"
#include "select/calibrate.h"
#include "select/noise_curves.h"
#include "select/stretch.h"

typedef struct {
    lw_curve_rules curves;
    lw_shape_rules shape;
    lw_stretch_rules stretch;
    double proof;                  /* in standard errors: what curves must gain, unless they were asked for */
    size_t most_cells, least_rows; /* over all targets, rows x sources are thinned to the first, or to the second */
} lw_row_law_rules;

/* One target's residuals, with the bars that were calibrated on them and the rows that they come from. */
typedef struct {
    lw_residuals held;
    lw_error_bars bars;
    const lw_data *data;
    lw_coding coding;
    bool must_vary;
} lw_law_evidence;

/* The law goes with the evidence's bars once their variance is multiplied by `factor`. Where the residuals are all 0,
 * both are left as they are. */
lw_status lw_fit_row_law(const lw_law_evidence *evidence, const lw_row_law_rules *rules, lw_pool *pool, lw_law *law,
                         double *factor, lw_error *error);
