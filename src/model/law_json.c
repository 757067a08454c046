#include "model/law_json.h"

#include <math.h>

static void put_curve(lw_json object, const lw_curve *curve) {
    lw_put_count(object, "source", curve->source);
    lw_put_numbers(object, "knots", curve->knots, curve->count);
    lw_put_numbers(object, "values", curve->values, curve->count);
}

static void put_law(lw_json object, const lw_law *law) {
    lw_put_numbers(object, "shape", law->shape.points, LW_SHAPE_POINTS);
    const lw_json curves = lw_put_list(object, "curves");
    for (size_t c = 0; c < law->curve_count; c++)
        put_curve(lw_put_object(curves, NULL), &law->curves[c]);
    if (law->below.count)
        put_curve(lw_put_object(object, "below"), &law->below);
    if (law->above.count)
        put_curve(lw_put_object(object, "above"), &law->above);
}

void lw_put_bounds(lw_json parent, const char *key, lw_bounds bounds) {
    lw_put_numbers(parent, key, (double[]){bounds.low, bounds.high}, 2);
}

void lw_put_laws(lw_json object, const lw_model *model) {
    if (model->laws) {
        const lw_json list = lw_put_list(object, "laws");
        for (size_t t = 0; t < model->schema.target_count; t++)
            put_law(lw_put_object(list, NULL), &model->laws[t]);
    }
    if (model->bounds) {
        const lw_json list = lw_put_list(object, "bounds");
        for (size_t t = 0; t < model->schema.target_count; t++)
            lw_put_bounds(list, NULL, model->bounds[t]);
    }
}

static bool read_numbers(const json_t *list, size_t count, double *numbers) {
    for (size_t i = 0; i < count; i++) {
        if (!json_is_number(json_array_get(list, i)))
            return false;
        numbers[i] = json_number_value(json_array_get(list, i));
    }
    return json_array_size(list) == count;
}

static bool read_rising(const json_t *list, size_t count, double *numbers) {
    if (!read_numbers(list, count, numbers))
        return false;
    for (size_t i = 1; i < count; i++)
        if (numbers[i] <= numbers[i - 1])
            return false;
    return true;
}

static bool read_curve(const json_t *json, size_t sources, lw_curve *curve) {
    const json_t *source = json_object_get(json, "source");
    const json_t *knots = json_object_get(json, "knots");
    curve->source = (size_t)json_integer_value(source);
    curve->count = json_array_size(knots);
    if (!json_is_integer(source) || curve->source >= sources || curve->count < 2 || curve->count > LW_MOST_KNOTS)
        return false;
    return read_rising(knots, curve->count, curve->knots) &&
           read_numbers(json_object_get(json, "values"), curve->count, curve->values);
}

static bool read_stretch(const json_t *json, lw_curve *curve) {
    return !json || read_curve(json, LW_BY_PREDICTION + 1, curve);
}

static bool read_law(const json_t *json, size_t sources, lw_pool *pool, lw_law *law) {
    const json_t *curves = json_object_get(json, "curves");
    law->curve_count = json_array_size(curves);
    law->curves = law->curve_count <= sources ? LW_NEW(pool, lw_curve, law->curve_count) : NULL;
    if (!law->curves || !json_is_array(curves))
        return false;
    for (size_t c = 0; c < law->curve_count; c++)
        if (!read_curve(json_array_get(curves, c), sources, &law->curves[c]))
            return false;
    return read_stretch(json_object_get(json, "below"), &law->below) &&
           read_stretch(json_object_get(json, "above"), &law->above) &&
           read_rising(json_object_get(json, "shape"), LW_SHAPE_POINTS, law->shape.points);
}

static double read_end(const json_t *json, double open) {
    if (json_is_null(json))
        return open;
    return json_is_number(json) ? json_number_value(json) : NAN;
}

bool lw_bounds_from_json(const json_t *json, lw_bounds *bounds) {
    bounds->low = read_end(json_array_get(json, 0), -INFINITY);
    bounds->high = read_end(json_array_get(json, 1), INFINITY);
    return json_array_size(json) == 2 && bounds->low < bounds->high;
}

static bool read_laws(const json_t *list, lw_model *model) {
    const size_t targets = model->schema.target_count;
    const size_t sources = LW_FIRST_FEATURE + lw_feature_count(&model->schema);
    model->laws = LW_NEW(&model->pool, lw_law, targets);
    for (size_t t = 0; model->laws && t < targets; t++)
        if (!read_law(json_array_get(list, t), sources, &model->pool, &model->laws[t]))
            return false;
    return model->laws && json_array_size(list) == targets;
}

static bool read_bounds(const json_t *list, lw_model *model) {
    const size_t targets = model->schema.target_count;
    model->bounds = LW_NEW(&model->pool, lw_bounds, targets);
    for (size_t t = 0; model->bounds && t < targets; t++)
        if (!lw_bounds_from_json(json_array_get(list, t), &model->bounds[t]))
            return false;
    return model->bounds && json_array_size(list) == targets;
}

bool lw_laws_from_json(const json_t *object, lw_model *model) {
    const json_t *laws = json_object_get(object, "laws");
    const json_t *bounds = json_object_get(object, "bounds");
    if (model->member_count == 0)
        return !laws && !bounds;
    return (!laws || read_laws(laws, model)) && (!bounds || read_bounds(bounds, model));
}
