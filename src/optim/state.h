/* An optimiser's settings and the part of its state that every method has. */
#pragma once

#include "backend/query.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
#define LW_METHOD(constant, table) constant,
#include "optim/method_list.inc"
#undef LW_METHOD
    LW_METHOD_COUNT
} lw_method;

/* The options that a method takes. */
enum {
    LW_TAKES_DECAY = 1 << 0,
    LW_TAKES_DAMPING = 1 << 1,
    LW_TAKES_RATE = 1 << 2, /* and mini-batches, and a schedule */
    LW_TAKES_MOMENTUM = 1 << 3,
    LW_TAKES_LINE_SEARCH = 1 << 4,
    LW_TAKES_TEMPER = 1 << 5 /* and groups */
};

typedef struct {
    const char *name, *matlab_name;
    unsigned takes;
    unsigned needs; /* all that its queries may ask for */
} lw_method_info;

typedef struct {
    lw_method method;
    uint32_t groups;      /* of weights, with a decay each under `br` or `adam`; 0 for one decay over all */
    size_t size, targets; /* P, T */
    double row_total;     /* N */
    double decay;
    double damping;     /* the first */
    double max_damping; /* past it, no step lowers the objective */
    double learning_rate, momentum;
    bool line_search;
    bool shared_noise;       /* `br` estimates one beta for all targets */
    bool short_memory;       /* `adam` forgets its squared gradients quickly */
    bool single;             /* single precision will do, for the answers and for `adam`'s moments */
    size_t rows, batch_size; /* mini-batches where 0 < batch_size < rows */
    uint64_t anneal_epochs;  /* if not 0, the rate falls to zero along half a cosine over this many epochs */
    double alpha, beta;      /* where `br` starts, for targets of variance 1 */
    double temper;           /* multiplies the alpha that `br` estimates */
} lw_optimiser_settings;

static inline bool lw_has_batches(const lw_optimiser_settings *settings) {
    return settings->batch_size > 0 && settings->batch_size < settings->rows;
}

/* `br` measures the evidence at every so many epochs. That is half an epoch's work, and with groups the estimates move
 * so gently that a gamma of a few steps ago serves as well. */
static inline unsigned lw_evidence_interval(const lw_optimiser_settings *settings) {
    return settings->groups ? 4 : 1;
}

typedef struct {
    lw_optimiser_settings settings;
    /* The latest point: */
    uint64_t epoch; /* steps accepted, or passes over the mini-batches */
    double objective, gradient_norm;
    double damping;
    double log_evidence, effective_parameters, alpha; /* under `br`; otherwise NaN, as is alpha with groups */
    uint8_t settling; /* the objective itself is still being changed, so a small gradient proves nothing */
    /* The pending query is about places batch_first .. + batch_rows - 1 of this epoch's shuffle; 0 rows means all. */
    size_t batch_first, batch_rows;
    uint8_t started; /* there is a latest point */
    double vectors[];
} lw_optimiser;

_Static_assert(sizeof(lw_optimiser) == 216, "checkpoints hold it as it is: a change needs a new layout number");

typedef enum {
    LW_SEARCHING,  /* no new point yet */
    LW_NEW_POINT,  /* the first is the starting point, epoch 0 */
    LW_NO_DESCENT, /* no step lowers the objective; the latest point stands */
    LW_NOT_FINITE  /* the objective or its gradient is not finite; the latest point, if there is one, stands */
} lw_event;
