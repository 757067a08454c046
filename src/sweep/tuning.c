/* The values were set together, on generated tables and on training rows of the sets in docs/accuracy.md, and that page
 * has what they achieve. Where a comment gives only a reason, no trial of that value alone is on record. */
#include "sweep/tuning.h"

#include "base/memory.h"

/* What follows goes into the plan. A folder keeps its plan, so a change here affects only new sweeps. */

const lw_usual_settings lw_usual = {
    .restarts = 8,  /* a quarter of them is still two, which the rule for stuck starts needs */
    .folds = 5,     /* each fit keeps 80% of the rows */
    .epochs = 1000, /* as in MATLAB, like the next two */
    .patience = 6,
    .min_gradient = 1e-7,
    .damping = 0.1, /* short first steps, since a random start is far from any minimum */
};

/* From this many features, a matrix over the weights is too dear even for a narrow network; and from the second, for
 * one that needs hundreds of epochs. */
enum { WIDE = 100, FEW = 25 };

enum {
    ESSENTIAL = LW_IS_ESSENTIAL,
    LINEAR = LW_WITH_BYPASS | LW_IS_ESSENTIAL,
    MEAN = LW_IS_MEAN | LW_IS_ESSENTIAL,
    SURROGATE = LW_WITH_RELEVANCE | LW_WITH_BYPASS, /* for few, precise rows that lie near a plane or a power law */
    PRECISE = LW_WITH_RELEVANCE,                    /* ... or far from one: these halved the error on the simulations */
    CURVES = LW_WITH_RELEVANCE | LW_FOR_COMPONENTS, /* ... or that have many targets, as a spectrum does */
    TAPERED = LW_WITH_RELEVANCE | LW_TAPERS,
    SPARSE = LW_SPARSE
};

/* The candidates, in the order in which they are admitted while the screening's work lasts.
 *
 * `br` is best on smooth, precise data and wherever rows are few. Deep networks with a light, fixed decay are poor
 * alone but unlike one another, so their mean is good. Under `adam` they cost P a row and not P^2, so they can take
 * pieces, with which one network beat the whole fixed grid of 0.1.0 by 8% on concrete and on California's houses. The
 * best decay rose with the noise, from 0.03 on pol to 8 on the fish. A sparse decay keeps only the pieces that are
 * needed, and took 2% to 5% off the blend on pol, the diamonds and Ames's houses. */
// clang-format off
const lw_default_network lw_default_networks[] = {
    /* view            method    width, layers       prior steepness, rate epochs  rows         features   shares */
    /* The linear model, and the mean: the decay leaves their one unit nothing. */
    {LW_UNTREATED,     LW_LBFGS, 1,  1, LW_SOFTPLUS, 1e6,  1,   0,     10,  10,   {0, 0},      {0, 0},    1,  LINEAR},
    {LW_UNTREATED,     LW_LBFGS, 1,  1, LW_TANH,     1e6,  1,   0,     10,  10,   {0, 0},      {0, 0},    1,  MEAN},
    /* One of each kind. */
    {LW_UNTREATED,     LW_BR,    3,  1, LW_TANH,     1,    1,   0,     30,  200,  {0, 0},      {0, WIDE}, 1,  0},
    {LW_LIMITED,       LW_ADAM,  48, 3, LW_SOFTPLUS, 0.2,  1,   0.01,  0,   300,  {80, 0},     {0, 0},    1,  ESSENTIAL},
    {LW_INPUT_LOGS,    LW_BR,    20, 2, LW_TANH,     0.1,  0.4, 0,     100, 300,  {50, 0},     {0, WIDE}, 13, CURVES},
    {LW_MANY_PIECES,   LW_ADAM,  48, 3, LW_TANH,     0.2,  0.4, 0.01,  0,   100,  {80, 0},     {0, 0},    1,  SPARSE},
    {LW_ALL_LOGS,      LW_BR,    10, 1, LW_SOFTPLUS, 1,    0.4, 0,     60,  300,  {10, 0},     {0, 0},    2,  SURROGATE},
    {LW_UNTREATED,     LW_ADAM,  48, 3, LW_TANH,     0.15, 0.5, 0.01,  0,   300,  {300, 0},    {0, 0},    1,  0},
    {LW_ROUGH,         LW_ADAM,  48, 3, LW_TANH,     0.1,  0.4, 0.01,  0,   100,  {200, 0},    {0, 0},    1,  SPARSE},
    {LW_UNTREATED,     LW_BR,    10, 1, LW_TANH,     1,    1,   0,     50,  300,  {0, 0},      {0, WIDE}, 1,  0},
    {LW_UNTREATED,     LW_BR,    10, 1, LW_SOFTPLUS, 1,    0.4, 0,     60,  300,  {10, 0},     {0, 0},    2,  SURROGATE},
    {LW_LIMITED,       LW_ADAM,  32, 5, LW_SOFTPLUS, 0.03, 1,   0.01,  0,   400,  {1000, 0},   {0, 0},    1,  0},
    {LW_WHITENED,      LW_ADAM,  64, 3, LW_TANH,     0.05, 1,   0.004, 0,   80,   {5000, 0},   {0, 0},    1,  0},
    {LW_UNTREATED,     LW_BR,    48, 2, LW_TANH,     0.1,  6,   0,     80,  150,  {100, 0},    {0, 3},    2,  TAPERED},
    {LW_MANY_PIECES,   LW_ADAM,  48, 3, LW_TANH,     0.3,  1,   0.004, 0,   50,   {80, 0},     {0, 0},    1,  0},
    {LW_UNTREATED,     LW_BR,    20, 2, LW_SOFTPLUS, 1,    0.4, 0,     200, 500,  {30, 2000},  {0, FEW},  1,  TAPERED},
    {LW_ALL_LOGS,      LW_BR,    10, 2, LW_SOFTPLUS, 1,    0.4, 0,     200, 500,  {30, 2000},  {0, FEW},  1,  PRECISE},
    /* The same kinds with other decays, which suit other levels of noise. */
    {LW_MANY_PIECES,   LW_ADAM,  48, 3, LW_SOFTPLUS, 1,    1,   0.01,  0,   80,   {80, 0},     {0, 0},    1,  0},
    {LW_PIECES_EVENED, LW_ADAM,  48, 3, LW_TANH,     0.4,  0.4, 0.01,  0,   100,  {80, 0},     {0, 0},    1,  SPARSE},
    {LW_ROUGH,         LW_ADAM,  48, 3, LW_SOFTPLUS, 1,    1,   0.01,  0,   80,   {200, 0},    {0, 0},    1,  0},
    {LW_FEW_PIECES,    LW_ADAM,  32, 3, LW_TANH,     8,    1,   0.005, 0,   100,  {80, 3000},  {0, 0},    1,  0},
    {LW_CLIPPED,       LW_ADAM,  32, 3, LW_SOFTPLUS, 1,    1,   0.01,  0,   300,  {80, 3000},  {0, 0},    1,  0},
    {LW_UNTREATED,     LW_ADAM,  24, 5, LW_TANH,     0.1,  0.5, 0.01,  0,   500,  {300, 0},    {0, 0},    1,  0},
    {LW_UNTREATED,     LW_LBFGS, 8,  1, LW_TANH,     1,    1,   0,     50,  300,  {0, 0},      {WIDE, 0}, 1,  0},
    {LW_UNTREATED,     LW_LBFGS, 8,  1, LW_TANH,     10,   1,   0,     50,  300,  {0, 0},      {WIDE, 0}, 1,  0},
    {LW_UNTREATED,     LW_LBFGS, 8,  1, LW_TANH,     100,  1,   0,     50,  300,  {0, 0},      {WIDE, 0}, 1,  0},
    {LW_ALL_EVENED,    LW_BR,    16, 1, LW_TANH,     3,    1,   0,     80,  300,  {20, 0},     {0, WIDE}, 1,  0},
    {LW_MANY_PIECES,   LW_ADAM,  48, 3, LW_SOFTPLUS, 0.2,  1,   0.01,  0,   200,  {80, 5000},  {0, 0},    1,  0},
    {LW_MANY_PIECES,   LW_ADAM,  32, 5, LW_TANH,     0.2,  0.4, 0.01,  0,   100,  {1000, 0},   {0, 0},    1,  SPARSE},
    {LW_MANY_PIECES,   LW_ADAM,  48, 3, LW_TANH,     1.2,  0.4, 0.01,  0,   100,  {200, 5000}, {0, 0},    1,  SPARSE},
    {LW_UNTREATED,     LW_ADAM,  48, 3, LW_TANH,     0.07, 0.5, 0.01,  0,   300,  {300, 0},    {0, 0},    1,  SPARSE},
    {LW_EVENED,        LW_ADAM,  32, 4, LW_SOFTPLUS, 0.05, 1,   0.01,  0,   300,  {1000, 0},   {0, 0},    1,  SPARSE},
    {LW_ROUGH,         LW_ADAM,  48, 3, LW_TANH,     0.3,  1,   0.005, 0,   40,   {200, 0},    {0, 0},    1,  0},
    {LW_UNTREATED,     LW_BR,    12, 2, LW_TANH,     1,    1,   0,     50,  170,  {100, 0},    {0, WIDE}, 1,  0},
    {LW_UNTREATED,     LW_LM,    10, 3, LW_TANH,     0.1,  1,   0,     60,  80,   {500, 0},    {0, WIDE}, 1,  0},
    {LW_UNTREATED,     LW_BR,    28, 1, LW_TANH,     0.5,  1,   0,     80,  300,  {20, 2000},  {0, WIDE}, 1,  0},
    {LW_UNTREATED,     LW_BR,    10, 2, LW_SOFTPLUS, 2,    0.4, 0,     200, 500,  {30, 500},   {0, FEW},  1,  PRECISE},
    {LW_UNTREATED,     LW_BR,    20, 1, LW_TANH,     1,    0.4, 0,     200, 600,  {30, 500},   {0, FEW},  1,  PRECISE},
    {LW_ALL_LOGS,      LW_BR,    16, 1, LW_SOFTPLUS, 1,    0.4, 0,     300, 1000, {30, 300},   {0, FEW},  1,  SURROGATE},
    {LW_UNTREATED,     LW_BR,    7,  3, LW_SOFTPLUS, 1,    0.4, 0,     200, 500,  {30, 500},   {0, FEW},  1,  PRECISE},
    {LW_INPUT_LOGS,    LW_BR,    10, 1, LW_SOFTPLUS, 1,    0.4, 0,     60,  300,  {20, 2000},  {0, 0},    2,  SURROGATE},
    {LW_EVENED,        LW_BR,    16, 1, LW_TANH,     3,    1,   0,     80,  300,  {20, 2000},  {0, WIDE}, 1,  0},
    {LW_EVENED,        LW_ADAM,  32, 5, LW_TANH,     0.05, 0.4, 0.01,  0,   300,  {1000, 0},   {0, 0},    1,  0},
    {LW_UNTREATED,     LW_BR,    16, 2, LW_SOFTPLUS, 1,    1,   0,     80,  150,  {3000, 0},   {0, WIDE}, 1,  0},
    {LW_UNTREATED,     LW_ADAM,  48, 3, LW_TANH,     0.03, 1,   0.005, 0,   400,  {5000, 0},   {0, 0},    1,  0},
};
// clang-format on
const size_t lw_default_network_count = LW_COUNT(lw_default_networks);

const lw_view_rules lw_tuned_views = {
    /* Four pieces an input suited the noisy tables, and sixteen the precise ones. */
    .few_pieces = 4,
    .many_pieces = 16,
    /* Enough to map two coordinates finely. A network's cost grows with them. */
    .most_pieces = 256,
    /* Beyond this, the logarithm makes outliers of a target's few smallest values, which networks then chase. */
    .most_added_skew = 1,
    /* With less, the power would be near 1, and its networks would repeat others. */
    .least_skew = 0.5,
    /* Every member stores a number for each pair of whitened inputs. */
    .most_whitened = 40,
    .most_surveyed = WIDE,
    /* A matrix grows with the targets. Sixteen components held a spectrum of 50 targets better than its networks could.
     */
    .least_compressed = 6,
    .most_components = 16,
    .unexplained_share = 3e-6,
    /* With the rest of a sweep, this stays under a gigabyte. */
    .most_bytes = 5e8,
    .roughness =
        {
            .most_rows = 50000, /* these fix the finest bins' means to 5% of the residuals' deviation */
            .segments = 4,
            .passes = 8,
            .least_bins = 8,
            .most_bins = 128,
            .rows_each_bin = 3,
            .least_deviations = 4, /* chance seldom gives that, even among a hundred inputs */
            .least_gain = 0.005,
        },
};

const lw_sizing_rules lw_tuned_sizing = {
    /* A step of `adam` moves every weight by about the rate, so a unit with many inputs needs a smaller one. */
    .wide_features = WIDE,
    .wide_rate_share = 0.25,
    /* Larger batches cost less a row, and a large table still gives them enough steps. */
    .batches = {{0, 64}, {2000, 128}, {20000, 256}, {200000, 512}},
    /* Mini-batches learn by the step and not by the epoch, so this stands in for their least epochs. */
    .least_steps = 500,
    /* From here, widths grow with the fourth root of the rows. So a network's weights grow as the work does. */
    .widened_rows = 3000,
    .most_widening = 3,
    .width_step = 8, /* whole vectors */
    /* A network that the budget cannot pay for is halved in width, but not below this. */
    .least_width = 4,
    /* On 16 periods of a sine, two starts in three of 40x5 found them all, and one in six of a single layer of 64. */
    .taper = 8,
    /* A network that cannot afford this share of its least epochs would be ranked half-trained. */
    .least_epoch_share = 0.5,
};

const lw_budget_rules lw_tuned_budget = {
    /* The work grows with the root of the rows, between bounds. Small tables seldom use it all. */
    .work_at_1000_rows = 9e11,
    .least_work = 6e11,
    .most_work = 4e13,
    /* Fewer kinds of network suit a wide table. */
    .wide_work_share = 0.8,
    /* The first is seldom used up, and what the second leaves goes to the third. */
    .screening_share = 0.35,
    .shortlist_share = 0.4,
    .refit_share = 0.3,
    /* A network may cost the work over this many shares, and over a configuration's starts, which count as at least
     * the second figure. The cheap ones leave some to the dear. */
    .network_shares = 8,
    .least_starts = 6,
    /* With fewer rows, folds tell less than the evidence does. */
    .least_rows_for_folds = 20,
    /* A large table's folds' networks are much of its model, so they keep more of the rows. */
    .large_rows = 10000,
    .folds = 5,
    .large_folds = 10,
    /* One fold's rows are scored under weights that another has set. */
    .least_folds = 2,
    /* One run of rows, or a few groups, cannot stand for the rest. */
    .least_folds_if_dependent = 3,
    /* Folds are trained until about this many rows are held out, which also calibrate the error bars. */
    .held_rows = 3000,
    /* The networks for many targets are so dear that the refits, which err half as much as a fold's, need more. */
    .held_rows_for_components = 100,
    .refit_share_for_components = 0.55,
    /* This many rows tell a weak candidate from a strong one. */
    .screened_rows = 500,
    .most_screened = 3,
    /* The fewest that show the variance between starts, by which the refits are shared out. */
    .restarts = 2,
    /* The mean of M starts keeps 1/M of that variance, so more would gain little, and slow every prediction. */
    .refits = 24,
    .members = 64,
    /* Without folds the grid's own networks are the model. */
    .evidence_restarts = 8,
};

/* What follows is not in the plan. A change here also changes how a stopped sweep ends. */

const lw_shortlist_rules lw_tuned_shortlist = {
    /* Unlike networks make a better mean than any one kind, even where the work is short. */
    .least = 3,
    .most = 10,
    /* One start on a few hundred rows can be this far behind by chance. */
    .error_ratio = 1.25,
    /* Beyond what --ensemble asks for, so that the worst start of a configuration can be left out. */
    .spare_refits = 1,
    /* A member's share of its configuration's weight is its share of the rows, to this power. On a simulated
     * spectrum, networks with 80% of the rows had twice the error. On noisy data the shares matter little. */
    .row_share_power = 8,
    /* By evidence, a start's share is 1/e of that of the one this many places ahead. That took an eighth off the
     * typical simulation's error, and changed nothing on noisy tables. */
    .evidence_ranks = 6,
    /* So a member that lies twice as far from the others as is usual still has its whole share. */
    .stray_ratio = 4,
};

const lw_weighting_rules lw_tuned_weighting = {
    /* As if there were two rows for each of a full shortlist's configurations, on which it alone erred. */
    .shrinkage = 20,
    /* On simulations a few corner rows decide the squares, and gave weights to networks that were far worse inside. */
    .most_absolute_ratio = 2,
    /* Normal errors almost never go so far. */
    .far_residual = 4,
    /* These keep a simple table's model small. */
    .least_weight = 0.04,
    .least_gain = 1e-4,
    .least_scatter = 0.01,
};

const lw_start_rules lw_tuned_starts = {
    /* A weak first prior suits most data but can learn noise, and a strong one can miss a faint signal. */
    .priors = {{.alpha = 1, .beta = 20}, {.alpha = 10, .beta = 1}},
    .max_damping = 1e10, /* as in MATLAB */
    /* Standard scaling gives way to this much of an output activation's range, whose ends it can never reach. */
    .output_range_share = 0.9,
};

const lw_member_rules lw_tuned_members = {
    /* More would slow every prediction, and take off under 2% of the variance between starts. */
    .most = 64,
    /* An error 50% above the best quarter's. It is lenient on purpose: in trials the mean of unlike networks beat that
     * of the few with the best evidence. */
    .stuck_distance = 0.4,
    /* With both, pure noise is predicted within 5% of its mean's error: see tests/defaults_test.c. */
    .noise_error = 0.95,
    .clear_evidence = 3, /* odds of 20 to 1 */
};

const lw_blend_rules lw_tuned_blend = {
    /* In trials, choosing among blends this close was mostly chance, and more kinds of network made a safer mean. */
    .tolerance = 0.01,
    /* The refits' budget is shared, so each further configuration takes starts from the others. */
    .most = 4,
    /* Among many poor candidates, one would blend well by luck. */
    .candidates = 12,
    .candidate_tolerance = 0.12,
    /* The extrapolation from two starts is noisy, and its noise favours the configurations that scatter most. */
    .trusted_gain = 0.85,
    .most_gain = 0.35,
    .evidence_margin = 2, /* odds of 7 to 1 */
};

/* A few members' factors stand for all, which keeps the file small and predictions quick. */
const lw_factor_rules lw_tuned_factors = {
    .most = 3,
    .most_bytes = 4e6, /* one factor of 1,000 weights */
    .most_cost = 4e10, /* a few seconds of one core */
};

/* With these, 95% intervals cover 94% to 98% of the real tables' test rows in docs/accuracy.md. */
const lw_calibration_rules lw_tuned_calibration = {
    .coverage = 0.95,
    /* Fewer are not expected to have even one beyond that interval, and 60 have three. */
    .least_residuals = 20,
    .quantile_trust = 60,
    /* Inside the data the residuals may call for no gain at all, but far from it the bars must widen. */
    .own_share = 0.5,
};

const double lw_noise_r2 = 0.05;
