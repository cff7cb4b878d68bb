/* The laws of a scaling study's rows, and the time that they give together at another size. */
#pragma once

#include "lib/compare/scaling/study.h"

typedef enum {
    PREDICTION_MADE,
    PREDICTION_TOO_FEW_SIZES,
    PREDICTION_ONLY_CONSTANTS,
    PREDICTION_POOR_FIT,
    PREDICTION_TOO_WIDE
} PredictionOutcome;

typedef struct {
    PredictionOutcome outcome;
    double unfitted_share; /* of the largest size's time, in rows that no law fits */
    Interval time;         /* these two if a size was asked for, and the prediction was made */
    const StudyRow *leader;
} Prediction;

/* Sets each row's law, and its `predicted` if the prediction is made. The outcome holds even if no size is
 * asked for. */
Prediction study_predict(Study *study);
