/* The shape of a target's errors, in deviations. */
#pragma once

#include "model/law.h"

/* An observation less its prediction, over the deviation that was expected. */
typedef struct {
    double value, count, prediction;
} lw_scaled_error;

typedef struct {
    double quantile_trust; /* with this many errors, their own quantiles and Student's count equally */
    double least_in_tail;  /* past the 95% interval, a quantile needs this many errors beyond it */
} lw_shape_rules;

/* The mean of the errors' counts. */
double lw_typical_count(const lw_scaled_error *errors, size_t count);
/* Student's t, for errors whose deviation was estimated with these degrees of freedom. */
lw_error_shape lw_student_shape(double freedom);
/* From errors with a mean square of 1, which it sorts. Where they run out, the tails fall exponentially. */
lw_error_shape lw_observed_shape(lw_scaled_error *errors, size_t count, const lw_shape_rules *rules);
