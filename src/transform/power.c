/* Evens out a skewed or heavy-tailed column of any sign, by John and Draper's modulus transformation (1980):
 *
 *     z = sign(u) ((1 + |u|)^power - 1) / power,    u = (x - origin) / unit
 *
 * With the origin at one end it draws in the other end's tail, and with the origin at the median, both. The origin,
 * unit and power are those under which the column is likeliest to be normal. A power of 1 leaves it as it is. */
#include "transform/sorted.h"

#include <float.h>
#include <math.h>

enum { ORIGIN, UNIT, POWER, LEAST, MOST, SPREAD, CONSTANTS };

enum {
    QUANTILES = 200, /* stand for the column, and leave out a few wild cells */
    POWERS = 20      /* evenly spaced up to 1; the lowest is nearly a logarithm */
};
/* The curve is nearly straight over one of these shares of the values: those nearest to the origin but not at it. */
static const double straight_shares[] = {0.02, 0.1, 0.5};

static double value(double x, const double *constants) {
    const double u = (x - constants[ORIGIN]) / constants[UNIT];
    return copysign((pow(1 + fabs(u), constants[POWER]) - 1) / constants[POWER], u);
}

static double undo(double z, double power) {
    return copysign(pow(1 + power * fabs(z), 1 / power) - 1, z);
}

static double inverse_value(double x, const double *constants) {
    const double above = undo(x + constants[SPREAD], constants[POWER]);
    const double below = undo(x - constants[SPREAD], constants[POWER]);
    const double mean = constants[ORIGIN] + constants[UNIT] * (above + below) / 2;
    return lw_smaller(lw_larger(mean, constants[LEAST]), constants[MOST]);
}

/* 0 where every value is at the origin. `values` are in order. */
static double unit_about(const double *values, double origin, double straight_share) {
    int above = 0;
    while (above < QUANTILES && values[above] <= origin)
        above++;
    int below = above - 1;
    while (below >= 0 && values[below] == origin)
        below--;
    const int others = QUANTILES - above + below + 1;
    double unit = 0;
    for (int taken = 0; taken < straight_share * others; taken++) {
        const double up = above < QUANTILES ? values[above] - origin : INFINITY;
        const double down = below >= 0 ? origin - values[below] : INFINITY;
        unit = fmin(up, down);
        above += up <= down;
        below -= up > down;
    }
    return unit;
}

/* The values about one origin and in one unit. Each power's (1 + |u|)^power is the last one's times a factor. */
typedef struct {
    double signs[QUANTILES], factors[QUANTILES], raised[QUANTILES];
    double unit, mean_log; /* of 1 + |u| */
    int step;              /* the power is this over POWERS */
} ladder;

static void start_ladder(const double *values, double origin, double unit, ladder *at) {
    *at = (ladder){.unit = unit};
    for (int i = 0; i < QUANTILES; i++) {
        const double logarithm = log1p(fabs(values[i] - origin) / unit);
        at->signs[i] = copysign(1, values[i] - origin);
        at->factors[i] = exp(logarithm / POWERS);
        at->raised[i] = 1;
        at->mean_log += logarithm / QUANTILES;
    }
}

static void climb(ladder *at) {
    at->step++;
    for (int i = 0; i < QUANTILES; i++)
        at->raised[i] *= at->factors[i];
}

/* The mean over the values, but for a constant. */
static double log_likelihood(const ladder *at) {
    const double power = (double)at->step / POWERS;
    double mean = 0, squares = 0;
    for (int i = 0; i < QUANTILES; i++)
        mean += at->signs[i] * (at->raised[i] - 1) / QUANTILES;
    for (int i = 0; i < QUANTILES; i++)
        squares += pow(at->signs[i] * (at->raised[i] - 1) - mean, 2);
    return (power - 1) * at->mean_log - log(at->unit) - log(squares) / 2 + log(power);
}

static void fit_column(lw_sorted column, double *constants) {
    double values[QUANTILES];
    for (int i = 0; i < QUANTILES; i++)
        values[i] = lw_sorted_quantile(column, (i + 0.5) / QUANTILES);
    const double low = column.rungs[0].value, high = column.rungs[column.count - 1].value, range = high - low;
    constants[ORIGIN] = low;
    constants[UNIT] = range > 0 ? range : 1;
    constants[POWER] = 1;
    constants[LEAST] = fmax(low - range, -DBL_MAX);
    constants[MOST] = fmin(high + range, DBL_MAX);

    const double origins[] = {values[0], values[QUANTILES / 2], values[QUANTILES - 1]};
    ladder trial;
    start_ladder(values, low, constants[UNIT], &trial);
    while (trial.step < POWERS)
        climb(&trial);
    double best = log_likelihood(&trial);
    for (size_t pair = 0; pair < LW_COUNT(origins) * LW_COUNT(straight_shares); pair++) {
        const double origin = origins[pair % LW_COUNT(origins)], share = straight_shares[pair / LW_COUNT(origins)];
        const double unit = unit_about(values, origin, share);
        if (!(unit > 0) || !isfinite(range / unit))
            continue;
        start_ladder(values, origin, unit, &trial);
        for (climb(&trial); trial.step < POWERS; climb(&trial)) {
            const double likelihood = log_likelihood(&trial);
            if (!(likelihood > best))
                continue;
            best = likelihood;
            constants[ORIGIN] = origin;
            constants[UNIT] = unit;
            constants[POWER] = (double)trial.step / POWERS;
        }
    }
}

static lw_status fit(const lw_step_request *request, const lw_training_rows *rows, const lw_profile *profile,
                     lw_pool *pool, lw_links *links, lw_error *error) {
    (void)profile;
    LW_SCRATCH(scratch);
    const lw_sorted *columns = lw_sort_columns(request, rows, &scratch);
    *links = lw_links_in_place(request, pool);
    if (!columns || pool->failed)
        return LW_NO_MEMORY(error);
    for (size_t k = 0; k < links->count; k++)
        fit_column(columns[k], links->constants + k * CONSTANTS);
    return LW_OK;
}

/* At a tie, max takes the slope of its first operand: so at the origin only one side has a slope. */
#define UNDO(z) "((1 + power * max(" z ", 0))^(1 / power) - (1 + power * max(0, -(" z ")))^(1 / power))"

const lw_step_kind lw_power = {
    .name = "power",
    .words = "a power that evens out",
    .constants = {"origin", "unit", "power", "least", "most", LW_SPREAD},
    .formula = "((1 + max((x - origin) / unit, 0))^power - (1 + max(0, (origin - x) / unit))^power) / power",
    .inverse = "min(max(origin + unit * (" UNDO("x + spread") " + " UNDO("x - spread") ") / 2, least), most)",
    .value = value,
    .inverse_value = inverse_value,
    .fit = fit,
};
