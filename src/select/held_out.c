#include "select/held_out.h"

lw_held_fold lw_held_out_open_fold(lw_held_out *held, size_t count) {
    const lw_held_fold fold = {.mean = held->residuals + held->count, .count = count};
    for (size_t i = 0; i < count; i++)
        fold.mean[i] = 0;
    return fold;
}

/* Welford's update. */
void lw_held_fold_add_member(lw_held_fold *fold, const double *residuals) {
    fold->members++;
    for (size_t i = 0; i < fold->count; i++) {
        const double gap = residuals[i] - fold->mean[i];
        fold->mean[i] += gap / (double)fold->members;
        fold->squares += gap * (residuals[i] - fold->mean[i]);
    }
}

void lw_held_out_close_fold(lw_held_out *held, const lw_held_fold *fold, double total) {
    const size_t members = fold->members;
    double squares = 0;
    for (size_t i = 0; i < fold->count; i++) {
        if (!members)
            fold->mean[i] = NAN;
        squares += fold->mean[i] * fold->mean[i];
    }
    lw_moments_add(&held->fold_errors, sqrt(squares / total));
    if (members > 1) {
        held->scatter += fold->squares / (double)(members - 1);
        held->scatter_in_mean += fold->squares / (double)(members * (members - 1));
    }
    held->count += fold->count;
    held->total += total;
}

double lw_held_out_sizes(const lw_held_out *held, const double *influence) {
    double sum = 0;
    for (size_t i = 0; i < held->count; i++)
        sum += (influence ? influence[i] : 1) * fabs(held->residuals[i]);
    return sum;
}

double lw_held_out_error(const lw_held_out *held) {
    double squares = 0;
    for (size_t i = 0; i < held->count; i++)
        squares += held->residuals[i] * held->residuals[i];
    return isfinite(squares) ? sqrt(squares / held->total) : NAN;
}
