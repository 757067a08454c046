/* How much each configuration counts in a model, and how many networks it gets.
 *
 * With G the products of the configurations' held-out residuals, the weights minimise w'Gw among those that are not
 * negative and sum to 1. The scatter between a fold's few starts stays in G: in trials, to credit what more starts
 * would average away rewarded the configurations whose networks blow up on a few rows.
 *
 * Among many configurations, some fit pure noise by luck. So the blend is then drawn towards the mean, as in James and
 * Stein's rule. */
#pragma once

#include "base/error.h"
#include "select/held_out.h"

typedef struct {
    /* Over the number of residuals, the share that is added to G's diagonal. It draws the weights towards the inverses
     * of the squared errors, and so those of equally good configurations towards each other. */
    double shrinkage;
    double most_absolute_ratio; /* to the lowest absolute error: one that is further behind does not compete */
    double far_residual;        /* in root mean squares of the blend's */
    double least_weight;        /* a smaller one is not worth its networks */
    double least_gain;          /* nor is a start that takes a smaller share off the model's squared error */
    double least_scatter;       /* of a configuration's squared error, since a fold's few starts may agree by chance */
} lw_weighting_rules;

/* Configurations that were scored on the same rows. */
typedef struct {
    const lw_held_out *held;
    size_t count;
    const lw_weighting_rules *rules;
} lw_field;

/* A run of each configuration's residuals. */
typedef struct {
    size_t first, count;
} lw_residual_run;

/* Fills `weights` (count) without a look at the residuals that are `left_out`. A configuration with a residual that is
 * not finite gets 0, so they may all be 0. */
lw_status lw_weigh(const lw_field *field, lw_residual_run left_out, double *weights, lw_error *error);

typedef struct {
    size_t total, each; /* the most starts in all, and of one configuration */
    double cost;        /* the most that they may cost; or infinity */
    bool is_exact;      /* go on to `total` however little it gains */
} lw_start_limits;

/* Fills `starts` (count). Each configuration with a weight gets one, the heaviest first, whatever that costs. Each
 * further start goes where it takes most off the model's error, for its cost if that is limited. */
void lw_share_starts(const lw_field *field, const double *weights, lw_start_limits limits, size_t *starts);
