/* The names of a scaling study's rows. Each lasts as long as `labels`. */
#pragma once

#include "lib/compare/item_labels.h"
#include "lib/compare/scaling/study.h"

#define WAITING_ROW_NAME "<waiting for the slowest>"
#define REST_ROW_NAME "<unprofiled>"

static inline const char *part_name(Part part)
{
    return part == PART_WAITING ? WAITING_ROW_NAME : REST_ROW_NAME;
}

static inline const char *row_label(ItemLabels *labels, const Study *study, const StudyRow *row)
{
    return row->part == PART_ITEM ? item_label(labels, study->kind, row->item) : part_name(row->part);
}

/* For a sentence or a chart. */
static inline const char *row_words(ItemLabels *labels, const Study *study, const StudyRow *row)
{
    return row->part == PART_ITEM ? item_words(labels, study->kind, row->item) : part_name(row->part);
}
