#include "present/error_bars.h"

#include "model/law_json.h"
#include "predict/predict.h"

#include <math.h>

enum { SHOWN_SOURCES = 3, SHOWN_TARGETS = 12 };

/* How many times the largest deviation along the curve is the least. */
static double effect_of(const lw_curve *curve) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t k = 0; k < curve->count; k++) {
        low = fmin(low, curve->values[k]);
        high = fmax(high, curve->values[k]);
    }
    return exp(high - low);
}

/* NULL if none has an effect under the limit. */
static const lw_curve *strongest_under(const lw_law *law, double limit) {
    const lw_curve *best = NULL;
    for (size_t c = 0; c < law->curve_count; c++) {
        const double effect = effect_of(&law->curves[c]);
        if (effect < limit && (!best || effect > effect_of(best)))
            best = &law->curves[c];
    }
    return best;
}

static void print_sources(const lw_law *law, const char **features, FILE *out) {
    static const char *const leading[LW_FIRST_FEATURE] = {"the prediction", "the model's own variance"};
    const lw_curve *curve = strongest_under(law, INFINITY);
    for (size_t shown = 0; curve && shown < SHOWN_SOURCES; shown++) {
        const size_t source = curve->source;
        const char *name = source < LW_FIRST_FEATURE ? leading[source] : features[source - LW_FIRST_FEATURE];
        fprintf(out, "%s %.1f-fold with %s", shown ? "," : "; sd varies", effect_of(curve), name);
        curve = strongest_under(law, effect_of(curve));
    }
}

static void print_target(const lw_model *model, size_t target, const char **features, FILE *out) {
    const lw_reach reach = lw_model_reach(model, target, 0.95);
    fprintf(out, "  %s: 95%% from %+.2f to %+.2f sd", model->schema.targets[target].name, reach.below, reach.above);
    if (model->laws && (model->laws[target].below.count || model->laws[target].above.count))
        fputs(", stretched by the prediction", out);
    if (model->laws)
        print_sources(&model->laws[target], features, out);
    if (model->bounds && isfinite(model->bounds[target].low))
        fprintf(out, "; never under %g", model->bounds[target].low);
    if (model->bounds && isfinite(model->bounds[target].high))
        fprintf(out, "; never over %g", model->bounds[target].high);
    fputc('\n', out);
}

void lw_present_error_bars(lw_document *document, const lw_model *model) {
    lw_put_laws(document->json, model);
    const char **features = lw_feature_names(&model->schema, &document->pool);
    if (!features || (!model->laws && !model->bounds))
        return;
    const size_t targets = model->schema.target_count;
    fputs("\nError bars\n", document->out);
    for (size_t t = 0; t < LW_MIN(targets, SHOWN_TARGETS); t++)
        print_target(model, t, features, document->out);
    if (targets > SHOWN_TARGETS)
        fprintf(document->out, "  and %zu more targets\n", targets - SHOWN_TARGETS);
}
