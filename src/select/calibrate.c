#include "select/calibrate.h"

#include "predict/predict.h"

#include <math.h>
#include <stdlib.h>

/* The shares of the variance that are tried for the model's own. They lie closest at both ends. */
enum { SHARE_STEPS = 20 };
/* A fit through every row still gets a finite noise. */
static const double least_freedom = 0.5;
/* With 1, Student's 95% interval would be three times as wide; with 3, those from four rows would hold only 86%. */
static const double enough_freedom = 2;
/* The gap between neighbouring values, times their number. With it, intervals from four rows hold 91% or more. */
static const double gap_in_deviations = M_SQRT2;
/* Where nearly all residuals are 0, their quantile must not close the intervals. */
static const double least_quantile_ratio = 0.1;

/* The exactness from which errors fall faster; and the most by which they do.
 * Both are cautious: most simulations' intervals stay too wide, so that few are too narrow. */
static const double least_exactness = 1.5, most_further_power = 4;
/* The mean of ln z^2 for a standard normal z. */
static const double normal_log_square = -1.27;
/* With fewer rows, `br` can take noise for signal, and so the power fades. */
static const double trusted_rows = 60;

typedef struct {
    double total, own_variance; /* by count */
    double weight, squares;     /* by count x precision */
} sums;

static sums add_up(lw_residuals residuals) {
    sums sum = {0};
    for (const lw_residual *r = residuals.values; r < residuals.values + residuals.count; r++) {
        const double weight = r->count * r->precision;
        sum.total += r->count;
        sum.own_variance += r->count * r->own_variance;
        sum.weight += weight;
        sum.squares += weight * r->residual * r->residual;
    }
    return sum;
}

double lw_expected_square(lw_error_bars bars, const lw_residual *residual) {
    return bars.noise / residual->precision + bars.gain * residual->own_variance;
}

lw_error_bars lw_scaled_bars(lw_error_bars bars, double factor) {
    return (lw_error_bars){.noise = bars.noise * factor, .gain = bars.gain * factor};
}

double lw_residual_rmse(lw_residuals residuals) {
    const sums sum = add_up(residuals);
    return sqrt(sum.squares / sum.weight);
}

lw_noise_estimate lw_training_noise(lw_residuals training, double parameters) {
    const sums sum = add_up(training);
    const double freedom = fmax(sum.total - parameters, least_freedom);
    return (lw_noise_estimate){.variance = sum.squares / freedom, .freedom = freedom, .observations = sum.total};
}

lw_noise_estimate lw_with_enough_freedom(lw_noise_estimate noise, double target_deviation) {
    if (noise.freedom >= enough_freedom)
        return noise;
    const double gap = gap_in_deviations * target_deviation / noise.observations;
    const double seen = noise.freedom / enough_freedom;
    noise.variance = seen * noise.variance + (1 - seen) * gap * gap;
    noise.freedom = enough_freedom;
    return noise;
}

/* variance = scale x ((1 - share) / precision + share x own variance / its mean) */
typedef struct {
    double share, scale;
    double deviance; /* -2 ln likelihood, but for a constant */
} variance_law;

static variance_law fit_scale(lw_residuals held, double total, double mean_own, double share) {
    double squares = 0, logarithms = 0;
    for (const lw_residual *r = held.values; r < held.values + held.count; r++) {
        const double shape = (1 - share) / r->precision + share * r->own_variance / mean_own;
        squares += r->count * r->residual * r->residual / shape;
        logarithms += r->count * log(shape);
    }
    const double scale = squares / total;
    return (variance_law){.share = share, .scale = scale, .deviance = total * log(scale) + logarithms};
}

static variance_law likeliest_law(lw_residuals held, double total, double mean_own, double least_share) {
    variance_law best = {.deviance = INFINITY};
    for (int step = 0; step < SHARE_STEPS; step++) {
        const double share = least_share + (1 - least_share) * pow(sin(M_PI / 2 * step / SHARE_STEPS), 2);
        const variance_law tried = fit_scale(held, total, mean_own, share);
        if (tried.deviance < best.deviance)
            best = tried;
    }
    return best;
}

static int smallest_first(const void *left, const void *right) {
    const lw_residual *a = left, *b = right;
    return (a->residual > b->residual) - (a->residual < b->residual);
}

/* The size, in deviations, that this share of new residuals should stay under. It sorts the residuals by that size. */
static double covering_size(lw_residuals held, lw_error_bars bars, double total, double coverage) {
    for (lw_residual *r = held.values; r < held.values + held.count; r++)
        r->residual = fabs(r->residual) / sqrt(lw_expected_square(bars, r));
    qsort(held.values, held.count, sizeof *held.values, smallest_first);
    const double wanted = coverage * total * (1 + 1.0 / (double)held.count); /* the new one counts too */
    size_t at = 0;
    double covered = held.values[0].count;
    while (at + 1 < held.count && covered < wanted)
        covered += held.values[++at].count;
    return held.values[at].residual;
}

static lw_error_bars likeliest_bars(lw_residuals held, sums sum, double own_share) {
    /* Own variances of 0 say nothing about the gain, so elsewhere the model's variance counts as it is. */
    if (sum.own_variance == 0)
        return (lw_error_bars){.noise = sum.squares / sum.total, .gain = 1};
    const double mean_own = sum.own_variance / sum.total;
    const variance_law law = likeliest_law(held, sum.total, mean_own, fmin(sum.own_variance / sum.squares, own_share));
    return (lw_error_bars){.noise = law.scale * (1 - law.share), .gain = law.scale * law.share / mean_own};
}

lw_error_bars lw_calibrate(lw_residuals held, const lw_calibration_rules *rules) {
    const sums sum = add_up(held);
    if (sum.squares == 0)
        return (lw_error_bars){0};
    const lw_error_bars likeliest = likeliest_bars(held, sum, rules->own_share);
    const double size = covering_size(held, likeliest, sum.total, rules->coverage);
    const double ratio = fmax(size / lw_interval_width(rules->coverage), least_quantile_ratio);
    const double count = (double)held.count;
    return lw_scaled_bars(likeliest, pow(ratio, 2 * count / (count + rules->quantile_trust)));
}

/* The part of the squared error that is not noise falls as 1 / rows. */
double lw_share_left(lw_residuals held, double training_noise, double row_share) {
    const sums sum = add_up(held);
    const double reducible = fmax(1 - training_noise * sum.total / sum.squares, 0);
    return 1 - (1 - row_share) * reducible;
}

/* The logarithm of the ratio of the held-out errors' typical square to the noise. The mean square would mislead where
 * a few rows are far noisier than the rest. */
static double exactness(lw_residuals held, double training_noise) {
    double logarithms = 0, total = 0;
    for (const lw_residual *r = held.values; r < held.values + held.count; r++) {
        logarithms += r->count * log(r->precision * r->residual * r->residual / training_noise);
        total += r->count;
    }
    return logarithms / total - normal_log_square;
}

/* On simulations, each factor of e in that ratio added about 1 to the power. */
double lw_exact_share_left(lw_residuals held, double training_noise, double row_share) {
    const double power = exactness(held, training_noise) - least_exactness;
    const double trust = fmin(pow((double)held.count / trusted_rows, 2), 1);
    return pow(row_share, trust * fmin(fmax(power, 0), most_further_power));
}
