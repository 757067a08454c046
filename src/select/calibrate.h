/* Error bars for one target that match residuals which the model did not see. */
#pragma once

#include <stddef.h>

/* Of `count` observations that have this precision: see dataset/weights.h. */
typedef struct {
    double residual, prediction, own_variance;
    double count, precision;
    size_t row; /* in the data */
} lw_residual;

typedef struct {
    lw_residual *values;
    size_t count;
} lw_residuals;

/* A prediction's variance is noise / the row's precision + gain x the model's own variance. */
typedef struct {
    double noise, gain;
} lw_error_bars;

typedef struct {
    size_t least_residuals; /* with fewer held out, the training rows tell more about the noise */
    double coverage;        /* of the intervals that are to be right */
    double quantile_trust;  /* with this many residuals, their own quantile and the normal law's count equally */
    double own_share;       /* of the whole variance: the model's own counts in full, or else makes up this much */
} lw_calibration_rules;

double lw_expected_square(lw_error_bars bars, const lw_residual *residual);
lw_error_bars lw_scaled_bars(lw_error_bars bars, double factor);

/* Weighted; NaN for none. */
double lw_residual_rmse(lw_residuals residuals);

typedef struct {
    double variance, freedom, observations;
} lw_noise_estimate;

/* The noise as the training rows show it, where the fit used up `parameters` degrees of freedom. */
lw_noise_estimate lw_training_noise(lw_residuals training, double parameters);
/* A fit that passes through nearly all its rows says little about their noise. The degrees of freedom that it lacks are
 * filled with errors about as large as the gaps between the target's values. */
lw_noise_estimate lw_with_enough_freedom(lw_noise_estimate noise, double target_deviation);

/* The ratio of noise to gain is the likeliest under a normal law. Their scale moves from the likeliest towards the one
 * whose intervals have the right coverage, the further the more residuals there are. These are overwritten. */
lw_error_bars lw_calibrate(lw_residuals held, const lw_calibration_rules *rules);
/* The share of their variance that is left for a final model, if they come from fits with `row_share` of its rows. */
double lw_share_left(lw_residuals held, double training_noise, double row_share);
/* Far above the noise, as on a simulator's rows, errors fall much faster with the rows. This is the further share. */
double lw_exact_share_left(lw_residuals held, double training_noise, double row_share);
