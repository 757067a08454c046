/* A step makes new columns from old ones, by one formula along a list of links:
 *
 *     new[to[k]] += formula(x = old[from[k]], the constants of link k)
 *
 * The columns that no link reads are copied, in order, to the places that no link writes. So a logarithm has one link
 * for each column, a basis has several from one column, and a rotation has one from each column to each.
 *
 * A kind of step gives only its formula, and the function that finds its links. Applying, inverting, differentiating,
 * storing and exporting all work from those. */
#pragma once

#include "transform/expression.h"
#include "transform/profile.h"

/* Every kind that a model file may name. Each is defined in a file of its own. */
#define LW_STEP_KINDS(X)                                                                                               \
    X(lw_logarithm)                                                                                                    \
    X(lw_power) X(lw_clip) X(lw_limit) X(lw_whitening) X(lw_twins) X(lw_pieces) X(lw_level_means) X(lw_components)

enum { LW_MAX_CONSTANTS = 6, LW_MOST_COMPONENTS = 32 };

/* The name of a kind's last constant, where each network sets that for itself. See spread.h. */
#define LW_SPREAD "spread"

typedef struct {
    size_t count;
    size_t *from, *to;
    double *constants; /* links x the kind's constants; finite */
} lw_links;

/* A step that is wanted, and the columns that it is for, as the steps before it leave them. */
typedef struct {
    const struct lw_step_kind *kind;
    size_t column_count;
    const size_t *columns;
    const size_t *counts;  /* for each of those columns, where the kind needs one: its pieces */
    double setting;        /* for a kind that has one, such as a number of components */
    const lw_links *links; /* for a kind that does not fit its own */
} lw_step_request;

/* What a formula gives, to rounding, and many times sooner. */
typedef double lw_link_function(double x, const double *constants);

struct lw_step;

typedef struct lw_step_kind {
    const char *name;                        /* in model files and exports */
    const char *words;                       /* for people, before the names of its columns; or NULL */
    const char *constants[LW_MAX_CONSTANTS]; /* their names in the formulas; at least one */
    const char *formula;                     /* in x; finite for every finite x, and NaN for NaN */
    const char *inverse;                     /* leads back along the same links; NULL if it cannot serve for targets */
    lw_link_function *value, *inverse_value; /* or NULL, and the formulas are interpreted */
    double least_scale;                      /* standard scaling divides its columns by no less */
    /* May be NULL. For a row with missing values: replaces the NaN that the formula gave, if it can. */
    void (*apply_with_gaps)(const struct lw_step *step, const double *before, double *after);
    /* `profile` is that of `rows`. */
    lw_status (*fit)(const lw_step_request *request, const lw_training_rows *rows, const lw_profile *profile,
                     lw_pool *pool, lw_links *links, lw_error *error);
} lw_step_kind;

#define LW_DECLARE_KIND(kind) extern const lw_step_kind kind;
LW_STEP_KINDS(LW_DECLARE_KIND)

typedef struct lw_step {
    const lw_step_kind *kind;
    const char *formula;      /* the kind's formula, or its inverse */
    lw_expression expression; /* x is its one feature, and the constants are its parameters */
    lw_link_function *value;  /* of that formula, or NULL */
    size_t columns, width;    /* before and after */
    lw_links links;
    size_t copies; /* in links.from and links.to, these follow the links */
} lw_step;

/* NULL if there is none of this name. */
const lw_step_kind *lw_step_kind_named(const char *name);
size_t lw_constant_count(const lw_step_kind *kind);
/* Zeroed. Look at the pool for a failure. */
lw_links lw_links_create(const lw_step_kind *kind, size_t count, lw_pool *pool);
/* Likewise, with a link from each of the request's columns to itself. */
lw_links lw_links_in_place(const lw_step_request *request, lw_pool *pool);
/* Whether a row has enough values, NaN being none, to be given scores on this many components. */
bool lw_has_enough_for_components(const double *row, size_t columns, size_t components);

/* A formula's min and max. Unlike C's, they pass on a NaN in `a`. */
static inline double lw_smaller(double a, double b) {
    return a > b ? b : a;
}

static inline double lw_larger(double a, double b) {
    return a < b ? b : a;
}

/* Copies the links. Those that do not fit `columns` are LW_BAD_DATA. */
lw_status lw_step_create(const lw_step_kind *kind, const lw_links *links, size_t columns, lw_pool *pool, lw_step *step,
                         lw_error *error);
/* The step that undoes this one, and shares its memory. A kind with no inverse is LW_BAD_DATA. */
lw_status lw_step_invert(const lw_step *step, lw_pool *pool, lw_step *inverse, lw_error *error);
bool lw_step_equal(const lw_step *a, const lw_step *b);

/* For one row. */
void lw_step_apply(const lw_step *step, const double *before, double *after);
/* The derivative along link or copy k. */
double lw_step_slope(const lw_step *step, size_t k, const double *before);
