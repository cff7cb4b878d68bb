#include "lib/document/amount.h"

#include "lib/util/digits.h"

#include <math.h>

enum { MOST_DECIMALS = 9, MOST_LISTED_DECIMALS = 6 };

/* The error of a logarithm must not turn an exact power of ten into a further digit. */
#define LOGARITHM_SLACK 1e-6
#define LARGEST_FOR_PUT_DECIMAL 1e18

static const double powers_of_ten[MOST_DECIMALS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

/* ---- Digits ---- */

/* The magnitude in steps of the last decimal: 268 for 2.68. Divisors are powers of ten, so that the step is
 * exact and only the last operation can round. */
static double round_to_steps(double amount, double divisor, int decimals)
{
    const double power = powers_of_ten[decimals];
    if (divisor > power)
        return __builtin_rint(fabs(amount) / (divisor / power));
    return __builtin_rint(fabs(amount) * (power / divisor));
}

static void append_steps(GString *out, uint64_t steps, int decimals)
{
    char *room = string_extend(out, LONGEST_DIGITS + strlen("0."));
    string_end_at(out, put_decimal(room, steps, decimals));
}

static void append_rounded(GString *out, double amount, double divisor, int decimals)
{
    const double steps = round_to_steps(amount, divisor, decimals);
    if (amount < 0 && steps > 0)
        g_string_append_c(out, '-');
    if (steps < LARGEST_FOR_PUT_DECIMAL) {
        append_steps(out, (uint64_t)steps, decimals);
    } else {
        g_string_append_printf(out, "%.*f", decimals, fabs(amount) / divisor);
    }
}

void group_digits(GString *out, size_t start)
{
    enum { GROUP = 3 };
    const size_t first_digit = start + strspn(out->str + start, "-");
    for (size_t digits = strspn(out->str + first_digit, "0123456789"); digits > GROUP; digits -= GROUP)
        g_string_insert_c(out, (gssize)(first_digit + digits - GROUP), ',');
}

void append_number(GString *out, double number, int decimals)
{
    append_rounded(out, number, 1, decimals);
}

void append_signed_number(GString *out, double number, int decimals)
{
    if (number > 0 && round_to_steps(number, 1, decimals) > 0)
        g_string_append_c(out, '+');
    append_number(out, number, decimals);
}

/* Frees the text. */
static Words to_words(GString *text)
{
    Words words;
    g_strlcpy(words.text, text->str, sizeof words.text);
    g_string_free(text, TRUE);
    return words;
}

Words number_words(double number, int decimals)
{
    GString *text = g_string_new(NULL);
    append_number(text, number, decimals);
    return to_words(text);
}

Words percent_words(double percent, int decimals)
{
    GString *text = g_string_new(NULL);
    append_number(text, percent, decimals);
    g_string_append_c(text, '%');
    return to_words(text);
}

Words percent_change_words(double percent)
{
    Words words;
    if (fabs(percent) < 1) {
        g_snprintf(words.text, sizeof words.text, "%+.2g%%", percent);
    } else {
        g_snprintf(words.text, sizeof words.text, "%+.0f%%", percent);
    }
    return words;
}

/* ---- An amount that stands alone ---- */

/* Each name is a thousand of the one before. */
typedef struct {
    const char *const *names; /* NULL-terminated */
    const char *zero;
    bool whole_base; /* the first has no fractions */
} Multiples;

static const Multiples time_multiples = {
    .names = (const char *const[]){"ns", "us", "ms", "s", NULL},
    .zero = "0 s",
};

static const Multiples byte_multiples = {
    .names = (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", NULL},
    .zero = "0 B",
    .whole_base = true,
};

/* The bounds are the least numbers that round up to 100.0 and 10.00. */
static int decimals_for_three_digits(double number)
{
    if (number >= 99.95)
        return 0;
    return number >= 9.995 ? 1 : 2;
}

static void append_in_multiples(GString *out, double amount, const Multiples *multiples)
{
    if (amount == 0) {
        g_string_append(out, multiples->zero);
        return;
    }
    const char *const *name = multiples->names;
    double divisor = 1;
    while (name[1] && fabs(amount) / divisor >= 999.5) {
        name++;
        divisor *= 1000;
    }
    const bool whole = multiples->whole_base && name == multiples->names;
    append_rounded(out, amount, divisor, whole ? 0 : decimals_for_three_digits(fabs(amount) / divisor));
    g_string_append_c(out, ' ');
    string_put(out, *name, strlen(*name));
}

/* A decimal shows that it is an average. Below 1 it gets two significant digits, so as not to read as none.
 */
static void append_fractional_count(GString *out, double count)
{
    int decimals = fabs(count) >= 10 ? 1 : 2;
    if (fabs(count) < 1)
        decimals = MIN(MOST_DECIMALS, 1 - (int)floor(log10(fabs(count))));
    append_number(out, count, decimals);
    for (; decimals > 1 && out->str[out->len - 1] == '0'; decimals--)
        g_string_truncate(out, out->len - 1);
}

static void append_count(GString *out, double count, const char *counted)
{
    const size_t start = out->len;
    if (count == floor(count)) {
        append_number(out, count, 0);
    } else {
        append_fractional_count(out, count);
    }
    if (!counted)
        return;
    if (fabs(count) >= LEAST_GROUPED)
        group_digits(out, start);
    g_string_append_printf(out, " %s", counted);
}

void append_ratio(GString *out, double ratio)
{
    int decimals = decimals_for_three_digits(ratio);
    if (ratio > 0 && ratio < 1)
        decimals = MIN(MOST_DECIMALS, 2 - (int)floor(log10(ratio)));
    const size_t start = out->len;
    append_number(out, ratio, ratio == 0 ? 0 : decimals);
    group_digits(out, start);
}

Words ratio_words(double ratio)
{
    GString *text = g_string_new(NULL);
    append_ratio(text, ratio);
    return to_words(text);
}

static void append_amount(GString *out, double amount, Unit unit)
{
    switch (unit.quantity) {
    case QUANTITY_TIME:
        append_in_multiples(out, amount, &time_multiples);
        break;
    case QUANTITY_BYTES:
        append_in_multiples(out, amount, &byte_multiples);
        break;
    case QUANTITY_COUNT:
        append_count(out, amount / (double)unit_data_scale(unit), unit.counted);
        break;
    }
}

Words amount_words(double amount, Unit unit)
{
    GString *text = g_string_new(NULL);
    append_amount(text, amount, unit);
    return to_words(text);
}

/* ---- Amounts in a column ---- */

static Scale scale_without_decimals(Unit unit, TimeUnit time_unit)
{
    if (!unit_is_time(unit))
        return (Scale){.name = unit_name(unit), .divisor = (double)unit_data_scale(unit)};
    if (time_unit == TIME_UNIT_MICROSECOND)
        return (Scale){.name = "us", .divisor = MICROSECOND};
    if (time_unit == TIME_UNIT_MILLISECOND)
        return (Scale){.name = "ms", .divisor = MILLISECOND};
    return (Scale){.name = "s", .divisor = SECOND};
}

static int decimals_for_four_digits(double largest)
{
    if (largest >= 1000)
        return 1;
    if (largest >= 100)
        return 2;
    if (largest >= 0.5 || largest == 0)
        return 3;
    return MIN(MOST_DECIMALS, 3 - (int)floor(log10(largest)));
}

/* The fewest with which a step of this size shows. */
static int decimals_for_step(double step)
{
    const int decimals = (int)ceil(-log10(step) - LOGARITHM_SLACK);
    return MAX(0, decimals);
}

Scale scale_grouped_for(Scale scale, Unit unit, double largest)
{
    scale.grouped = !unit_is_time(unit) && largest / scale.divisor >= LEAST_GROUPED;
    return scale;
}

Scale scale_for_range(Unit unit, TimeUnit time_unit, AmountRange range)
{
    Scale scale = scale_without_decimals(unit, time_unit);
    if (unit_data_scale(unit) == 1) {
        scale.decimals = range.fractional ? 1 : 0;
        return scale_grouped_for(scale, unit, range.largest);
    }
    scale.decimals = decimals_for_four_digits(range.largest / scale.divisor);
    if (range.resolution > 0)
        scale.decimals = MIN(scale.decimals, decimals_for_step(range.resolution / scale.divisor));
    return scale_grouped_for(scale, unit, range.largest);
}

Scale scale_for_resolution(Unit unit, TimeUnit time_unit, double resolution)
{
    Scale scale = scale_without_decimals(unit, time_unit);
    if (resolution <= 0)
        resolution = unit_is_time(unit) ? MICROSECOND : 1;
    scale.decimals = MIN(MOST_LISTED_DECIMALS, decimals_for_step(resolution / scale.divisor));
    return scale;
}

void append_scaled(GString *out, double amount, Scale scale)
{
    const size_t start = out->len;
    append_rounded(out, amount, scale.divisor, scale.decimals);
    if (scale.grouped)
        group_digits(out, start);
}

Words scaled_words(double amount, Scale scale)
{
    GString *text = g_string_new(NULL);
    append_scaled(text, amount, scale);
    return to_words(text);
}

void append_per_call(GString *out, double amount, Unit unit)
{
    if (unit.quantity == QUANTITY_COUNT) {
        const double count = amount / (double)unit_data_scale(unit);
        const bool is_long = count >= LEAST_GROUPED;
        append_scaled(out, amount,
                      (Scale){.divisor = (double)unit_data_scale(unit),
                              .decimals = is_long ? 0 : 2,
                              .grouped = is_long});
    } else {
        append_amount(out, amount, unit);
    }
}

void append_whole_count(GString *out, int64_t count, bool fractional)
{
    if (count < 0)
        g_string_append_c(out, '-');
    append_steps(out, count < 0 ? -(uint64_t)count : (uint64_t)count, 0);
    if (fractional)
        g_string_append(out, ".0");
}

void append_average_count(GString *out, double count, bool fractional)
{
    /* A few calls on one of many peers are not none. */
    if (count > 0 && round_to_steps(count, 1, 1) == 0) {
        g_string_append(out, "<0.1");
    } else {
        append_number(out, count, fractional ? 1 : 0);
    }
}
