/* Predictions and their variances, for every kind of model. lw_predict is the public face of this. */
#pragma once

#include "model/model.h"

/* Fails unless the data can stand for the model's columns, with its targets if they are wanted. */
lw_status lw_check_columns(const lw_model *model, const lw_data *data, bool with_targets, lw_error *error);

/* Rows x targets each, and NaN for a row that cannot be predicted. All but `means` may be NULL. */
typedef struct {
    double *means;
    double *deviations; /* NaN for a model without error bars */
    double *noises;     /* with deviations: the part of their squares that a row's precision divides */
    bool of_mean;       /* the deviations leave that part out */
} lw_fitted;

/* `inputs` are raw rows. It uses up to `threads` threads, and its results do not depend on how many. */
lw_status lw_predict_fitted(const lw_model *model, const double *inputs, size_t rows, unsigned threads,
                            const lw_fitted *fitted, lw_error *error);
lw_status lw_predict_rows(const lw_model *model, const double *inputs, size_t rows, unsigned threads, double *means,
                          double *deviations, lw_error *error);
/* The same with the model's own variances (or NULL): the part that `gain` multiplies. */
lw_status lw_predict_parts(const lw_model *model, const double *inputs, size_t rows, unsigned threads, double *means,
                           double *own_variances, lw_error *error);

/* Each prediction's derivative by each input, in the data's units: rows x targets x inputs. It is NaN for a category,
 * for a missing input, and for a row that cannot be predicted. */
lw_status lw_predict_slopes(const lw_model *model, const double *inputs, size_t rows, double *slopes, lw_error *error);

/* All that this process may use, unless the rows are too few to share. */
unsigned lw_default_threads(size_t rows);

/* Whether a raw row has a numeric input outside the training rows' range. */
bool lw_outside_training(const lw_model *model, const double *inputs);
/* Half the width of the central interval with this probability, in standard deviations. */
double lw_interval_width(double probability);
/* The same for Student's t. */
double lw_student_width(double probability, double freedom);

/* The ends of an interval less the prediction, in deviations, before its stretch and the target's bounds. */
typedef struct {
    double below, above;
} lw_reach;

/* For the interval that leaves equal tails. A regression's comes from Student's t, since few rows fix its noise. */
lw_reach lw_model_reach(const lw_model *model, size_t target, double probability);
/* The quantile of an observation that has this reach. */
double lw_interval_end(const lw_model *model, size_t target, double mean, double deviation, double reach);
/* Of an observation that lies z deviations above the prediction, in those units. */
double lw_model_log_density(const lw_model *model, size_t target, double mean, double z);

/* Roughly the multiply-adds that one row's prediction takes, for callers that bound their work. */
double lw_prediction_cost(const lw_model *model, bool with_variance);
