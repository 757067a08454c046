#include "sweep/sweep.h"

#include "base/system.h"
#include "dataset/split_note.h"
#include "predict/baselines.h"
#include "sweep/error_bars.h"
#include "sweep/judge.h"
#include "sweep/plan_json.h"
#include "sweep/screening.h"
#include "sweep/shards.h"
#include "sweep/stage.h"
#include "sweep/strays.h"

/* The guess of a dry run at how many configurations will be refitted. */
static const double expected_chosen = 2;

typedef struct {
    const lw_sweep_settings *settings;
    lw_outcome *outcome;
    const lw_plan *plan; /* the outcome's */
    lw_machine *machine;
    double started;
} sweep_job;

static sweep_job start_job(const lw_sweep_settings *settings, lw_outcome *outcome) {
    return (sweep_job){
        .settings = settings, .outcome = outcome, .plan = &outcome->identity.plan, .started = lw_seconds()};
}

static void end_job(sweep_job *job) {
    if (job->machine && !job->settings->dry_run)
        job->outcome->devices = lw_machine_use(job->machine);
    job->outcome->seconds = lw_seconds() - job->started;
    lw_machine_destroy(job->machine);
}

static lw_trained trained_in(const lw_outcome *outcome) {
    return (lw_trained){.population = &outcome->population, .ledger = outcome->ledger, .shortlist = outcome->shortlist};
}

static lw_status populate(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_data *data = outcome->identity.marked;
    const double bytes = lw_population_bytes(job->plan, data), available = (double)job->settings->machine.host_memory;
    if (bytes > available && !job->settings->dry_run)
        return LW_FAIL(error, LW_OUT_OF_MEMORY,
                       "%zu rows and a scaled copy for each fold need %s of memory, more than the %s available",
                       data->rows, lw_bytes_text(bytes).text, lw_bytes_text(available).text);
    return lw_population_create(job->plan, data, &outcome->pool, &outcome->population, error);
}

static size_t weight_count_of(const void *plan, uint64_t id) {
    return lw_weight_count(&lw_configuration_of(plan, id)->shape);
}

/* With a folder, the command is the one that started it. */
static const char *command_of(const sweep_job *job) {
    return job->settings->folder ? job->outcome->identity.manifest.command : job->settings->command;
}

static lw_status open_records(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    if (!(outcome->command = lw_pool_print(&outcome->pool, "%s -o out", command_of(job))))
        return LW_NO_MEMORY(error);
    const lw_ledger_settings ledger = {.folder = job->settings->folder,
                                       .identity = outcome->identity.manifest.identity,
                                       .id_limit = lw_id_limit(job->plan),
                                       .weight_count = weight_count_of,
                                       .context = job->plan,
                                       .shard = job->settings->shard,
                                       .observer = job->settings->machine.observer};
    LW_TRY(lw_ledger_open(&ledger, &outcome->ledger, error));
    outcome->results = lw_ledger_results(outcome->ledger);
    return LW_OK;
}

static lw_status log_run(const sweep_job *job, lw_error *error) {
    if (!job->settings->folder)
        return LW_OK;
    const lw_device_use use = lw_machine_use(job->machine);
    const lw_claim claim = lw_claim_of(job->settings, &job->outcome->identity);
    return lw_folder_log_run(&claim, job->settings->shard, use.name, use.hardware, error);
}

static lw_status place_stage(const sweep_job *job, lw_stage *stage, lw_error *error) {
    const lw_work work = lw_stage_work(stage);
    return lw_machine_place(job->machine, &work, error);
}

static lw_status train_stage(const sweep_job *job, const lw_stage *stage, lw_error *error) {
    const lw_sweep_settings *settings = job->settings;
    const lw_stage_means means = {.machine = job->machine,
                                  .ledger = job->outcome->ledger,
                                  .observer = settings->machine.observer,
                                  .checkpoint_every = settings->checkpoint_every,
                                  .deadline = job->started + settings->time_limit};
    lw_error why;
    const lw_status status = lw_stage_run(stage, &means, &why);
    if (status == LW_OK)
        return LW_OK;
    const bool can_resume = settings->folder && (status == LW_STOPPED || status == LW_DEVICE_ERROR);
    return LW_FAIL(error, status, "%s%s", why.message,
                   can_resume ? ". The work is saved: run the same command again to go on" : "");
}

/* Chooses the configurations, and so the refits. */
static lw_status choose(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_trained grid = trained_in(outcome);
    LW_TRY(lw_grid_networks(job->plan, &outcome->shortlist, &outcome->pool, &outcome->grid, error));
    outcome->networks = outcome->grid.count;
    LW_TRY(lw_choose(&grid, &outcome->pool, &outcome->choice, error));
    if (job->settings->folder)
        LW_TRY(lw_recall_choice(job->settings->folder, job->plan, &outcome->pool, &outcome->choice, error));
    return lw_chosen_refits(job->plan, &outcome->choice.chosen, &outcome->pool, &outcome->refits, error);
}

static lw_stage refit_stage(const lw_outcome *outcome) {
    return (lw_stage){.name = "Refitting", .population = &outcome->population, .networks = outcome->refits};
}

static lw_status list_members(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_trained trained = trained_in(outcome);
    lw_summary *ranked = outcome->choice.ranked;
    LW_TRY(lw_final_members(&trained, &outcome->choice.chosen, &outcome->pool, &outcome->members, error));
    for (size_t m = 0; m < outcome->members.count; m++) {
        const lw_place place = lw_place_of(job->plan, outcome->members.ids[m]);
        ranked[lw_rank_of(ranked, place.configuration)].members++;
    }
    return LW_OK;
}

static lw_status record_training(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_plan *plan = job->plan;
    const lw_population *population = &outcome->population;
    const lw_machine_request *machine = &job->settings->machine;
    const lw_configuration *winner = &plan->configurations[outcome->choice.chosen.configurations[0]];
    lw_model *model = outcome->model;
    model->training = (lw_provenance){
        .command = lw_pool_print(&model->pool, "%s", command_of(job)),
        .method = lw_method_describe(winner->method)->name,
        .best = lw_pool_print(&model->pool, "%s", lw_configuration_label(winner).text),
        .networks = outcome->grid.count + outcome->refits.count,
        .ranked_by = plan->configuration_count > 1 ? lw_ranking_name(plan->ranking) : NULL,
    };
    if (model->pool.failed)
        return LW_NO_MEMORY(error);
    LW_TRY(lw_predict_data(model, population->data, machine->threads, &outcome->pool, &outcome->fitted, error));
    LW_TRY(lw_record_scores(model, population->data, population->roles, &outcome->fitted, machine->observer, error));
    return lw_record_skill(model, population->data, population->roles, &outcome->fitted, error);
}

static lw_status make_model(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_trained trained = trained_in(outcome);
    const unsigned threads = job->settings->machine.threads;
    double *held_rmse = LW_NEW(&outcome->pool, double, outcome->population.data->schema.target_count);
    if (!held_rmse)
        return LW_NO_MEMORY(error);
    lw_assembly final;
    const lw_status assembled = lw_assemble(&trained, outcome->members, threads, &final, error);
    outcome->model = final.model;
    LW_TRY(assembled);
    if (outcome->members.shares)
        LW_TRY(lw_discount_strays(&trained, outcome->members, threads, final.model, error));
    LW_TRY(lw_add_baselines(final.model, outcome->population.data, outcome->population.roles, error));
    LW_TRY(lw_add_error_bars(&trained, &outcome->choice.chosen, &final, threads, held_rmse, error));
    LW_TRY(record_training(job, error));
    const lw_assessed subject = {.model = final.model, .held_rmse = held_rmse, .best_member = outcome->members.ids[0]};
    LW_TRY(lw_assess(&trained, &subject, threads, &outcome->pool, &outcome->assessment, error));
    return lw_judge_outcome(outcome, final.effective_parameters, error);
}

/* From the choice, with its refits placed, to the model. */
static lw_status conclude(const sweep_job *job, const lw_stage *refits, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const char *folder = job->settings->folder;
    const lw_claim claim = lw_claim_of(job->settings, &outcome->identity);
    if (folder && outcome->choice.chosen.count)
        LW_TRY(lw_folder_save_choice(&claim, &outcome->choice.chosen, error));
    LW_TRY(train_stage(job, refits, error));
    LW_TRY(list_members(job, error));
    if (outcome->members.count)
        LW_TRY(make_model(job, error));
    if (folder) {
        const time_t started = time(NULL) - (time_t)ceil(lw_seconds() - job->started);
        lw_folder_tidy(folder, started);
    }
    outcome->ending = LW_CONCLUDED;
    return LW_OK;
}

/* As a share of the first stage's work. */
static double later_work(const sweep_job *job, const lw_stage *grid) {
    const lw_plan *plan = job->plan;
    const size_t shards = job->settings->shard.count;
    if (!plan->refits.most || (shards && !lw_is_search(plan)))
        return 0;
    if (!(plan->refits.cost > 0) && !lw_is_search(plan))
        return expected_chosen / (double)(plan->configuration_count * plan->folds);
    double cost = 0;
    for (size_t i = 0; i < grid->networks.count; i++) {
        lw_task task;
        lw_task_of(grid->population, grid->networks.ids[i], &task);
        cost += task.cost;
    }
    /* A search's cheap networks may not use up its budget. */
    const double starts = (double)(plan->folds * plan->restarts);
    const double shortlist = fmin(plan->search.cost, starts * cost / (double)LW_MAX(plan->search.screened_folds, 1));
    return (shards ? shortlist / (double)shards : shortlist + plan->refits.cost) / cost;
}

static lw_status forecast(const sweep_job *job, lw_stage *grid, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_work work = lw_stage_work(grid);
    LW_TRY(lw_machine_forecast(job->machine, &work, &outcome->forecast, error));
    outcome->forecast.seconds *= 1 + later_work(job, grid);
    outcome->devices = outcome->forecast.use;
    outcome->ending = LW_FORECAST;
    return LW_OK;
}

/* Work that cannot run is refused before the folder is touched. */
static lw_status train_grid(const sweep_job *job, const lw_data *data, lw_stage *grid, lw_error *error) {
    LW_TRY(place_stage(job, grid, error));
    LW_TRY(lw_claim_folder(data, job->settings, lw_machine_use(job->machine).name, &job->outcome->identity, error));
    LW_TRY(log_run(job, error));
    LW_TRY(open_records(job, error));
    job->outcome->ending = LW_SHARD_DONE;
    return train_stage(job, grid, error);
}

static lw_stage training_stage(const sweep_job *job) {
    return (lw_stage){
        .name = "Training", .population = &job->outcome->population, .is_shard = job->settings->shard.count > 0};
}

static lw_stage screening_stage(const sweep_job *job) {
    return (lw_stage){.name = "Screening", .population = &job->outcome->population};
}

static lw_status train_shortlist(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const lw_trained screened = trained_in(outcome);
    const lw_claim claim = lw_claim_of(job->settings, &outcome->identity);
    LW_TRY(lw_draw_up_shortlist(&screened, &claim, true, &outcome->pool, &outcome->shortlist, error));
    lw_stage rest = training_stage(job);
    LW_TRY(lw_shard_networks(rest.population, &outcome->shortlist, job->settings->shard, &outcome->pool, &rest.networks,
                             error));
    outcome->networks += rest.networks.count;
    LW_TRY(place_stage(job, &rest, error));
    return train_stage(job, &rest, error);
}

lw_status lw_sweep_run(const lw_data *data, const lw_sweep_settings *settings, lw_outcome *outcome, lw_error *error) {
    __attribute__((cleanup(end_job))) sweep_job job = start_job(settings, outcome);
    LW_TRY(lw_machine_create(&settings->machine, &job.machine, error));
    LW_TRY(lw_identify(data, settings, &outcome->identity, error));
    lw_note_split(outcome->identity.marked, &job.plan->split, settings->plan.split_is_asked,
                  settings->machine.observer);
    lw_note_copies(outcome->identity.marked, settings->machine.observer);
    LW_TRY(populate(&job, error));

    lw_stage grid = lw_is_search(job.plan) ? screening_stage(&job) : training_stage(&job);
    LW_TRY(lw_first_networks(&outcome->population, settings->shard, &outcome->pool, &grid.networks, error));
    outcome->networks = grid.networks.count;
    if (settings->dry_run)
        return forecast(&job, &grid, error);
    LW_TRY(train_grid(&job, data, &grid, error));
    if (lw_is_search(job.plan))
        LW_TRY(train_shortlist(&job, error));
    if (settings->shard.count)
        return LW_OK;

    LW_TRY(choose(&job, error));
    lw_stage refits = refit_stage(outcome);
    LW_TRY(place_stage(&job, &refits, error));
    return conclude(&job, &refits, error);
}

static lw_status recall_shortlist(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    const char *folder = job->settings->folder;
    lw_networks screening;
    LW_TRY(lw_first_networks(&outcome->population, (lw_shard){0}, &outcome->pool, &screening, error));
    if (!lw_all_finished(outcome->ledger, screening))
        return LW_FAIL(error, LW_BAD_DATA,
                       "%s: the screening is unfinished; run the sweep's command, or all its shards, again to go on",
                       folder);
    const lw_trained screened = trained_in(outcome);
    const lw_claim claim = lw_claim_of(job->settings, &outcome->identity);
    return lw_draw_up_shortlist(&screened, &claim, false, &outcome->pool, &outcome->shortlist, error);
}

/* Takes up the finished grid in the job's folder. */
static lw_status reopen_grid(const sweep_job *job, lw_error *error) {
    lw_outcome *outcome = job->outcome;
    LW_TRY(lw_identify_folder(job->settings->folder, &outcome->identity, error));
    LW_TRY(populate(job, error));
    LW_TRY(open_records(job, error));
    if (lw_is_search(job->plan))
        LW_TRY(recall_shortlist(job, error));
    const lw_trained grid = trained_in(outcome);
    return lw_check_grid_finished(&grid, job->settings->folder, error);
}

lw_status lw_sweep_merge(const lw_sweep_settings *settings, lw_outcome *outcome, lw_error *error) {
    __attribute__((cleanup(end_job))) sweep_job job = start_job(settings, outcome);
    LW_TRY(lw_machine_create(&settings->machine, &job.machine, error));
    LW_TRY(reopen_grid(&job, error));
    if (settings->history_path && !job.plan->history)
        return LW_FAIL(error, LW_BAD_OPTION, "--history: the sweep in %s was run without it, so it kept none",
                       settings->folder);
    LW_TRY(choose(&job, error));
    lw_stage refits = refit_stage(outcome);
    LW_TRY(place_stage(&job, &refits, error));
    LW_TRY(log_run(&job, error));
    return conclude(&job, &refits, error);
}

lw_status lw_sweep_reopen(const lw_sweep_settings *settings, lw_outcome *outcome, lw_error *error) {
    const sweep_job job = start_job(settings, outcome);
    const char *folder = settings->folder;
    LW_TRY(reopen_grid(&job, error));
    LW_TRY(choose(&job, error));
    if (!lw_folder_has(folder, LW_SUMMARY_FILE) || !lw_all_finished(outcome->ledger, outcome->refits))
        return LW_FAIL(error, LW_BAD_DATA, "the sweep in %s is not finished: run `layerwise merge` on it first",
                       folder);
    LW_TRY(list_members(&job, error));
    outcome->ending = LW_CONCLUDED;
    if (!outcome->members.count)
        return LW_OK;
    return lw_model_load(lw_path_in(folder, LW_MODEL_FILE).text, &outcome->model, error);
}

lw_status lw_check_not_diverged(const lw_outcome *outcome, lw_error *error) {
    const bool lost_all_refits = outcome->choice.chosen.count && !outcome->members.count;
    if (!outcome->choice.all_failed && !lost_all_refits)
        return LW_OK;
    const lw_plan *plan = outcome->population.plan;
    const bool has_rate = !isnan(plan->configurations[0].learning_rate);
    return LW_FAIL(error, LW_FIT_FAILED, "%s diverged, so there is no model; %s",
                   plan->ranking == LW_BY_FOLDS ? "all of a fit's networks, in every configuration," : "every network",
                   has_rate ? "try a smaller --learning-rate" : "check the data's range, and --scale");
}

void lw_outcome_clear(lw_outcome *outcome) {
    lw_model_destroy(outcome->model);
    lw_ledger_close(outcome->ledger);
    lw_pool_clear(&outcome->pool);
    lw_identity_clear(&outcome->identity);
}
