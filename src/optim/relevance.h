/* Automatic relevance determination: a prior precision for each group c of P_c weights. With evidence.h's B,
 *
 *     gamma_c = P_c - alpha_c tr_c(B^-1)       alpha_c = gamma_c / |w_c|^2
 *
 * A group that the data have no use for gets a large alpha, which switches it off. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double alpha, gamma;
    double squared_length; /* |w_c|^2, at the latest estimate */
} lw_prior_group;

/* A view of memory that holds no pointers. Group 0 is that of the free weights, and its alpha stays 0. */
typedef struct {
    size_t size, count;     /* P, and the groups besides 0 */
    lw_prior_group *groups; /* count + 1 */
    uint32_t *group_of;     /* P */
} lw_relevance;

/* A multiple of 8. */
size_t lw_relevance_bytes(size_t size, size_t count);
lw_relevance lw_relevance_at(void *memory, size_t size, size_t count);
/* `numbers` (P) gives each weight's group. Every weight starts as fully determined: gamma_c = P_c. */
void lw_relevance_start(lw_relevance prior, const double *numbers, double alpha);
/* Whether restored memory names only groups that exist. */
bool lw_relevance_is_sound(lw_relevance prior);

/* Each weight's alpha, over `divisor`. */
void lw_relevance_diagonal(lw_relevance prior, double divisor, double *diagonal);
/* sum_c P_c ln(alpha_c) */
double lw_relevance_log_precision(lw_relevance prior);

/* Takes each gamma from the diagonal of B^-1, where B had `diagonal` for its prior. */
void lw_relevance_measure(lw_relevance prior, const double *diagonal, const double *inverse_diagonal);
void lw_relevance_measure_lengths(lw_relevance prior, const double *weights);
/* Moves each alpha towards `temper` times its estimate, by a factor of `reach` at most. It tells whether any moved
 * enough to matter. */
bool lw_relevance_estimate(lw_relevance prior, const double *weights, double temper, double reach);
/* Multiplies every alpha. False once none can grow. */
bool lw_relevance_stiffen(lw_relevance prior, double factor);
