/* Finds how the reach of each side of a target's intervals changes with the prediction. One shape cannot suit counts
 * that are skewed only near zero, or errors that lean away from whichever bound is near. */
#pragma once

#include "model/law.h"
#include "select/error_shape.h"

typedef struct {
    size_t rows_each_knot;
    double proof;  /* in standard errors: how unevenly a side's misses must fall */
    double spread; /* of the logarithm of a stretch, before any error is seen */
} lw_stretch_rules;

/* From the errors that gave the law its shape, which it sorts by prediction. A side whose 95% interval misses about
 * equally often at every prediction gets no stretch. */
void lw_fit_stretches(lw_scaled_error *errors, size_t count, const lw_stretch_rules *rules, lw_law *law);
