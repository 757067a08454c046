#include "dataset/treatment.h"

#include "transform/step.h"

#include <stdio.h>
#include <string.h>

/* A category's means are those of at most this many columns of y. */
enum { MOST_MEANS = 8 };
/* A label counts the columns whose names would take more bytes than this together. */
enum { MOST_NAME_BYTES = 32 };

lw_treatment *lw_treatment_create(const lw_schema *schema, const lw_treatment *like, lw_pool *pool) {
    const size_t count = schema->input_count + schema->target_count;
    lw_treatment *treatment = LW_NEW(pool, lw_treatment, 1);
    lw_column_treatment *columns = LW_NEW(pool, lw_column_treatment, count);
    if (!treatment || !columns)
        return NULL;
    if (like) {
        *treatment = *like;
        memcpy(columns, like->inputs, count * sizeof *columns);
    }
    treatment->schema = schema;
    treatment->inputs = columns;
    treatment->targets = columns + schema->input_count;
    return treatment;
}

const lw_column *lw_schema_column(const lw_schema *schema, size_t column) {
    return column < schema->input_count ? &schema->inputs[column] : &schema->targets[column - schema->input_count];
}

double lw_data_cell(const lw_data *data, size_t row, size_t column) {
    const size_t inputs = data->schema.input_count;
    if (column < inputs)
        return data->inputs[row * inputs + column];
    return data->targets[row * data->schema.target_count + column - inputs];
}

bool lw_treatment_valid(const lw_treatment *treatment) {
    for (size_t c = 0; c < lw_treated_columns(treatment); c++) {
        const lw_column_treatment asked = treatment->inputs[c];
        const bool is_category = lw_schema_column(treatment->schema, c)->level_count > 0;
        const bool takes_pieces = !is_category && c < treatment->schema->input_count;
        if (is_category ? asked.bend != LW_AS_IS : asked.by_means)
            return false;
        if (asked.bend > LW_POWER || asked.pieces > (takes_pieces ? LW_MOST_PIECES : 0))
            return false;
    }
    return treatment->components < treatment->schema->target_count && treatment->components <= LW_MOST_COMPONENTS;
}

static lw_column_treatment column_of(const lw_treatment *treatment, size_t column) {
    return treatment ? treatment->inputs[column] : (lw_column_treatment){0};
}

bool lw_same_treatment(const lw_treatment *a, const lw_treatment *b) {
    if (a == b)
        return true;
    for (size_t c = 0; c < lw_treated_columns(a ? a : b); c++) {
        const lw_column_treatment first = column_of(a, c), second = column_of(b, c);
        if (first.bend != second.bend || first.pieces != second.pieces || first.by_means != second.by_means)
            return false;
    }
    const lw_treatment plain = {0};
    const lw_treatment *first = a ? a : &plain, *second = b ? b : &plain;
    return first->clip == second->clip && first->limit == second->limit && first->whiten == second->whiten &&
           first->components == second->components;
}

size_t lw_treated_targets(const lw_schema *schema, const lw_treatment *treatment) {
    return treatment && treatment->components ? treatment->components : schema->target_count;
}

size_t lw_coded_width(const lw_treatment *treatment, size_t input) {
    if (!treatment->inputs[input].by_means)
        return lw_column_width(&treatment->schema->inputs[input]);
    return LW_MIN(lw_treated_targets(treatment->schema, treatment), MOST_MEANS);
}

size_t lw_treated_features(const lw_schema *schema, const lw_treatment *treatment) {
    if (!treatment)
        return lw_feature_count(schema);
    size_t width = 0;
    for (size_t i = 0; i < schema->input_count; i++)
        width += lw_coded_width(treatment, i) + treatment->inputs[i].pieces;
    return width;
}

#define APPEND(label, ...) snprintf(strchr((label)->text, 0), sizeof(label)->text - strlen((label)->text), __VA_ARGS__)

typedef enum { LOGGED, POWERED, PIECED, BY_MEANS } group;

static bool is_in(const lw_treatment *treatment, size_t column, group which) {
    const lw_column_treatment asked = treatment->inputs[column];
    const bool answers[] = {
        [LOGGED] = asked.bend == LW_LOG,
        [POWERED] = asked.bend == LW_POWER,
        [PIECED] = asked.pieces > 0,
        [BY_MEANS] = asked.by_means,
    };
    return answers[which];
}

/* Each entry follows a semicolon and a space: a comma would have to be quoted in the CSV files. */
static void list_columns(const lw_treatment *treatment, group which, bool of_targets, lw_treatment_text *list) {
    const size_t first = of_targets ? treatment->schema->input_count : 0;
    const size_t end = of_targets ? lw_treated_columns(treatment) : treatment->schema->input_count;
    size_t count = 0, bytes = 0;
    for (size_t c = first; c < end; c++) {
        count += is_in(treatment, c, which);
        bytes += is_in(treatment, c, which) ? strlen(lw_schema_column(treatment->schema, c)->name) + strlen("; ") : 0;
    }
    if (bytes > MOST_NAME_BYTES) {
        APPEND(list, "; %zu %s%s", count, of_targets ? "target" : "input", count > 1 ? "s" : "");
        return;
    }
    for (size_t c = first; c < end; c++)
        if (is_in(treatment, c, which))
            APPEND(list, "; %s", lw_schema_column(treatment->schema, c)->name);
}

/* Each part of a label follows a space. */
static void add_group(const lw_treatment *treatment, group which, const char *name, lw_treatment_text *label) {
    lw_treatment_text list = {""};
    list_columns(treatment, which, false, &list);
    list_columns(treatment, which, true, &list);
    if (*list.text)
        APPEND(label, " %s(%.*s)", name, 2 * MOST_NAME_BYTES, list.text + strlen("; "));
}

lw_treatment_text lw_treatment_label(const lw_treatment *treatment) {
    if (lw_same_treatment(treatment, NULL))
        return (lw_treatment_text){"none"};
    lw_treatment_text label = {""};
    add_group(treatment, BY_MEANS, "means", &label);
    add_group(treatment, LOGGED, "log", &label);
    add_group(treatment, POWERED, "power", &label);
    APPEND(&label, "%s%s%s", treatment->clip ? " clip" : "", treatment->limit ? " limit" : "",
           treatment->whiten ? " whiten" : "");
    size_t pieces = 0;
    for (size_t i = 0; i < treatment->schema->input_count; i++)
        pieces += treatment->inputs[i].pieces;
    if (pieces)
        APPEND(&label, " %zu", pieces);
    add_group(treatment, PIECED, "pieces", &label);
    if (treatment->components)
        APPEND(&label, " %zu component%s", treatment->components, treatment->components > 1 ? "s" : "");
    memmove(label.text, label.text + 1, strlen(label.text));
    return label;
}
