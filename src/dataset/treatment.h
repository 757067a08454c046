/* What a configuration asks to be done with a table's columns, before the scaling. Each fold fits it to its own rows
 * (dataset/treated_fold.h). Wherever one is taken, NULL stands for the plain treatment, which does nothing. */
#pragma once

#include "dataset/data.h"

/* A category with more levels than this is better coded by its means. */
enum { LW_MOST_PLAIN_LEVELS = 32, LW_MOST_PIECES = 4096 };

typedef enum { LW_AS_IS, LW_LOG, LW_POWER } lw_bend;

typedef struct {
    lw_bend bend;    /* of a numeric input, or a target */
    unsigned pieces; /* of a numeric input, which also stays beside them; or 0 */
    bool by_means;   /* of a category: the mean targets at a row's level stand in for a feature for each level */
} lw_column_treatment;

typedef struct {
    const lw_schema *schema;
    lw_column_treatment *inputs, *targets; /* one array: the targets follow the inputs */
    bool clip, limit, whiten;              /* the numeric inputs, in this order and after their bends */
    size_t components;                     /* of the bent targets, and fewer than those; or 0 */
} lw_treatment;

/* A copy of `like`. It borrows the schema. NULL without memory. */
lw_treatment *lw_treatment_create(const lw_schema *schema, const lw_treatment *like, lw_pool *pool);
/* Whether it asks of each column only what that kind of column allows, and keeps to the limits. */
bool lw_treatment_valid(const lw_treatment *treatment);
bool lw_same_treatment(const lw_treatment *a, const lw_treatment *b);

/* The inputs, and then the targets. */
static inline size_t lw_treated_columns(const lw_treatment *treatment) {
    return treatment->schema->input_count + treatment->schema->target_count;
}

/* Both count the columns in that order. */
const lw_column *lw_schema_column(const lw_schema *schema, size_t column);
double lw_data_cell(const lw_data *data, size_t row, size_t column);

/* The widths of x and of y, which are the same in every fold. */
size_t lw_treated_features(const lw_schema *schema, const lw_treatment *treatment);
size_t lw_treated_targets(const lw_schema *schema, const lw_treatment *treatment);
/* The columns that an input has once the categories are coded. */
size_t lw_coded_width(const lw_treatment *treatment, size_t input);

typedef struct {
    char text[400];
} lw_treatment_text;

/* "log(7 inputs; price) clip 256 pieces(lat; lon)", or "none". */
lw_treatment_text lw_treatment_label(const lw_treatment *treatment);
