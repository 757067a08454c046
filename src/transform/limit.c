/* Holds a column near its training range. A deep network of unbounded units goes on along whatever slope it had at the
 * edge of its rows, so that one far input in a new row could spoil a whole table's error. */
#include "transform/step.h"

#include <float.h>
#include <math.h>

enum { LEAST, MOST, CONSTANTS };

/* Of the range, at each end. New rows like the old ones seldom go further. */
static const double margin_share = 0.1;

static double value(double x, const double *constants) {
    return lw_smaller(lw_larger(x, constants[LEAST]), constants[MOST]);
}

static lw_status fit(const lw_step_request *request, const lw_training_rows *rows, const lw_profile *profile,
                     lw_pool *pool, lw_links *links, lw_error *error) {
    (void)rows;
    *links = lw_links_in_place(request, pool);
    if (pool->failed)
        return LW_NO_MEMORY(error);
    for (size_t k = 0; k < links->count; k++) {
        const double low = profile->low[request->columns[k]], high = profile->high[request->columns[k]];
        const double margin = margin_share * high - margin_share * low;
        double *constants = links->constants + k * CONSTANTS;
        constants[LEAST] = fmax(low - margin, -DBL_MAX);
        constants[MOST] = fmin(high + margin, DBL_MAX);
    }
    return LW_OK;
}

const lw_step_kind lw_limit = {
    .name = "limit",
    .words = "a limit near the training range of",
    .constants = {"least", "most"},
    .formula = "min(max(x, least), most)",
    .value = value,
    .fit = fit,
};
