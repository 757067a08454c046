/* Every tuned constant of the default sweep and of the choice. tuning.c gives each one's value and its evidence. */
#pragma once

#include "select/blend.h"
#include "select/calibrate.h"
#include "select/members.h"
#include "select/weighting.h"
#include "sweep/views.h"
#include "train/task.h"

/* What a plan takes where its option is not given. */
typedef struct {
    size_t restarts;
    unsigned folds;
    uint64_t epochs, patience;
    double min_gradient, damping;
} lw_usual_settings;

/* From `least` up to, but without, a `limit` that is above 0. */
typedef struct {
    size_t least, limit;
} lw_count_range;

enum {
    LW_WITH_RELEVANCE = 1,
    LW_WITH_BYPASS = 2,
    LW_IS_ESSENTIAL = 4,    /* it is tried whatever it costs */
    LW_TAPERS = 8,          /* its later layers are narrow */
    LW_FOR_COMPONENTS = 16, /* it is tried only on many targets */
    LW_SPARSE = 32,
    LW_IS_MEAN = 64
};

/* A network that the default sweep tries, on tables whose rows and features are in its ranges. */
typedef struct {
    lw_view view;
    lw_method method;
    unsigned width, layers;
    lw_activation activation;
    double prior; /* br's temper, or else the decay times the rows */
    double steepness, learning_rate;
    uint64_t least_epochs, most_epochs;
    lw_count_range rows, features;
    double shares; /* of the work that it may take, where most networks may take one */
    unsigned traits;
} lw_default_network;

/* How networks follow the table's size and their allowance. */
typedef struct {
    size_t wide_features;
    double wide_rate_share;
    struct {
        size_t least_rows, size;
    } batches[4]; /* by rising rows */
    size_t least_steps;
    double widened_rows, most_widening;
    unsigned width_step, least_width, taper;
    double least_epoch_share;
} lw_sizing_rules;

/* The default sweep's work at an effort of 1, in the units of lw_task_cost, and how it is spent. */
typedef struct {
    double work_at_1000_rows, least_work, most_work, wide_work_share;
    double screening_share, shortlist_share, refit_share;
    double network_shares, least_starts;
    size_t least_rows_for_folds, large_rows;
    unsigned folds, large_folds, least_folds, least_folds_if_dependent, most_screened;
    double held_rows, screened_rows;
    double held_rows_for_components, refit_share_for_components;
    size_t restarts, refits, members, evidence_restarts;
} lw_budget_rules;

/* Who goes on from a search's screening, and into its model. */
typedef struct {
    size_t least, most; /* configurations */
    double error_ratio; /* to the lowest, within which one with no weight may still go on */
    size_t spare_refits;
    double row_share_power, evidence_ranks, stray_ratio;
} lw_shortlist_rules;

/* How every network starts. */
typedef struct {
    struct {
        double alpha, beta;
    } priors[2]; /* br's restarts take them in turn */
    double max_damping;
    double output_range_share;
} lw_start_rules;

/* Which members keep a factor of their posterior. */
typedef struct {
    size_t most;
    double most_bytes, most_cost;
} lw_factor_rules;

extern const lw_usual_settings lw_usual;
extern const lw_default_network lw_default_networks[];
extern const size_t lw_default_network_count;
extern const lw_view_rules lw_tuned_views;
extern const lw_sizing_rules lw_tuned_sizing;
extern const lw_budget_rules lw_tuned_budget;
extern const lw_shortlist_rules lw_tuned_shortlist;
extern const lw_weighting_rules lw_tuned_weighting;
extern const lw_start_rules lw_tuned_starts;
extern const lw_member_rules lw_tuned_members;
extern const lw_blend_rules lw_tuned_blend;
extern const lw_factor_rules lw_tuned_factors;
extern const lw_calibration_rules lw_tuned_calibration;
/* A model that explains less of the training rows' variance than this has found nothing. */
extern const double lw_noise_r2;
