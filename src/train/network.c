/* A network's rounds are of two kinds. Most put the optimiser's query, under the task's loss. Once that brings a new
 * point, the point is scored by squared error: on the training rows, unless the loss has given that already, and then
 * on the validation rows, if there are any. */
#include "train/network.h"

#include "base/random.h"
#include "train/measure.h"
#include "train/own_units.h"
#include "train/stopping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A learning curve holds floats, so a diverging error is cut off here. */
static const double most_curve_error = 1e30;

/* What a checkpoint holds of a running network, with the optimiser right behind it. */
typedef struct {
    uint64_t scoring; /* the latest point waits for its errors */
    lw_stop_memory stopping;
} progress;

_Static_assert(sizeof(progress) == 32, "checkpoints hold it as it is: a change needs a new layout number");

/* One allocation holds this, then its vectors, then its state. */
struct lw_network {
    lw_task task;
    const lw_fold *fold;
    lw_query room; /* for the answers */

    lw_network_result result;
    double *kept;   /* the whole network's weights */
    double *joined; /* with a bypass: room for as many */
    lw_epoch *history;
    size_t history_count, history_room;
    progress *state;
    lw_optimiser *optimiser;

    /* No checkpoint holds these, so a network that resumes asks for them again. */
    bool cache_filled;
    bool train_scored; /* `train` is the latest point's */
    lw_errors train;
};

static size_t state_size(const lw_task *task) {
    return lw_plus(sizeof(progress), lw_optimiser_size(&task->optimiser));
}

static size_t whole_size(const lw_task *task) {
    const lw_shape shape = lw_whole_shape(task);
    return lw_weight_count(&shape);
}

/* The room for an answer: a gradient, a step, an inverse diagonal and two sets of losses. */
static size_t answer_doubles(const lw_task *task) {
    return 3 * task->optimiser.size + 2 * task->optimiser.targets;
}

static size_t vector_doubles(const lw_task *task) {
    return answer_doubles(task) + (task->bypass ? 2 : 1) * whole_size(task);
}

size_t lw_network_bytes(const lw_task *task) {
    return lw_plus(state_size(task), sizeof(lw_network) + vector_doubles(task) * sizeof(double));
}

static lw_network *allocate(const lw_task *task, const lw_fold *fold) {
    const size_t bytes = lw_network_bytes(task);
    lw_network *network = bytes <= PTRDIFF_MAX ? calloc(1, bytes) : NULL;
    if (!network)
        return NULL;
    double *vectors = (double *)(network + 1);
    progress *state = (progress *)(vectors + vector_doubles(task));
    const size_t size = task->optimiser.size;
    *network = (lw_network){
        .task = *task,
        .fold = fold,
        .room.gradient = vectors,
        .room.step = vectors + size,
        .room.inverse_diagonal = vectors + 2 * size,
        .room.losses = vectors + 3 * size,
        .room.trial_losses = vectors + 3 * size + task->optimiser.targets,
        .kept = vectors + answer_doubles(task),
        .joined = vectors + answer_doubles(task) + whole_size(task),
        .state = state,
        .optimiser = (lw_optimiser *)(state + 1),
    };
    return network;
}

/* The whole network's weights at the optimiser's latest point. */
static const double *whole_weights(const lw_network *network) {
    const lw_task *task = &network->task;
    if (!task->bypass)
        return lw_optimiser_weights(network->optimiser);
    lw_bypass_join(task->bypass, &task->shape, lw_optimiser_weights(network->optimiser), network->joined);
    return network->joined;
}

static void keep_weights(lw_network *network) {
    memcpy(network->kept, whole_weights(network), whole_size(&network->task) * sizeof(double));
}

/* Units that will not be trained add nothing to a bypass, which is then the linear model. */
static void find_first_weights(const lw_task *task, double *weights) {
    const size_t size = task->optimiser.size;
    if (task->initial)
        memcpy(weights, task->initial, size * sizeof *weights);
    else
        lw_draw_weights(&task->shape, task->key, task->steepness, weights);
    if (task->bypass && task->epochs == 0)
        memset(weights, 0, size * sizeof *weights);
}

static void start(lw_network *network) {
    const lw_task *task = &network->task;
    const lw_fold *fold = network->fold;
    /* The answers' room is free until the first round. */
    double *weights = network->room.step;
    double *penalised = network->room.gradient;
    double *variances = network->room.losses;
    find_first_weights(task, weights);
    if (!task->optimiser.groups)
        lw_penalised_weights(&task->shape, task->penalty, penalised);
    else if (task->optimiser.method == LW_BR)
        lw_group_weights(task, &task->shape, &fold->transform, penalised);
    else
        lw_group_sparse_weights(&task->shape, task->penalty, penalised);
    for (size_t t = 0; t < fold->targets; t++)
        variances[t] = lw_y_variance(fold, t);

    lw_optimiser_start(network->optimiser, &task->optimiser, weights, penalised, fold->totals, variances);
    keep_weights(network);
    *network->state = (progress){.stopping = lw_stop_memory_start(variances, fold->targets)};
    lw_result_clear(&network->result);
}

static lw_status make_history_room(lw_network *network, size_t count, lw_error *error) {
    if (count <= network->history_room)
        return LW_OK;
    lw_epoch *longer = reallocarray(network->history, 2 * count, sizeof *longer);
    if (!longer)
        return LW_NO_MEMORY(error);
    network->history = longer;
    network->history_room = 2 * count;
    return LW_OK;
}

/* Under squared error, the optimiser's losses are the training rows' score. */
static bool knows_train_errors(const lw_network *network) {
    return network->task.loss.kind == LW_SQUARED || network->train_scored;
}

static bool lacks_errors(const lw_network *network) {
    return !knows_train_errors(network) || network->fold->validation_rows > 0;
}

/* A checksum vouches only for the storage. This is false, and leaves the state spoilt, unless the saved network is one
 * that this task could have been running. */
static bool restore_state(lw_network *network, const lw_snapshot *saved) {
    const lw_task *task = &network->task;
    if (saved->state_size != state_size(task) || saved->weight_count != whole_size(task))
        return false;
    const progress *saved_state = saved->state;
    *network->state = *saved_state;
    if (!lw_optimiser_restore(network->optimiser, &task->optimiser, saved_state + 1))
        return false;
    if (network->state->scoring && !lacks_errors(network))
        return false;
    const lw_network_result *result = saved->result;
    const uint64_t epoch = network->optimiser->epoch;
    const bool epochs_in_order =
        result->kept_epoch <= result->epochs && result->epochs <= epoch && epoch <= task->epochs;
    const uint64_t most_history = task->history ? epoch + 1 : 0;
    return result->stop == LW_RUNNING && epochs_in_order && saved->history_count <= most_history &&
           lw_all_finite(saved->weights, saved->weight_count);
}

static lw_status restore_record(lw_network *network, const lw_snapshot *saved, lw_error *error) {
    LW_TRY(make_history_room(network, saved->history_count, error));
    if (saved->history_count)
        memcpy(network->history, saved->history, saved->history_count * sizeof(lw_epoch));
    network->history_count = saved->history_count;
    network->result = *saved->result;
    memcpy(network->kept, saved->weights, saved->weight_count * sizeof(double));
    return LW_OK;
}

lw_status lw_network_create(const lw_task *task, const lw_fold *fold, const lw_snapshot *saved, lw_network **network,
                            lw_error *error) {
    lw_network *fresh = allocate(task, fold);
    if (!fresh)
        return LW_NO_MEMORY(error);
    lw_status status = LW_OK;
    if (saved && restore_state(fresh, saved))
        status = restore_record(fresh, saved, error);
    else
        start(fresh);
    if (status == LW_OK)
        *network = fresh;
    else
        lw_network_destroy(fresh);
    return status;
}

void lw_network_destroy(lw_network *network) {
    if (!network)
        return;
    free(network->history);
    free(network);
}

static void ask_for_errors(const lw_network *network, lw_request *request) {
    request->query.needs = LW_LOSS;
    request->query.loss = (lw_loss){.kind = LW_SQUARED};
    request->query.weights = lw_optimiser_weights(network->optimiser);
    if (knows_train_errors(network)) {
        request->rows.first = network->fold->train_rows;
        request->rows.count = network->fold->validation_rows;
    }
}

static void ask_for_optimiser(lw_network *network, lw_cache *cache, lw_request *request) {
    const lw_optimiser *optimiser = network->optimiser;
    lw_query *query = &request->query;
    lw_optimiser_ask(optimiser, query);
    query->loss = network->task.loss;
    if (query->needs & LW_STEP) {
        if (!network->cache_filled)
            query->needs |= lw_method_describe(optimiser->settings.method)->needs;
        network->cache_filled = true;
        request->cache = cache;
    } else if (optimiser->batch_rows) {
        const uint64_t epoch_key = lw_key(lw_key(network->task.key, LW_FOR_BATCHES), optimiser->epoch);
        request->rows.first = optimiser->batch_first;
        request->rows.count = optimiser->batch_rows;
        request->rows.shuffle = epoch_key | 1; /* 0 would mean no shuffle */
    }
}

void lw_network_ask(lw_network *network, lw_cache *cache, lw_request *request) {
    *request = (lw_request){
        .shape = &network->task.shape,
        .rows = {.fold = network->task.fold, .count = network->fold->train_rows},
        .single = network->task.optimiser.single,
        .query = network->room,
    };
    if (network->state->scoring)
        ask_for_errors(network, request);
    else
        ask_for_optimiser(network, cache, request);
}

static lw_status add_to_history(lw_network *network, lw_errors train, lw_errors validation, lw_error *error) {
    const lw_optimiser *optimiser = network->optimiser;
    LW_TRY(make_history_room(network, network->history_count + 1, error));
    network->history[network->history_count++] = (lw_epoch){
        .objective = optimiser->objective,
        .train_mse = train.mse,
        .validation_mse = validation.mse,
        .gradient_norm = optimiser->gradient_norm,
        .damping = optimiser->damping,
        .log_evidence = optimiser->log_evidence,
        .effective_parameters = optimiser->effective_parameters,
    };
    return LW_OK;
}

static void keep_point(lw_network *network, lw_errors train, lw_errors validation) {
    const lw_optimiser *optimiser = network->optimiser;
    lw_network_result *result = &network->result;
    keep_weights(network);
    result->kept_epoch = optimiser->epoch;
    result->objective = optimiser->objective;
    result->gradient_norm = optimiser->gradient_norm;
    result->log_evidence = optimiser->log_evidence;
    result->effective_parameters = optimiser->effective_parameters;
    result->alpha = optimiser->alpha;
    result->train_rmse = sqrt(train.mse);
    result->train_error = train.standardised;
    result->validation_rmse = sqrt(validation.mse);
    result->validation_error = validation.standardised;
    result->stopping_error = validation.standardised;
}

static lw_errors train_errors(const lw_network *network) {
    if (network->train_scored)
        return network->train;
    return lw_pool_errors(network->fold, LW_TRAIN, lw_optimiser_losses(network->optimiser));
}

/* The history and the goal are in the targets' own units. Where those have steps, that takes a pass on the host. */
static lw_status restate_in_own_units(const lw_network *network, lw_errors *train, lw_errors *validation,
                                      lw_error *error) {
    const lw_task *task = &network->task;
    if (!network->fold->observed || !(task->history || task->rules.goal > 0))
        return LW_OK;
    lw_own_errors own;
    const lw_shape shape = lw_whole_shape(task);
    LW_TRY(lw_measure_own_errors(&shape, whole_weights(network), network->fold, &own, error));
    train->mse = own.errors[LW_TRAIN].mse;
    validation->mse = own.errors[LW_VALIDATION].mse;
    return LW_OK;
}

/* After an epoch of mini-batches, a point costs a pass over all rows, so most are left out. */
static bool is_judged(const lw_task *task, uint64_t epoch) {
    return !lw_has_batches(&task->optimiser) || task->every_point || epoch >= task->epochs ||
           lw_curve_point(epoch) < LW_CURVE_POINTS;
}

/* Records the optimiser's latest point, and applies the stop rules. */
static lw_status judge_point(lw_network *network, lw_errors validation, lw_error *error) {
    const uint64_t epoch = network->optimiser->epoch;
    lw_errors train = train_errors(network);
    LW_TRY(restate_in_own_units(network, &train, &validation, error));
    lw_network_result *result = &network->result;
    if (network->task.history)
        LW_TRY(add_to_history(network, train, validation, error));
    result->epochs = epoch;
    network->state->scoring = false;
    network->train_scored = false;
    if (!is_judged(&network->task, epoch)) /* it was taken for the history alone, which must change nothing */
        return LW_OK;
    const unsigned point = lw_curve_point(epoch);
    if (point < LW_CURVE_POINTS)
        result->curve[point] = (float)fmin(train.standardised, most_curve_error);
    if (!network->fold->validation_rows || epoch == 0 || validation.standardised < result->stopping_error)
        keep_point(network, train, validation);
    result->stop =
        lw_stop_reason(&network->state->stopping, &network->task, network->optimiser, train.mse, result->kept_epoch);
    return LW_OK;
}

/* Judges the latest point, unless it has to wait for another round. */
static lw_status judge_once_scored(lw_network *network, lw_error *error) {
    if (!lacks_errors(network))
        return judge_point(network, (lw_errors){.mse = NAN, .standardised = NAN}, error);
    network->state->scoring = true;
    return LW_OK;
}

static lw_status take_errors(lw_network *network, const double *squared_errors, lw_error *error) {
    if (knows_train_errors(network))
        return judge_point(network, lw_pool_errors(network->fold, LW_VALIDATION, squared_errors), error);
    network->train = lw_pool_errors(network->fold, LW_TRAIN, squared_errors);
    network->train_scored = true;
    return judge_once_scored(network, error);
}

static void skip_unwanted_point(lw_network *network) {
    const uint64_t epoch = network->optimiser->epoch + 1;
    if (network->task.history || is_judged(&network->task, epoch))
        return;
    lw_optimiser_skip_point(network->optimiser);
    network->result.epochs = epoch;
}

lw_status lw_network_advance(lw_network *network, const lw_query *answer, lw_error *error) {
    if (network->state->scoring)
        return take_errors(network, answer->losses, error);
    const bool was_batch = network->optimiser->batch_rows > 0;
    switch (lw_optimiser_advance(network->optimiser, answer)) {
    case LW_NEW_POINT:
        return judge_once_scored(network, error);
    case LW_SEARCHING:
        if (was_batch && network->optimiser->batch_rows == 0)
            skip_unwanted_point(network);
        break;
    case LW_NO_DESCENT:
        network->result.stop = LW_STOP_NO_DESCENT;
        break;
    case LW_NOT_FINITE:
        network->result.stop = LW_STOP_DIVERGED;
        break;
    }
    return LW_OK;
}

bool lw_network_has_finished(const lw_network *network) {
    return network->result.stop != LW_RUNNING;
}

const lw_task *lw_network_task(const lw_network *network) {
    return &network->task;
}

lw_snapshot lw_network_snapshot(const lw_network *network) {
    return (lw_snapshot){
        .id = network->task.id,
        .result = &network->result,
        .weights = network->kept,
        .weight_count = whole_size(&network->task),
        .history = network->history,
        .history_count = network->history_count,
        .state = network->state,
        .state_size = state_size(&network->task),
    };
}
