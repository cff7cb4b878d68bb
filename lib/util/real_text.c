#include "lib/util/real_text.h"

#include "lib/util/digits.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

__extension__ typedef unsigned __int128 Wide;

/* Within these bounds, a double's mantissa times the power of ten that it needs fits in 128 bits. */
#define LEAST_EXACT 1e-8
#define MOST_EXACT 1e15

#define LEAST_WITH_ALL_DIGITS UINT64_C(100000000000000)

enum { LEAST_PLAIN_EXPONENT = -4 }; /* below it, %g writes an exponent */

/* real * 10^decimals, rounded as printf does: to the nearest, and from halfway to even. */
static uint64_t scale_exactly(double real, int decimals)
{
    int binary_exponent = 0;
    Wide scaled = (uint64_t)ldexp(frexp(real, &binary_exponent), DBL_MANT_DIG);
    for (int i = 0; i < decimals; i++)
        scaled *= 10;
    const int fraction_bits = DBL_MANT_DIG - binary_exponent;
    const uint64_t whole = (uint64_t)(scaled >> fraction_bits);
    const Wide fraction = scaled - ((Wide)whole << fraction_bits);
    const Wide half = (Wide)1 << (fraction_bits - 1);
    const bool rounds_up = fraction > half || (fraction == half && whole % 2 == 1);
    return rounds_up ? whole + 1 : whole;
}

static void append_without_trailing_zeros(GString *out, uint64_t digits, int decimals)
{
    while (decimals > 0 && digits % 10 == 0) {
        digits /= 10;
        decimals--;
    }
    char text[LONGEST_DIGITS + sizeof "0."];
    const char *end = put_decimal(text, digits, decimals);
    string_put(out, text, (size_t)(end - text));
}

/* False, with nothing written, for what is left to printf. */
static bool append_positive(GString *out, double real)
{
    if (!(real >= LEAST_EXACT && real < MOST_EXACT))
        return false;
    const int exponent = (int)floor(log10(real));
    const int decimals = REAL_DIGITS - 1 - exponent;
    if (decimals < 0)
        return false;
    const uint64_t digits = scale_exactly(real, decimals);
    /* Next to a power of ten, the logarithm or the rounding may have crossed it. */
    if (digits <= LEAST_WITH_ALL_DIGITS || digits >= 10 * LEAST_WITH_ALL_DIGITS)
        return false;
    if (exponent >= LEAST_PLAIN_EXPONENT) {
        append_without_trailing_zeros(out, digits, decimals);
        return true;
    }
    append_without_trailing_zeros(out, digits, REAL_DIGITS - 1);
    string_put(out, "e-0", strlen("e-0"));
    g_string_append_c(out, (char)('0' - exponent));
    return true;
}

void append_real(GString *out, double real)
{
    if (real == 0 && !signbit(real)) {
        g_string_append_c(out, '0');
        return;
    }
    if (append_positive(out, real))
        return;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, "%.*g", REAL_DIGITS, real);
    g_string_append(out, text);
}
