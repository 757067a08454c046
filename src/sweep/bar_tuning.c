#include "sweep/bar_tuning.h"

/* Chosen by the interval score on splits of the training rows of twelve tables: see docs/intervals.md. */
const lw_row_law_rules lw_tuned_row_law = {
    .curves = {.most_steps = 100, /* twice as many gained nothing */
               .rate = 0.3,
               .least_size = 0.1, /* or the rows that sit on a bound would close their intervals */
               .outer_rank = 0.01},
    .shape = {.quantile_trust = 60, .least_in_tail = 5},
    /* So several misses are due on each side of a knot. */
    .stretch = {.rows_each_knot = 250, .proof = 2, .spread = 0.2},
    /* Noise that is in truth constant seldom passes this. */
    .proof = 1.5,
    .most_cells = 2000000, /* a few seconds of one core */
    .least_rows = 1000,
};

const lw_crowding_rules lw_tuned_crowding = {
    /* Rounding and repeated runs give ties too, but as many next to the end as on it. */
    .least_rows = 5,
    .least_share = 0.02,
    .least_excess = 2.5,
    /* Values that are spread evenly from zero have a quarter there, and exponential ones 39%. */
    .share_near_zero = 1.0 / 3,
    .least_values = 50,
};
