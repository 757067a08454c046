#include "select/weighting.h"

#include "base/memory.h"

/* Each sweep over the pairs lowers the error, and this many settle a few dozen weights far beyond their noise. */
enum { SWEEPS = 200 };

static double product(const lw_held_out *a, const lw_held_out *b, const double *influence) {
    double sum = 0;
    for (size_t i = 0; i < a->count; i++)
        sum += influence[i] * a->residuals[i] * b->residuals[i];
    return sum;
}

static double squares_of(const lw_held_out *held) {
    return pow(lw_held_out_error(held), 2) * held->total;
}

static double blended_residual(const lw_field *field, const double *weights, size_t i) {
    double residual = 0;
    for (size_t c = 0; c < field->count; c++)
        if (weights[c] > 0)
            residual += weights[c] * field->held[c].residuals[i];
    return residual;
}

typedef struct {
    size_t count;
    double *products; /* count x count */
    bool *competes;
    double *weights;
} problem;

static double entry(const problem *at, size_t row, size_t column) {
    return at->products[row * at->count + column];
}

/* Moves weight between two configurations, to the lowest error that this can give. */
static void trade(const problem *at, size_t from, size_t to) {
    double fall = 0;
    for (size_t c = 0; c < at->count; c++)
        if (at->weights[c] > 0)
            fall += at->weights[c] * (entry(at, from, c) - entry(at, to, c));
    if (!(fall > 0))
        return;
    const double curvature = entry(at, from, from) + entry(at, to, to) - 2 * entry(at, from, to);
    const double moved = curvature > 0 ? fmin(fall / curvature, at->weights[from]) : at->weights[from];
    at->weights[from] -= moved;
    at->weights[to] += moved;
}

/* From all the weight on the best. */
static void minimise(const problem *at) {
    size_t best = at->count;
    for (size_t c = 0; c < at->count; c++) {
        at->weights[c] = 0;
        if (at->competes[c] && (best == at->count || entry(at, c, c) < entry(at, best, best)))
            best = c;
    }
    if (best == at->count)
        return;
    at->weights[best] = 1;
    for (unsigned sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t from = 0; from < at->count; from++)
            for (size_t to = 0; at->weights[from] > 0 && to < at->count; to++)
                if (at->competes[to])
                    trade(at, from, to);
}

/* Takes the lightest configuration out if it is too light, and tells whether it did. */
static bool drop_lightest(const problem *at, double least_weight) {
    size_t lightest = at->count;
    for (size_t c = 0; c < at->count; c++) {
        if (at->weights[c] > 0 && at->weights[c] < least_weight) {
            least_weight = at->weights[c];
            lightest = c;
        }
    }
    if (lightest < at->count)
        at->competes[lightest] = false;
    return lightest < at->count;
}

static void admit(const lw_field *field, const double *influence, bool *competes) {
    double lowest = INFINITY;
    for (size_t c = 0; c < field->count; c++) {
        competes[c] = isfinite(squares_of(&field->held[c]));
        if (competes[c])
            lowest = fmin(lowest, lw_held_out_sizes(&field->held[c], influence));
    }
    for (size_t c = 0; c < field->count; c++)
        competes[c] &= lw_held_out_sizes(&field->held[c], influence) <= field->rules->most_absolute_ratio * lowest;
}

static void solve(const lw_field *field, const double *influence, const problem *at) {
    const size_t count = field->count;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b <= a; b++) {
            at->products[a * count + b] = product(&field->held[a], &field->held[b], influence);
            at->products[b * count + a] = at->products[a * count + b];
        }
        at->products[a * count + a] *= 1 + field->rules->shrinkage / (double)field->held[a].count;
    }
    admit(field, influence, at->competes);
    do
        minimise(at);
    while (drop_lightest(at, field->rules->least_weight));
}

static double least_square(const lw_field *field, size_t i) {
    double least = INFINITY;
    for (size_t c = 0; c < field->count; c++)
        least = fmin(least, pow(field->held[c].residuals[i], 2));
    return least;
}

static double blended_variance(const lw_field *field, const double *weights, const double *influence) {
    double squares = 0, count = 0;
    for (size_t i = 0; i < field->held->count; i++) {
        squares += influence[i] * pow(blended_residual(field, weights, i), 2);
        count += influence[i];
    }
    return squares / count;
}

/* Which configuration does best on a row that they all miss by far is mostly luck. So such a row counts only as if the
 * least of its residuals were at a bound. One that some miss by far counts against those in full. */
static void bound_influence(const lw_field *field, const double *weights, double *influence) {
    const double bound = pow(field->rules->far_residual, 2) * blended_variance(field, weights, influence);
    for (size_t i = 0; i < field->held->count; i++) {
        const double square = least_square(field, i);
        if (square > bound)
            influence[i] *= bound / square;
    }
}

/* On pure noise, each weight takes about one variance off the sum of squares. Only the rest of the gain is trusted. */
static void shrink_to_mean(const lw_field *field, size_t mean, const double *influence, double *weights) {
    const double variance = blended_variance(field, weights, influence);
    double gain = 0, luck = 0;
    for (size_t i = 0; i < field->held->count; i++)
        gain += influence[i] * (pow(field->held[mean].residuals[i], 2) - variance);
    for (size_t c = 0; c < field->count; c++)
        luck += c != mean && weights[c] > 0 ? variance : 0;
    const double moved = gain > luck ? luck / gain : 1;
    if (moved < field->rules->least_weight)
        return;
    for (size_t c = 0; c < field->count; c++) {
        const double left = (1 - moved) * weights[c];
        const double given = left < field->rules->least_weight ? weights[c] : moved * weights[c];
        weights[c] -= given;
        weights[mean] += given;
    }
}

lw_status lw_weigh(const lw_field *field, lw_residual_run left_out, double *weights, lw_error *error) {
    LW_SCRATCH(scratch);
    const size_t count = field->count;
    const problem at = {.count = count,
                        .products = LW_NEW(&scratch, double, lw_times(count, count)),
                        .competes = LW_NEW(&scratch, bool, count),
                        .weights = weights};
    double *influence = LW_NEW(&scratch, double, field->held->count);
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    for (size_t i = 0; i < field->held->count; i++)
        influence[i] = i < left_out.first || i >= left_out.first + left_out.count;
    solve(field, influence, &at);
    bound_influence(field, weights, influence);
    solve(field, influence, &at);
    for (size_t c = 0; c < count; c++)
        if (field->held[c].is_mean && isfinite(squares_of(&field->held[c])))
            shrink_to_mean(field, c, influence, weights);
    return LW_OK;
}

static double weighted_squares(const lw_field *field, const double *weights) {
    double squares = 0;
    for (size_t i = 0; i < field->held->count; i++)
        squares += pow(blended_residual(field, weights, i), 2);
    return squares;
}

/* The mean of M starts keeps 1/M of the scatter between them. */
static double gain_of_start(const lw_field *field, size_t configuration, double weight, size_t starts) {
    const lw_held_out *held = &field->held[configuration];
    const double scatter = fmax(held->scatter, field->rules->least_scatter * squares_of(held));
    return weight * weight * scatter / (double)(starts * (starts + 1));
}

/* The heaviest configuration without a start, or `count` for none. */
static size_t first_start(const lw_field *field, const double *weights, const size_t *starts) {
    size_t best = field->count;
    for (size_t c = 0; c < field->count; c++)
        if (weights[c] > 0 && !starts[c] && (best == field->count || weights[c] > weights[best]))
            best = c;
    return best;
}

/* The configuration that deserves another start, or `count` for none. `limits` holds the cost that is left. */
static size_t further_start(const lw_field *field, const double *weights, const size_t *starts,
                            const lw_start_limits *limits, double least_gain) {
    size_t best = field->count;
    double best_worth = -1;
    for (size_t c = 0; c < field->count; c++) {
        const lw_held_out *held = &field->held[c];
        if (!starts[c] || starts[c] >= limits->each || held->start_cost > limits->cost)
            continue;
        const double gain = gain_of_start(field, c, weights[c], starts[c]);
        const double worth = isinf(limits->cost) ? gain : gain / held->start_cost;
        if (worth > best_worth && (gain > least_gain || limits->is_exact)) {
            best = c;
            best_worth = worth;
        }
    }
    return best;
}

void lw_share_starts(const lw_field *field, const double *weights, lw_start_limits limits, size_t *starts) {
    const double least_gain = field->rules->least_gain * weighted_squares(field, weights);
    for (size_t c = 0; c < field->count; c++)
        starts[c] = 0;
    for (size_t given = 0; given < limits.total; given++) {
        size_t next = first_start(field, weights, starts);
        if (next == field->count)
            next = further_start(field, weights, starts, &limits, least_gain);
        if (next == field->count)
            return;
        starts[next]++;
        limits.cost -= field->held[next].start_cost;
    }
}
