#include "optim/sparsity.h"

#include <float.h>
#include <math.h>

/* For a group of average length. Trials were level from 16 to 400, once the plain decay made up for it. */
static const double strength = 32;
/* Of the squared length. 0.5 is the group lasso, and 1 shut out inputs that were needed. */
static const double power = 0.75;
/* Of the average squared length. It keeps the decay finite, so that a group can come back. */
static const double least_share = 0.01;

void lw_sparsity_estimate(lw_relevance prior, const double *weights) {
    lw_relevance_measure_lengths(prior, weights);
    double average = DBL_MIN;
    for (size_t c = LW_FIRST_SPARSE_GROUP; c <= prior.count; c++)
        average += prior.groups[c].squared_length / (double)(prior.count - LW_PLAIN_GROUP);
    for (size_t c = LW_FIRST_SPARSE_GROUP; c <= prior.count; c++)
        prior.groups[c].alpha = strength * pow(prior.groups[c].squared_length / average + least_share, -power);
}
