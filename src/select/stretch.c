/* Quantile regression of one end of the 95% interval on the prediction, with a normal prior. A knot's value settles
 * where the misses near it, beyond those that are due, balance the prior's pull towards no stretch. */
#include "select/stretch.h"

#include "base/memory.h"
#include "select/order.h"

#include <math.h>

enum { ROUNDS = 40 };
static const double due_share = 0.025;
/* Misses fall as this power of the reach: 3 under Laplace's law, and 4.6 under the normal one. */
static const double steepness = 3.5;

typedef struct {
    const lw_scaled_error *errors;
    size_t count;
    double typical_count;
    double end; /* of the 95% interval, before the stretch */
} side;

/* Over the rows near one knot, each by its nearness. */
typedef struct {
    double rows, excess_misses, variance;
} tally;

static int lowest_prediction_first(const void *left, const void *right) {
    const lw_scaled_error *a = left;
    const lw_scaled_error *b = right;
    return lw_lowest_first(&a->prediction, &b->prediction);
}

/* At the middles of equal runs of the errors. */
static lw_curve flat_curve(const lw_scaled_error *errors, size_t count, size_t runs) {
    lw_curve curve = {.source = LW_BY_PREDICTION};
    for (size_t run = 0; run < runs; run++) {
        const double knot = errors[(2 * run + 1) * count / (2 * runs)].prediction;
        if (!curve.count || knot > curve.knots[curve.count - 1])
            curve.knots[curve.count++] = knot;
    }
    return curve;
}

static void add_row(tally *at, double weight, bool is_missed) {
    at->rows += weight;
    at->excess_misses += weight * (is_missed - due_share);
    at->variance += weight * weight * due_share * (1 - due_share);
}

static void count_misses(const side *seen, const lw_curve *curve, tally tallies[LW_MOST_KNOTS]) {
    for (size_t k = 0; k < LW_MOST_KNOTS; k++)
        tallies[k] = (tally){0};
    for (const lw_scaled_error *error = seen->errors; error < seen->errors + seen->count; error++) {
        const double position = lw_curve_position(curve, error->prediction);
        const size_t knot = LW_MIN((size_t)position, curve->count - 2);
        const double along = position - (double)knot;
        const double weight = error->count / seen->typical_count;
        const bool is_missed = error->value / seen->end > exp(lw_curve_at(curve, position));
        add_row(&tallies[knot], weight * (1 - along), is_missed);
        add_row(&tallies[knot + 1], weight * along, is_missed);
    }
}

/* By Pearson's statistic. */
static bool misses_unevenly(const side *seen, const lw_curve *flat, double proof) {
    tally tallies[LW_MOST_KNOTS];
    count_misses(seen, flat, tallies);
    double statistic = 0;
    for (size_t k = 0; k < flat->count; k++)
        statistic += pow(tallies[k].excess_misses, 2) / tallies[k].variance;
    const double freedom = (double)flat->count - 1;
    return statistic > freedom + proof * sqrt(2 * freedom);
}

/* Newton's step, which shortens with the rounds since misses come whole. */
static double step_towards_balance(tally near, double pull, double value, int round) {
    const double misses = due_share * near.rows + fmax(near.excess_misses, 0);
    return (near.excess_misses - pull * value) / (steepness * misses + pull) / sqrt(1 + round);
}

static void even_out(const side *seen, double spread, lw_curve *curve) {
    const double pull = 1 / (steepness * spread * spread);
    for (int round = 0; round < ROUNDS; round++) {
        tally tallies[LW_MOST_KNOTS];
        count_misses(seen, curve, tallies);
        for (size_t k = 0; k < curve->count; k++)
            curve->values[k] += step_towards_balance(tallies[k], pull, curve->values[k], round);
    }
}

/* Rows that sit on a bound cannot miss, however narrow their intervals. The side as a whole still gets its due. */
static void set_level(const side *seen, lw_curve *curve) {
    for (int round = 0; round < ROUNDS; round++) {
        tally tallies[LW_MOST_KNOTS], all = {0};
        count_misses(seen, curve, tallies);
        for (size_t k = 0; k < curve->count; k++) {
            all.rows += tallies[k].rows;
            all.excess_misses += tallies[k].excess_misses;
        }
        for (size_t k = 0; k < curve->count; k++)
            curve->values[k] += step_towards_balance(all, 0, 0, round);
    }
}

void lw_fit_stretches(lw_scaled_error *errors, size_t count, const lw_stretch_rules *rules, lw_law *law) {
    qsort(errors, count, sizeof *errors, lowest_prediction_first);
    const lw_curve flat = flat_curve(errors, count, LW_MIN(count / rules->rows_each_knot, LW_MOST_KNOTS));
    side seen = {.errors = errors, .count = count, .typical_count = lw_typical_count(errors, count)};
    for (int sign = -1; sign <= 1 && flat.count > 1; sign += 2) {
        seen.end = law->shape.points[LW_SHAPE_MIDDLE + sign * LW_STEPS_TO_95];
        if (sign * seen.end <= 0 || !misses_unevenly(&seen, &flat, rules->proof))
            continue;
        lw_curve *stretch = sign < 0 ? &law->below : &law->above;
        *stretch = flat;
        even_out(&seen, rules->spread, stretch);
        set_level(&seen, stretch);
    }
}
