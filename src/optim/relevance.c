#include "optim/relevance.h"

#include "optim/evidence.h"

#include <math.h>

/* Switching an input off takes an alpha that is large even beside the largest beta. */
static const double most_alpha = 100 * LW_MOST_BETA;
/* Under this, gamma is mostly rounding. The group is off, and its alpha rests until the data ask for it again. */
static const double least_gamma = 1e-6;

size_t lw_relevance_bytes(size_t size, size_t count) {
    const size_t even_size = size + size % 2;
    return (count + 1) * sizeof(lw_prior_group) + even_size * sizeof(uint32_t);
}

lw_relevance lw_relevance_at(void *memory, size_t size, size_t count) {
    lw_prior_group *groups = memory;
    return (lw_relevance){.size = size, .count = count, .groups = groups, .group_of = (uint32_t *)(groups + count + 1)};
}

void lw_relevance_start(lw_relevance prior, const double *numbers, double alpha) {
    for (size_t c = 0; c <= prior.count; c++)
        prior.groups[c] = (lw_prior_group){.alpha = c ? alpha : 0};
    for (size_t i = 0; i < prior.size; i++) {
        prior.group_of[i] = (uint32_t)numbers[i];
        prior.groups[prior.group_of[i]].gamma++;
    }
}

bool lw_relevance_is_sound(lw_relevance prior) {
    for (size_t i = 0; i < prior.size; i++)
        if (prior.group_of[i] > prior.count)
            return false;
    return true;
}

void lw_relevance_diagonal(lw_relevance prior, double divisor, double *diagonal) {
    for (size_t i = 0; i < prior.size; i++)
        diagonal[i] = prior.groups[prior.group_of[i]].alpha / divisor;
}

double lw_relevance_log_precision(lw_relevance prior) {
    double sum = 0;
    for (size_t i = 0; i < prior.size; i++)
        if (prior.group_of[i])
            sum += log(prior.groups[prior.group_of[i]].alpha);
    return sum;
}

void lw_relevance_measure(lw_relevance prior, const double *diagonal, const double *inverse_diagonal) {
    for (size_t c = 0; c <= prior.count; c++)
        prior.groups[c].gamma = 0;
    for (size_t i = 0; i < prior.size; i++)
        prior.groups[prior.group_of[i]].gamma += 1 - diagonal[i] * inverse_diagonal[i];
}

void lw_relevance_measure_lengths(lw_relevance prior, const double *weights) {
    for (size_t c = 0; c <= prior.count; c++)
        prior.groups[c].squared_length = 0;
    for (size_t i = 0; i < prior.size; i++)
        prior.groups[prior.group_of[i]].squared_length += weights[i] * weights[i];
}

bool lw_relevance_estimate(lw_relevance prior, const double *weights, double temper, double reach) {
    lw_relevance_measure_lengths(prior, weights);
    bool moved = false;
    for (size_t c = 1; c <= prior.count; c++) {
        lw_prior_group *group = &prior.groups[c];
        if (group->gamma < least_gamma)
            continue;
        const double wanted = temper * group->gamma / group->squared_length;
        moved |= lw_evidence_move(&group->alpha, fmax(fmin(wanted, most_alpha), LW_LEAST_ALPHA), reach);
    }
    return moved;
}

bool lw_relevance_stiffen(lw_relevance prior, double factor) {
    bool can_grow = false;
    for (size_t c = 1; c <= prior.count; c++) {
        prior.groups[c].alpha = fmin(factor * prior.groups[c].alpha, most_alpha);
        can_grow |= prior.groups[c].alpha < most_alpha;
    }
    return can_grow;
}
