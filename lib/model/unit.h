/* What a figure measures. Code hands a unit on with its figures; lib/document/amount.h puts both in words. */
#pragma once

#include "lib/model/figure.h"

typedef enum {
    QUANTITY_TIME, /* in nanoseconds */
    QUANTITY_COUNT,
    QUANTITY_BYTES,
} Quantity;

/* A zeroed Unit is time. */
typedef struct {
    Quantity quantity;
    const char *counted; /* of a count: "cycles", borrowed; NULL for a bare number */
    Figure scale;        /* of a count with fractions: the power of ten that makes them whole; else 0 */
} Unit;

#define UNIT_TIME ((Unit){.quantity = QUANTITY_TIME})
#define UNIT_SIZE ((Unit){.quantity = QUANTITY_BYTES}) /* in bytes */
#define UNIT_NUMBER ((Unit){.quantity = QUANTITY_COUNT})

static inline Unit unit_counting(const char *counted)
{
    return (Unit){.quantity = QUANTITY_COUNT, .counted = counted};
}

/* For what holds of time alone, such as a limit in seconds. Printing an amount never needs it. */
static inline bool unit_is_time(Unit unit)
{
    return unit.quantity == QUANTITY_TIME;
}

/* For a sentence that must hold of any counter. */
static inline const char *unit_noun(Unit unit)
{
    return unit_is_time(unit) ? "time" : "cost";
}

bool unit_equal(Unit a, Unit b);

/* CSV, JSON and SQL give a figure divided by the scale, and call the result by the name: "seconds", "bytes",
 * "cycles", or "" for a bare number. */
Figure unit_data_scale(Unit unit);
const char *unit_name(Unit unit);
