#include "sweep/hyperparameters.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *method_word(unsigned place) {
    return lw_method_describe(place)->name;
}

static const lw_number_range positive = {.has_zero = false, .limit = INFINITY, .words = "above 0"};
static const lw_number_range not_negative = {.has_zero = true, .limit = INFINITY, .words = "of at least 0"};
static const lw_number_range share = {.has_zero = true, .limit = 1, .words = "of at least 0 and under 1"};

static bool has_decay(const lw_configuration *configuration) {
    return configuration->decay > 0;
}

#define SHAPE_PART(text) .kind = LW_SHAPE_PART, .shape_text = (text)
#define CHOICE(member, count, to_word, from_word)                                                                      \
    .kind = LW_CHOICE, .field = offsetof(lw_configuration, member), .choices = (count), .word = (to_word),             \
    .parse = (from_word)
#define NUMBER(member, values) .kind = LW_NUMBER, .field = offsetof(lw_configuration, member), .range = &(values)

// clang-format off
const lw_hyperparameter lw_hyperparameters[] = {
    [LW_HIDDEN_AXIS] =
    {.name = "hidden", .column = "hidden",
     SHAPE_PART(lw_hidden_text), .usual.text = "10",
     .title = "Error against size", .axis_title = "Hidden units"},
    [LW_METHOD_AXIS] =
    {.name = "method", .column = "method",
     CHOICE(method, LW_METHOD_COUNT, method_word, lw_method_parse), .usual.number = LW_BR,
     .title = "Error by method", .axis_title = "Method"},
    [LW_ACTIVATION_AXIS] =
    {.name = "activation", .column = "activation",
     SHAPE_PART(lw_activations_text), .usual.text = "tanh",
     .title = "Error by activation", .axis_title = "Activation"},
    [LW_DECAY_AXIS] =
    {.name = "decay", .column = "decay", .label = "decay",
     NUMBER(decay, not_negative), .usual.number = 0,
     .takes = LW_TAKES_DECAY,
     .title = "Error against decay", .axis_title = "Weight decay"},
    [LW_PENALTY_AXIS] =
    {.name = "penalty", .column = "penalty", .label = "penalty",
     CHOICE(penalty, LW_PENALTY_COUNT, lw_penalty_name, lw_penalty_parse), .usual.number = LW_PENALTY_I,
     .takes = LW_TAKES_DECAY, .matters = has_decay,
     .title = "Error by penalty", .axis_title = "Penalty"},

    {.name = "learning-rate", .column = "learning_rate", .label = "rate", .always_labelled = true,
     NUMBER(learning_rate, positive), .usual.number = 0.01,
     .takes = LW_TAKES_RATE,
     .title = "Error against learning rate", .axis_title = "Learning rate"},

    {.name = "momentum", .column = "momentum", .label = "momentum", .always_labelled = true,
     NUMBER(momentum, share), .usual.number = 0.9,
     .takes = LW_TAKES_MOMENTUM,
     .title = "Error against momentum", .axis_title = "Momentum"},

    {.name = "temper", .column = "temper", .label = "temper",
     NUMBER(temper, positive), .usual.number = 1,
     .takes = LW_TAKES_TEMPER,
     .title = "Error against temper", .axis_title = "Temper"},

    {.name = "steepness", .column = "steepness", .label = "steepness",
     NUMBER(steepness, positive), .usual.number = 1,
     .needs_random_start = true,
     .title = "Error against steepness", .axis_title = "Steepness"},
};
// clang-format on

const size_t lw_hyperparameter_count = LW_COUNT(lw_hyperparameters);
_Static_assert(LW_COUNT(lw_hyperparameters) <= LW_MOST_AXES, "raise LW_MOST_AXES");

const lw_switch lw_switches[] = {
    {.name = "relevance", .field = offsetof(lw_configuration, relevance), .is_labelled = true},
    {.name = "sparse", .field = offsetof(lw_configuration, sparse), .is_labelled = true},
    {.name = "shared-noise", .field = offsetof(lw_configuration, shared_noise), .is_labelled = true},
    {.name = "bypass", .field = offsetof(lw_configuration, bypass), .is_labelled = true},
    {.name = "mean", .field = offsetof(lw_configuration, is_mean), .is_labelled = true},
    {.name = "short-memory", .field = offsetof(lw_configuration, short_memory)},
    {.name = "single-precision", .field = offsetof(lw_configuration, single)},
};
const size_t lw_switch_count = LW_COUNT(lw_switches);

bool lw_switch_is_on(const lw_switch *row, const lw_configuration *configuration) {
    return *(const bool *)((const char *)configuration + row->field);
}

void lw_switch_set(const lw_switch *row, lw_configuration *configuration, bool on) {
    *(bool *)((char *)configuration + row->field) = on;
}

unsigned lw_method_takes(lw_method method, bool line_search) {
    const unsigned takes = lw_method_describe(method)->takes;
    const bool searches = line_search && (takes & LW_TAKES_LINE_SEARCH);
    return searches ? takes & ~(unsigned)LW_TAKES_RATE : takes;
}

bool lw_hyperparameter_applies(const lw_hyperparameter *row, unsigned takes) {
    return (takes & row->takes) == row->takes;
}

double lw_hyperparameter_value(const lw_hyperparameter *row, const lw_configuration *configuration) {
    const void *field = (const char *)configuration + row->field;
    return row->kind == LW_CHOICE ? *(const unsigned *)field : *(const double *)field;
}

void lw_hyperparameter_set(const lw_hyperparameter *row, lw_configuration *configuration, double value) {
    void *field = (char *)configuration + row->field;
    if (row->kind == LW_CHOICE)
        *(unsigned *)field = (unsigned)value;
    else
        *(double *)field = value;
}

lw_configuration lw_usual_configuration(lw_method method, bool line_search) {
    const unsigned takes = lw_method_takes(method, line_search);
    lw_configuration configuration = {0};
    for (size_t axis = 0; axis < lw_hyperparameter_count; axis++) {
        const lw_hyperparameter *row = &lw_hyperparameters[axis];
        if (row->kind == LW_NUMBER && !lw_hyperparameter_applies(row, takes))
            lw_hyperparameter_set(row, &configuration, NAN);
        else if (row->kind != LW_SHAPE_PART)
            lw_hyperparameter_set(row, &configuration, row->usual.number);
    }
    configuration.method = method;
    return configuration;
}

lw_shape_text lw_hyperparameter_word(const lw_hyperparameter *row, const lw_configuration *configuration) {
    if (row->kind == LW_SHAPE_PART)
        return row->shape_text(&configuration->shape);
    lw_shape_text word;
    snprintf(word.text, sizeof word.text, "%s", row->word((unsigned)lw_hyperparameter_value(row, configuration)));
    return word;
}

bool lw_hyperparameter_is_set(const lw_hyperparameter *row, const lw_configuration *configuration) {
    if (row->kind == LW_NUMBER)
        return !isnan(lw_hyperparameter_value(row, configuration));
    return lw_hyperparameter_applies(row, lw_method_describe(configuration->method)->takes);
}

bool lw_hyperparameter_matters(const lw_hyperparameter *row, const lw_configuration *configuration) {
    return lw_hyperparameter_is_set(row, configuration) && (!row->matters || row->matters(configuration));
}

#define APPEND(label, ...) snprintf(strchr((label)->text, 0), sizeof(label)->text - strlen((label)->text), __VA_ARGS__)

static void add_to_label(lw_label *label, const lw_hyperparameter *row, const lw_configuration *configuration) {
    if (!row->label || !lw_hyperparameter_is_set(row, configuration))
        return;
    const double value = lw_hyperparameter_value(row, configuration);
    if (value == row->usual.number && !row->always_labelled)
        return;
    if (row->kind == LW_NUMBER)
        APPEND(label, ", %s %.3g", row->label, value);
    else
        APPEND(label, ", %s %s", row->label, lw_hyperparameter_word(row, configuration).text);
}

/* The network and its method, then what every method has, and last the method's own settings. */
lw_label lw_configuration_label(const lw_configuration *configuration) {
    lw_label label = {""};
    const lw_shape_text activations = lw_activations_text(&configuration->shape);
    APPEND(&label, "%s", lw_hidden_text(&configuration->shape).text);
    if (strcmp(activations.text, lw_hyperparameters[LW_ACTIVATION_AXIS].usual.text) != 0)
        APPEND(&label, " %s", activations.text);
    APPEND(&label, " %s", method_word(configuration->method));
    for (size_t axis = 0; axis < lw_hyperparameter_count; axis++)
        if (!lw_hyperparameters[axis].takes)
            add_to_label(&label, &lw_hyperparameters[axis], configuration);
    for (size_t axis = 0; axis < lw_hyperparameter_count; axis++)
        if (lw_hyperparameters[axis].takes)
            add_to_label(&label, &lw_hyperparameters[axis], configuration);
    for (const lw_switch *row = lw_switches; row < lw_switches + lw_switch_count; row++)
        if (row->is_labelled && lw_switch_is_on(row, configuration))
            APPEND(&label, ", %s", row->name);
    if (!lw_same_treatment(configuration->treatment, NULL))
        APPEND(&label, ", %s", lw_treatment_label(configuration->treatment).text);
    return label;
}
