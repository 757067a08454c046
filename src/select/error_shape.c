#include "select/error_shape.h"

#include "predict/predict.h"
#include "select/order.h"

#include <math.h>

/* The probability beyond the point that lies this many steps from the middle. */
static double tail_at(int steps) {
    return erfc(steps * LW_SCORE_STEP * M_SQRT1_2) / 2;
}

lw_error_shape lw_student_shape(double freedom) {
    lw_error_shape shape = {0};
    for (int steps = 1; steps <= LW_SHAPE_MIDDLE; steps++) {
        const double width = lw_student_width(1 - 2 * tail_at(steps), freedom);
        shape.points[LW_SHAPE_MIDDLE + steps] = width;
        shape.points[LW_SHAPE_MIDDLE - steps] = -width;
    }
    return shape;
}

double lw_typical_count(const lw_scaled_error *errors, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += errors[i].count / (double)count;
    return mean;
}

typedef struct {
    const lw_scaled_error *errors; /* sorted */
    size_t count;
    double typical_count;
} sample;

/* The value that a new error stays under with this probability: of n errors, the i-th has i / (n + 1) below it. */
static double quantile(const sample *seen, double probability) {
    const lw_scaled_error *errors = seen->errors;
    const double wanted = probability * (double)(seen->count + 1) * seen->typical_count;
    double below = (seen->typical_count + errors[0].count) / 2;
    if (wanted <= below)
        return errors[0].value;
    for (size_t i = 1; i < seen->count; i++) {
        const double gap = (errors[i - 1].count + errors[i].count) / 2;
        if (wanted <= below + gap)
            return errors[i - 1].value + (errors[i].value - errors[i - 1].value) * (wanted - below) / gap;
        below += gap;
    }
    return errors[seen->count - 1].value;
}

/* How far the errors beyond `edge` pass it on average, with one more that passes it by `expected`. */
static double mean_excess(const sample *seen, int sign, double edge, double expected) {
    double total = seen->typical_count;
    double sum = total * expected;
    for (const lw_scaled_error *error = seen->errors; error < seen->errors + seen->count; error++) {
        const double excess = sign * (error->value - edge);
        if (excess > 0) {
            total += error->count;
            sum += error->count * excess;
        }
    }
    return sum / total;
}

static void extend_tail(const sample *seen, int sign, int known_steps, lw_error_shape *shape) {
    const double edge = shape->points[LW_SHAPE_MIDDLE + sign * known_steps];
    const double normal_excess = 1 / (known_steps * LW_SCORE_STEP);
    const double excess = mean_excess(seen, sign, edge, normal_excess);
    for (int steps = known_steps + 1; steps <= LW_SHAPE_MIDDLE; steps++)
        shape->points[LW_SHAPE_MIDDLE + sign * steps] =
            edge + sign * excess * log(tail_at(known_steps) / tail_at(steps));
}

static int lowest_error_first(const void *left, const void *right) {
    const lw_scaled_error *a = left;
    const lw_scaled_error *b = right;
    const int by_value = lw_lowest_first(&a->value, &b->value);
    return by_value ? by_value : lw_lowest_first(&a->count, &b->count);
}

lw_error_shape lw_observed_shape(lw_scaled_error *errors, size_t count, const lw_shape_rules *rules) {
    qsort(errors, count, sizeof *errors, lowest_error_first);
    const sample seen = {.errors = errors, .count = count, .typical_count = lw_typical_count(errors, count)};

    int known_steps = LW_STEPS_TO_95;
    while (known_steps < LW_SHAPE_MIDDLE && tail_at(known_steps + 1) * (double)count >= rules->least_in_tail)
        known_steps++;
    const double trust = (double)count / ((double)count + rules->quantile_trust);
    lw_error_shape shape = lw_student_shape((double)count);
    for (int steps = -known_steps; steps <= known_steps; steps++) {
        double *point = &shape.points[LW_SHAPE_MIDDLE + steps];
        *point += trust * (quantile(&seen, 1 - tail_at(steps)) - *point);
    }
    extend_tail(&seen, -1, known_steps, &shape);
    extend_tail(&seen, 1, known_steps, &shape);
    return shape;
}
