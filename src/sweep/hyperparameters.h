/* A configuration, and the table of what a grid may vary in it. The table gives the grid's axes and how their options
 * are read, the stored plan's keys, labels, CSV columns and the report's panels.
 *
 * A new hyperparameter is a field here, a row at the end of the table, a help line in api/option_list.inc under the
 * row's name, and its use in lw_task_of. */
#pragma once

#include "dataset/treatment.h"
#include "train/task.h"

/* One point of the grid. A number that does not apply to its method is NaN. */
typedef struct {
    const lw_treatment *treatment; /* or NULL */
    lw_shape shape;                /* with the treatment's widths */
    lw_method method;
    lw_penalty penalty;
    double decay, learning_rate, momentum, temper;
    double steepness; /* of the first layer's starting weights */
    uint64_t epochs;
    size_t batch_size; /* 0 for all the rows */
    bool anneal;
    bool relevance;    /* `br` estimates a decay for each input */
    bool sparse;       /* `adam`'s decay leaves few columns of x in use: see optim/sparsity.h */
    bool shared_noise; /* `br` estimates one noise for all targets, as suits their components */
    bool bypass;       /* its shape is that of the whole network: see train/bypass.h */
    bool short_memory; /* `adam` takes 0.95 for beta2 */
    bool is_mean;      /* its decay leaves it only the targets' mean */
    bool single;       /* the CPU may train it in single precision */
} lw_configuration;

typedef struct {
    double number;    /* or a choice's place in its enum */
    const char *text; /* for a part of the shape */
} lw_value;

typedef enum {
    LW_SHAPE_PART, /* text for lw_shape_parse */
    LW_CHOICE,     /* an enum */
    LW_NUMBER      /* a double */
} lw_value_kind;

/* From 0 up to, but without, a limit. */
typedef struct {
    bool has_zero;
    double limit;
    const char *words; /* complete "a number" */
} lw_number_range;

typedef struct {
    const char *name;   /* of its option, and its key in a stored plan */
    const char *column; /* in the CSV files */
    const char *label;  /* before its value in a configuration's label; NULL for those that open every label */
    const char *title, *axis_title; /* of its panel in the report */
    lw_value usual;                 /* without its option; also in a stored plan that is older than the row */
    unsigned takes;                 /* what a method must take for it to apply */
    bool always_labelled;           /* even at its usual value */
    bool needs_random_start;
    /* May be NULL. Whether it makes a difference, given the rows above it. */
    bool (*matters)(const lw_configuration *configuration);

    lw_value_kind kind;
    size_t field;                                       /* of a choice or a number: its offset in a configuration */
    const lw_number_range *range;                       /* of a number */
    unsigned choices;                                   /* of a choice: how many there are */
    const char *(*word)(unsigned place);                /* of a choice */
    bool (*parse)(const char *word, unsigned *place);   /* of a choice */
    lw_shape_text (*shape_text)(const lw_shape *shape); /* of a part of the shape */
} lw_hyperparameter;

/* The rows that other code names. */
enum { LW_HIDDEN_AXIS, LW_METHOD_AXIS, LW_ACTIVATION_AXIS, LW_DECAY_AXIS, LW_PENALTY_AXIS };
/* Sizes arrays that have an entry for each row. */
enum { LW_MOST_AXES = 24 };

/* The grid's axes, the slowest first. */
extern const lw_hyperparameter lw_hyperparameters[];
extern const size_t lw_hyperparameter_count;

/* A part of a configuration that is on or off, and is no axis. A stored plan names only those that are on. */
typedef struct {
    const char *name; /* its key in a stored plan */
    size_t field;     /* its offset in a configuration */
    bool is_labelled;
} lw_switch;

extern const lw_switch lw_switches[];
extern const size_t lw_switch_count;

bool lw_switch_is_on(const lw_switch *row, const lw_configuration *configuration);
void lw_switch_set(const lw_switch *row, lw_configuration *configuration, bool on);

/* The LW_TAKES flags of a method. A line search leaves no use for a learning rate. */
unsigned lw_method_takes(lw_method method, bool line_search);
bool lw_hyperparameter_applies(const lw_hyperparameter *row, unsigned takes);
/* A configuration without a shape or epochs, and with the usual value of everything else that applies. */
lw_configuration lw_usual_configuration(lw_method method, bool line_search);

/* Both are for a choice or a number. */
double lw_hyperparameter_value(const lw_hyperparameter *row, const lw_configuration *configuration);
void lw_hyperparameter_set(const lw_hyperparameter *row, lw_configuration *configuration, double value);
/* Of a part of the shape, or a choice. */
lw_shape_text lw_hyperparameter_word(const lw_hyperparameter *row, const lw_configuration *configuration);
/* Whether it applies to the configuration's method. */
bool lw_hyperparameter_is_set(const lw_hyperparameter *row, const lw_configuration *configuration);
/* Whether it is set, and another value would give another network. */
bool lw_hyperparameter_matters(const lw_hyperparameter *row, const lw_configuration *configuration);

typedef struct {
    char text[768 + sizeof(lw_treatment_text)];
} lw_label;

/* "16x16 lm, decay 0.01" */
lw_label lw_configuration_label(const lw_configuration *configuration);
