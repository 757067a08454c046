#include "model/law.h"

#include <math.h>

/* The first of the two neighbours that the value lies between, or is nearest to. */
static size_t piece_of(const double *rising, size_t count, double value) {
    size_t piece = 0;
    while (piece + 2 < count && value >= rising[piece + 1])
        piece++;
    return piece;
}

/* The two undo each other. Both go straight on beyond the ends. */
static double position_among(const double *rising, size_t count, double value) {
    const size_t piece = piece_of(rising, count, value);
    return (double)piece + (value - rising[piece]) / (rising[piece + 1] - rising[piece]);
}

static double value_at(const double *values, size_t count, double position) {
    const size_t piece = (size_t)fmin(fmax(position, 0), (double)(count - 2));
    return values[piece] + (position - (double)piece) * (values[piece + 1] - values[piece]);
}

double lw_curve_position(const lw_curve *curve, double value) {
    return fmin(fmax(position_among(curve->knots, curve->count, value), 0), (double)(curve->count - 1));
}

double lw_curve_at(const lw_curve *curve, double position) {
    return value_at(curve->values, curve->count, position);
}

double lw_law_factor(const lw_law *law, double prediction, double own_variance, const double *features) {
    const double leading[LW_FIRST_FEATURE] = {[LW_BY_PREDICTION] = prediction, [LW_BY_OWN_VARIANCE] = own_variance};
    double sum = 0;
    for (size_t c = 0; c < law->curve_count; c++) {
        const lw_curve *curve = &law->curves[c];
        const size_t source = curve->source;
        const double value = source < LW_FIRST_FEATURE ? leading[source] : features[source - LW_FIRST_FEATURE];
        sum += lw_curve_at(curve, lw_curve_position(curve, value));
    }
    return exp(sum);
}

double lw_law_stretch(const lw_law *law, double prediction, double z) {
    const lw_curve *curve = z < 0 ? &law->below : &law->above;
    return curve->count ? exp(lw_curve_at(curve, lw_curve_position(curve, prediction))) : 1;
}

double lw_shape_at(const lw_error_shape *shape, double score) {
    return value_at(shape->points, LW_SHAPE_POINTS, LW_SHAPE_MIDDLE + score / LW_SCORE_STEP);
}

double lw_shape_log_density(const lw_error_shape *shape, double z) {
    const double *start = shape->points + piece_of(shape->points, LW_SHAPE_POINTS, z);
    const double slope = (start[1] - start[0]) / LW_SCORE_STEP;
    const double score = (position_among(shape->points, LW_SHAPE_POINTS, z) - LW_SHAPE_MIDDLE) * LW_SCORE_STEP;
    return -log(slope) - (log(2 * M_PI) + score * score) / 2;
}
