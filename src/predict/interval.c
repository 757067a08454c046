/* A model's intervals. Quantiles of the normal and of Student's t are found by bisection. */
#include "predict/predict.h"

#include <math.h>

enum { BISECTIONS = 64, MOST_EXACT_FREEDOM = 1000 };

double lw_interval_width(double probability) {
    double low = 0;
    double high = 10; /* the normal's tails beyond it are under a double's rounding */
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        if (erfc(middle * M_SQRT1_2) > 1 - probability)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* P(|t| < sqrt(freedom) tan(angle)): a finite series, in which two more degrees of freedom add one term. */
static double student_probability(double angle, unsigned freedom) {
    const double sine = sin(angle);
    const double cosine = cos(angle);
    const bool odd = freedom % 2;
    double sum = odd ? M_2_PI * angle : sine;
    double term = sine * cosine * (odd ? M_2_PI : cosine / 2);
    for (unsigned reached = odd ? 1 : 2; reached < freedom; reached += 2) {
        sum += term;
        term *= cosine * cosine * (reached + 1) / (reached + 2);
    }
    return sum;
}

static double student_width(double probability, unsigned freedom) {
    double low = 0;
    double high = M_PI_2;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        if (student_probability(middle, freedom) < probability)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(high);
}

/* Fisher's expansion in 1 / freedom, about the normal's width z. */
static double expanded_width(double z, double freedom) {
    return z + z * ((z * z + 1) / 4 + ((5 * z * z + 16) * z * z + 3) / (96 * freedom)) / freedom;
}

double lw_student_width(double probability, double freedom) {
    if (freedom > MOST_EXACT_FREEDOM)
        return expanded_width(lw_interval_width(probability), freedom);
    return student_width(probability, (unsigned)fmax(freedom + 1e-9, 1)); /* it can be a fraction */
}

lw_reach lw_model_reach(const lw_model *model, size_t target, double probability) {
    const double freedom = model->regression.freedom;
    const double width = freedom > 0 ? lw_student_width(probability, freedom) : lw_interval_width(probability);
    if (!model->laws)
        return (lw_reach){.below = -width, .above = width};
    const lw_error_shape *shape = &model->laws[target].shape;
    return (lw_reach){.below = lw_shape_at(shape, -width), .above = lw_shape_at(shape, width)};
}

double lw_interval_end(const lw_model *model, size_t target, double mean, double deviation, double reach) {
    const double stretch = model->laws ? lw_law_stretch(&model->laws[target], mean, reach) : 1;
    return lw_within_bounds(model, target, mean + stretch * reach * deviation);
}

double lw_model_log_density(const lw_model *model, size_t target, double mean, double z) {
    if (!model->laws)
        return -(log(2 * M_PI) + z * z) / 2;
    const lw_law *law = &model->laws[target];
    const double stretch = lw_law_stretch(law, mean, z);
    return lw_shape_log_density(&law->shape, z / stretch) - log(stretch);
}
