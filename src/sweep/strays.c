#include "sweep/strays.h"

#include "predict/predict.h"
#include "select/consensus.h"
#include "sweep/probes.h"
#include "sweep/tuning.h"

/* Fills `values` (count x probes x targets), in the targets' deviations. */
static lw_status predict_each(const lw_model *model, const lw_member *members, size_t count, lw_probes probes,
                              unsigned threads, double *values, lw_error *error) {
    const size_t targets = model->schema.target_count, cells = probes.rows * targets;
    const double *deviations = model->profile.deviation + lw_feature_count(&model->schema);
    for (size_t m = 0; m < count; m++, values += cells) {
        lw_member member = members[m];
        lw_model alone = *model;
        alone.members = &member;
        alone.member_count = 1;
        LW_TRY(lw_predict_parts(&alone, probes.inputs, probes.rows, threads, values, NULL, error));
        for (size_t i = 0; i < cells; i++)
            values[i] /= deviations[i % targets];
    }
    return LW_OK;
}

static lw_status discount_among(const lw_model *model, lw_member *members, size_t count, lw_probes probes,
                                unsigned threads, lw_error *error) {
    LW_SCRATCH(scratch);
    const size_t cells = probes.rows * model->schema.target_count;
    double *values = LW_NEW(&scratch, double, lw_times(count, cells));
    double *shares = LW_NEW(&scratch, double, count);
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    LW_TRY(predict_each(model, members, count, probes, threads, values, error));
    for (size_t m = 0; m < count; m++)
        shares[m] = members[m].share;
    const lw_opinions opinions = {.values = values, .members = count, .cells = cells};
    LW_TRY(lw_favour_consensus(&opinions, lw_tuned_shortlist.stray_ratio, shares, error));
    for (size_t m = 0; m < count; m++)
        members[m].share = shares[m];
    return LW_OK;
}

/* A configuration's members follow one another. */
static size_t count_alike(const lw_plan *plan, lw_networks members, size_t first) {
    size_t end = first;
    while (end < members.count &&
           lw_configuration_of(plan, members.ids[end]) == lw_configuration_of(plan, members.ids[first]))
        end++;
    return end - first;
}

lw_status lw_discount_strays(const lw_trained *trained, lw_networks members, unsigned threads, lw_model *model,
                             lw_error *error) {
    LW_SCRATCH(scratch);
    const lw_population *population = trained->population;
    const lw_probes probes = lw_make_mixed_probes(population->data, population->folds, &scratch);
    if (scratch.failed)
        return LW_NO_MEMORY(error);
    for (size_t first = 0, count; first < members.count; first += count) {
        count = count_alike(population->plan, members, first);
        LW_TRY(discount_among(model, model->members + first, count, probes, threads, error));
    }
    return LW_OK;
}
