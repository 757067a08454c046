/* A configuration's residuals on the rows that score it, gathered fold by fold and member by member. They are
 * standardised, and multiplied by the root of their row's weight. */
#pragma once

#include "select/moments.h"

#include <stdbool.h>
#include <stddef.h>

/* Starts with room for every fold's residuals, its `start_cost` and `is_mean`, and zeros. */
typedef struct {
    double *residuals; /* of the members' mean; NaN on a fold that has no member */
    size_t count;
    double total; /* the sum of their weights */
    /* Sums over the same rows of the variance between members, and of what it adds to the square of their mean. */
    double scatter, scatter_in_mean;
    lw_moments fold_errors; /* each fold's root mean square */
    double start_cost;      /* of one refit */
    bool is_mean;           /* the configuration predicts only the targets' mean */
} lw_held_out;

/* The fold that is being gathered. */
typedef struct {
    double *mean;
    size_t count, members;
    double squares; /* of the members about their mean */
} lw_held_fold;

lw_held_fold lw_held_out_open_fold(lw_held_out *held, size_t count);
void lw_held_fold_add_member(lw_held_fold *fold, const double *residuals);
/* `total` is the sum of the fold's weights. */
void lw_held_out_close_fold(lw_held_out *held, const lw_held_fold *fold, double total);
/* The sum of the residuals' sizes, each times its influence if that is not NULL. */
double lw_held_out_sizes(const lw_held_out *held, const double *influence);
/* The root mean square of the residuals, or NaN if that is not finite. */
double lw_held_out_error(const lw_held_out *held);
