/* Amounts as people read them. An amount is a figure, or an average or difference of figures, in the base of
 * its Unit: nanoseconds, bytes, or what is counted.
 *
 * Everything here rounds alike: to the nearest, and from halfway to the even digit. An amount is scaled in
 * one operation, so that 2675000 ns is exactly halfway and gives 2.68 ms; printf, given the double nearest to
 * 2.675, gives 2.67. What rounds to zero has no sign.
 *
 * The page's script has the same rules, in lib/render/page/amount.js. */
#pragma once

#include "lib/model/unit.h"

#include <glib.h>

/* A short text returned by value: printf("%s", amount_words(time, unit).text). */
typedef struct {
    char text[96];
} Words;

#define NO_WORDS ((Words){.text = ""})

/* ---- An amount that stands alone ---- */

/* Times and sizes get three digits and a fitting multiple: "12.3 ms", "801 s", "1.20 MB". A count is given in
 * full, and an average of counts with a decimal or more: "4000 cycles", "12.5", "1.33", "0.0039". From a
 * million on, a named count has commas. The name of a count is the user's text, and is not escaped. */
Words amount_words(double amount, Unit unit);

/* With 0 to 9 decimals: "1.25", "12.5%". */
Words number_words(double number, int decimals);
Words percent_words(double percent, int decimals);
Words ratio_words(double ratio); /* as append_ratio */

/* With its sign: "+49%", and two digits of a change under 1%, however small: "-0.25%". */
Words percent_change_words(double percent);

/* ---- Amounts in a column. These allocate nothing, since tables have millions of them. ---- */

typedef enum {
    TIME_UNIT_NOT_CHOSEN,
    TIME_UNIT_SECOND,
    TIME_UNIT_MILLISECOND,
    TIME_UNIT_MICROSECOND
} TimeUnit;

/* What the amounts of a column share, so that they line up and the heading can name their unit. */
typedef struct {
    const char *name; /* "ms", "cycles" */
    double divisor;   /* how many of the unit's base make one `name` */
    int decimals;
    bool grouped; /* commas part the thousands */
} Scale;

/* What a column holds. */
typedef struct {
    double largest;    /* magnitude */
    double resolution; /* below which digits would be false precision; 0 if the amounts are exact */
    bool fractional;   /* some amount is not whole */
} AmountRange;

/* About four digits for the largest time; counts and bytes in full, with commas if any reaches 10,000. */
Scale scale_for_range(Unit unit, TimeUnit time_unit, AmountRange range);

/* Every digit down to the resolution or, if that is 0, to a microsecond or a whole count. */
Scale scale_for_resolution(Unit unit, TimeUnit time_unit, double resolution);

/* The same scale, with commas if it is not of time and the largest amount is long. */
Scale scale_grouped_for(Scale scale, Unit unit, double largest);

void append_scaled(GString *out, double amount, Scale scale); /* without the scale's name */
Words scaled_words(double amount, Scale scale);

/* An amount for each call. These differ too widely to share a scale, so a time or size names its own. */
void append_per_call(GString *out, double amount, Unit unit);

/* A whole count, exact to 64 bits, or an average of counts, both with one decimal if `fractional`. */
void append_whole_count(GString *out, int64_t count, bool fractional);
void append_average_count(GString *out, double count, bool fractional);

#define LEAST_GROUPED 1e4 /* the least count that is worth commas */

/* Puts commas into the number that starts there, and ends the text. */
void group_digits(GString *out, size_t start);

void append_ratio(GString *out, double ratio); /* "0.00123", "1.25", "2,400,000" */
void append_number(GString *out, double number, int decimals);
void append_signed_number(GString *out, double number, int decimals); /* "+1.5" */
