/* The treatments of a table's columns that the default sweep tries. Cheap statistics of the training rows shape them,
 * and held-out error chooses among them. */
#pragma once

#include "dataset/treatment.h"
#include "select/roughness.h"

typedef enum {
    LW_UNTREATED,
    LW_LIMITED,       /* inputs stay near their training range, as they do in every view that evens them */
    LW_CLIPPED,       /* robust scaling */
    LW_INPUT_LOGS,    /* logarithms of the positive inputs */
    LW_ALL_LOGS,      /* ... and of the positive targets, which makes a power law linear */
    LW_EVENED,        /* a power takes the skew out of each input */
    LW_ALL_EVENED,    /* ... and out of the skewed targets */
    LW_WHITENED,      /* evened inputs, made uncorrelated */
    LW_FEW_PIECES,    /* evened inputs, each with a few pieces */
    LW_MANY_PIECES,   /* whitened inputs, each with many */
    LW_PIECES_EVENED, /* ... for evened targets */
    LW_ROUGH,         /* whitened inputs, and as many pieces as the rough ones need */
    LW_VIEW_COUNT
} lw_view;

typedef struct {
    unsigned few_pieces, many_pieces;    /* for each input */
    size_t most_pieces;                  /* of one view */
    double most_added_skew;              /* by the logarithm of a target */
    double least_skew;                   /* of a target that is evened */
    size_t most_whitened, most_surveyed; /* inputs */
    size_t least_compressed;             /* targets */
    size_t most_components;
    double unexplained_share; /* of the targets' variance, that their components may leave */
    double most_bytes;        /* of the rows' copies for all views but the first */
    lw_roughness_rules roughness;
} lw_view_rules;

typedef struct {
    /* By view. The second kind has few components for many targets, which methods with a matrix need. */
    const lw_treatment *whole[LW_VIEW_COUNT], *compressed[LW_VIEW_COUNT];
} lw_views;

/* Where a view has nothing to do, it equals a simpler one. */
lw_status lw_find_views(const lw_data *data, const lw_view_rules *rules, lw_pool *pool, lw_views *views,
                        lw_error *error);
