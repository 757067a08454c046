#include "select/consensus.h"

#include "base/memory.h"
#include "select/candidate.h"

#include <math.h>

enum { LEAST_MEMBERS = 3 };

/* The members' values and shares, with room to sort them. */
typedef struct {
    size_t count;
    const double *shares;
    double total;
    lw_candidate *order;
} vote;

/* Member m's value is values[m x stride]. NaN if any is not finite. */
static double median_of(const vote *among, const double *values, size_t stride) {
    for (size_t m = 0; m < among->count; m++) {
        if (!isfinite(values[m * stride]))
            return NAN;
        among->order[m] = (lw_candidate){.merit = values[m * stride], .index = m};
    }
    lw_sort_candidates(among->order, among->count);
    size_t place = 0;
    double below = among->shares[among->order[0].index];
    while (place + 1 < among->count && below < among->total / 2)
        below += among->shares[among->order[++place].index];
    return among->order[place].merit;
}

static double sum_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void measure_distances(const lw_opinions *opinions, const vote *among, double *distances) {
    for (size_t cell = 0; cell < opinions->cells; cell++) {
        const double *values = opinions->values + cell;
        const double median = median_of(among, values, opinions->cells);
        for (size_t m = 0; !isnan(median) && m < opinions->members; m++)
            distances[m] += pow(values[m * opinions->cells] - median, 2);
    }
}

lw_status lw_favour_consensus(const lw_opinions *opinions, double ratio, double *shares, lw_error *error) {
    const size_t count = opinions->members;
    if (count < LEAST_MEMBERS)
        return LW_OK;
    LW_SCRATCH(scratch);
    const vote among = {.count = count,
                        .shares = shares,
                        .total = sum_of(shares, count),
                        .order = LW_NEW(&scratch, lw_candidate, count)};
    double *distances = LW_NEW(&scratch, double, count);
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    measure_distances(opinions, &among, distances);

    const double limit = ratio * median_of(&among, distances, 1);
    if (!(limit > 0))
        return LW_OK;
    for (size_t m = 0; m < count; m++)
        shares[m] /= fmax(distances[m] / limit, 1);
    const double left = sum_of(shares, count);
    for (size_t m = 0; m < count; m++)
        shares[m] *= among.total / left;
    return LW_OK;
}
