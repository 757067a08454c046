#include "sweep/treatment_json.h"

#include <string.h>

static const char *const bends[] = {[LW_AS_IS] = "none", [LW_LOG] = "log", [LW_POWER] = "power"};

void lw_put_treatment(lw_json configuration, const lw_treatment *treatment) {
    if (lw_same_treatment(treatment, NULL))
        return;
    lw_put_text(configuration, "transform", lw_treatment_label(treatment).text);
    const lw_json object = lw_put_object(configuration, "transform_parts");
    const lw_json columns = lw_put_list(object, "columns");
    for (size_t c = 0; c < lw_treated_columns(treatment); c++) {
        const lw_column_treatment asked = treatment->inputs[c];
        if (asked.bend == LW_AS_IS && !asked.pieces && !asked.by_means)
            continue;
        const lw_json column = lw_put_object(columns, NULL);
        lw_put_count(column, "place", c);
        lw_put_text(column, "bend", bends[asked.bend]);
        lw_put_count(column, "pieces", asked.pieces);
        lw_put_flag(column, "by_means", asked.by_means);
    }
    lw_put_flag(object, "clip", treatment->clip);
    lw_put_flag(object, "limit", treatment->limit);
    lw_put_flag(object, "whiten", treatment->whiten);
    lw_put_count(object, "components", treatment->components);
}

/* SIZE_MAX, or nearly, for anything but a count. */
static size_t count_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? (size_t)json_integer_value(value) : SIZE_MAX;
}

static bool read_column(const json_t *column, const lw_treatment *treatment) {
    const size_t place = count_at(column, "place"), pieces = count_at(column, "pieces");
    const char *name = json_string_value(json_object_get(column, "bend"));
    if (place >= lw_treated_columns(treatment) || pieces > LW_MOST_PIECES || !name)
        return false;
    unsigned bend = 0;
    while (bend < LW_COUNT(bends) && strcmp(name, bends[bend]) != 0)
        bend++;
    treatment->inputs[place] = (lw_column_treatment){
        .bend = (lw_bend)bend,
        .pieces = (unsigned)pieces,
        .by_means = json_is_true(json_object_get(column, "by_means")),
    };
    return bend < LW_COUNT(bends);
}

bool lw_treatment_from_json(const json_t *configuration, const lw_schema *schema, lw_pool *pool,
                            const lw_treatment **treatment) {
    const json_t *object = json_object_get(configuration, "transform_parts");
    *treatment = NULL;
    if (!object)
        return true;
    lw_treatment *read = lw_treatment_create(schema, NULL, pool);
    if (!read)
        return false;
    const json_t *columns = json_object_get(object, "columns");
    for (size_t c = 0; c < json_array_size(columns); c++)
        if (!read_column(json_array_get(columns, c), read))
            return false;
    read->clip = json_is_true(json_object_get(object, "clip"));
    read->limit = json_is_true(json_object_get(object, "limit"));
    read->whiten = json_is_true(json_object_get(object, "whiten"));
    read->components = count_at(object, "components");
    *treatment = read;
    return lw_treatment_valid(read);
}
