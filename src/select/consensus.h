/* Shares for an ensemble's members that make their mean nearly as safe as their median. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const double *values; /* members x cells; a cell that is not finite does not count */
    size_t members, cells;
} lw_opinions;

/* A member's distance is its sum of squares about the cells' medians. Beyond `ratio` times the median distance, its
 * share falls in proportion. Both medians go by the shares, which keep their sum. Two members keep theirs. */
lw_status lw_favour_consensus(const lw_opinions *opinions, double ratio, double *shares, lw_error *error);
