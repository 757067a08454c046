/* Where a new observation of one target lies about its prediction. With Z the law's `shape` at a normal score,
 *
 *     observation = prediction + deviation x Z x the stretch on Z's side of 0
 *     deviation = exp(the sum of the `curves`) x sqrt(noise + gain x the model's own variance)
 *
 * and both the prediction and the observation stay within the target's bounds. */
#pragma once

#include <stddef.h>

/* What a curve is a function of. Feature f is the source LW_FIRST_FEATURE + f. */
enum { LW_BY_PREDICTION, LW_BY_OWN_VARIANCE, LW_FIRST_FEATURE };
enum { LW_MOST_KNOTS = 13 };

/* Straight between its knots, and level beyond them. */
typedef struct {
    size_t source;
    size_t count;                /* at least 2, but for a stretch */
    double knots[LW_MOST_KNOTS]; /* rising */
    double values[LW_MOST_KNOTS];
} lw_curve;

/* A shape is known at evenly spaced normal scores. The 95% interval ends LW_STEPS_TO_95 steps from the middle. */
enum { LW_STEPS_TO_95 = 4, LW_SHAPE_MIDDLE = 2 * LW_STEPS_TO_95, LW_SHAPE_POINTS = 2 * LW_SHAPE_MIDDLE + 1 };
#define LW_SCORE_STEP (1.959963984540054 / LW_STEPS_TO_95)

/* Straight between its points, and beyond them. */
typedef struct {
    double points[LW_SHAPE_POINTS]; /* rising */
} lw_error_shape;

typedef struct {
    lw_error_shape shape;
    size_t curve_count;
    lw_curve *curves;
    lw_curve below, above; /* each side's stretch is exp(its curve of the prediction); 1 where that has no knots */
} lw_law;

typedef struct {
    double low, high; /* infinite where there is none */
} lw_bounds;

/* How many knots along the curve this value of its source lies: from 0 to count - 1. */
double lw_curve_position(const lw_curve *curve, double value);
double lw_curve_at(const lw_curve *curve, double position);
/* exp(the sum of the curves) */
double lw_law_factor(const lw_law *law, double prediction, double own_variance, const double *features);
/* On the side of 0 where z lies. */
double lw_law_stretch(const lw_law *law, double prediction, double z);

/* Z at this normal score. */
double lw_shape_at(const lw_error_shape *shape, double score);
/* The logarithm of Z's density. */
double lw_shape_log_density(const lw_error_shape *shape, double z);
