#include "train/posterior.h"

#include "optim/evidence.h"
#include "optim/relevance.h"
#include "train/host_query.h"

#include <math.h>

/* At fixed weights only gamma moves, and it moves little after the first estimates. */
enum { ALPHA_ROUNDS = 3 };
/* Groups trade their gammas with one another, which takes longer. */
enum { MOST_GROUP_ROUNDS = 12 };
/* Where B cannot be factorised, alpha grows by this much and it is tried again: enough times to span alpha's range. */
static const double alpha_growth = 100;
enum { FACTOR_ATTEMPTS = 6 };

typedef struct {
    lw_host_query host;
    const lw_optimiser_settings *settings;
    size_t size;
    double *betas;     /* T: the query's target weights */
    double *diagonal;  /* P: the query's */
    double *penalised; /* P */
    double alpha, effective_parameters;
    lw_relevance relevance; /* if it has groups, they stand in for alpha */
} posterior;

static lw_status ask(posterior *state, unsigned needs, lw_error *error) {
    if (state->relevance.count)
        lw_relevance_diagonal(state->relevance, 1, state->diagonal);
    else
        for (size_t i = 0; i < state->size; i++)
            state->diagonal[i] = state->alpha * state->penalised[i];
    return lw_host_ask(&state->host, needs, error);
}

/* Estimates each beta from the latest losses, and fills the cache with the matrix for those. */
static lw_status build_matrix(posterior *state, lw_error *error) {
    const lw_fold *fold = state->host.fold;
    const double *losses = state->host.request.query.losses;
    const double parameters_each = state->effective_parameters / (double)fold->targets;
    lw_noise_pool shared = {0};
    for (size_t t = 0; t < fold->targets; t++) {
        const lw_evidence_target target = {.total = fold->totals[t], .variance = lw_y_variance(fold, t)};
        state->betas[t] = lw_evidence_beta(target, losses[t], parameters_each, LW_MOST_BETA);
        lw_noise_pool_add(&shared, target, losses[t], fold->targets);
    }
    for (size_t t = 0; state->settings->shared_noise && t < fold->targets; t++)
        state->betas[t] = lw_evidence_beta(shared.target, shared.loss, parameters_each, LW_MOST_BETA);
    return ask(state, LW_LOSS | LW_GRADIENT | LW_GAUSS_NEWTON, error);
}

static lw_status estimate_alpha(posterior *state, lw_error *error) {
    const lw_query *query = &state->host.request.query;
    LW_TRY(ask(state, LW_EVIDENCE, error));
    if (!query->factored) {
        state->alpha *= alpha_growth;
        return LW_OK;
    }
    double gamma = 0;
    for (size_t i = 0; i < state->size; i++)
        gamma += state->penalised[i] - state->diagonal[i] * query->inverse_diagonal[i];
    const double free_weights = (double)state->host.fold->targets; /* the outputs' biases */
    state->effective_parameters = fmax(gamma, 0) + free_weights;
    state->alpha = lw_evidence_alpha(gamma, query->weights, state->diagonal, state->size);
    return LW_OK;
}

/* For a network that `br` did not train. It starts from a unit prior, with every weight in use that the rows allow. */
static lw_status estimate_prior(posterior *state, lw_error *error) {
    state->alpha = 1;
    state->effective_parameters = fmin((double)state->size, state->host.fold->row_total / 2);
    LW_TRY(build_matrix(state, error));
    for (int round = 0; round < ALPHA_ROUNDS; round++)
        LW_TRY(estimate_alpha(state, error));
    return LW_OK;
}

/* A finished network keeps only its weights. At given weights the log evidence is concave in the alphas' logarithms, so
 * the estimates lead back to those that it settled on. They start from above, where B is surest to have a factor. */
static lw_status recover_groups(posterior *state, lw_error *error) {
    const lw_query *query = &state->host.request.query;
    bool moved = lw_relevance_estimate(state->relevance, query->weights, state->settings->temper, INFINITY);
    for (int round = 0; moved && round < MOST_GROUP_ROUNDS; round++) {
        LW_TRY(ask(state, LW_EVIDENCE, error));
        if (!query->factored)
            break;
        lw_relevance_measure(state->relevance, state->diagonal, query->inverse_diagonal);
        moved = lw_relevance_estimate(state->relevance, query->weights, state->settings->temper, INFINITY);
    }
    return LW_OK;
}

static lw_status factorise(lw_host_query *host, void *context, lw_error *error) {
    posterior *state = context;
    const bool has_groups = state->relevance.count;
    LW_TRY(ask(state, LW_LOSS, error));
    if (!has_groups && (isnan(state->alpha) || isnan(state->effective_parameters)))
        LW_TRY(estimate_prior(state, error));
    LW_TRY(build_matrix(state, error));
    if (has_groups)
        LW_TRY(recover_groups(state, error));
    for (int attempt = 0; attempt < FACTOR_ATTEMPTS; attempt++) {
        LW_TRY(ask(state, LW_FACTOR, error));
        if (host->request.query.factored)
            break;
        state->alpha *= alpha_growth;
        lw_relevance_stiffen(state->relevance, alpha_growth);
    }
    return LW_OK;
}

lw_status lw_fit_posterior(lw_member *member, const lw_task *task, const lw_fold *fold, const lw_network_result *result,
                           unsigned threads, lw_pool *pool, double *effective_parameters, lw_error *error) {
    __attribute__((cleanup(lw_pool_clear))) lw_pool scratch = {0};
    const size_t size = lw_weight_count(&member->shape);
    posterior state = {
        .host = {.fold = fold, .threads = threads, .request = {.shape = &member->shape}},
        .settings = &task->optimiser,
        .size = size,
        .alpha = result->alpha,
        .effective_parameters = result->effective_parameters,
    };
    lw_query *query = &state.host.request.query;
    state.penalised = LW_NEW(&scratch, double, size);
    query->weights = member->weights;
    query->target_weights = state.betas = LW_NEW(&scratch, double, fold->targets);
    query->diagonal = state.diagonal = LW_NEW(&scratch, double, size);
    query->losses = LW_NEW(&scratch, double, fold->targets);
    query->gradient = LW_NEW(&scratch, double, size);
    query->inverse_diagonal = LW_NEW(&scratch, double, size);
    query->factor = LW_NEW(pool, double, lw_times(size, size + 1) / 2);
    const size_t groups = task->optimiser.method == LW_BR ? task->optimiser.groups : 0;
    void *group_memory = lw_pool_allocate(&scratch, 1, lw_relevance_bytes(size, groups));
    if (scratch.failed || pool->failed)
        return LW_NO_MEMORY(error);

    if (groups) {
        state.relevance = lw_relevance_at(group_memory, size, groups);
        lw_group_weights(task, &member->shape, &fold->transform, state.penalised);
        lw_relevance_start(state.relevance, state.penalised, 1);
    } else {
        lw_penalised_weights(&member->shape, LW_PENALTY_I, state.penalised);
    }
    LW_TRY(lw_host_run(&state.host, factorise, &state, error));
    member->factor = query->factored ? query->factor : NULL;
    *effective_parameters = state.effective_parameters;
    return LW_OK;
}
