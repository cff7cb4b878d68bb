#include "lib/resolve/gmon/fit.h"

#include "lib/binary/calls.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_BYTES = 4096, RANGE_ROUNDING = 4, BSD_RANGE_ROUNDING = 16 };

/* The span of all histograms. */
static BinLayout profiled_range(const RawProfile *raw)
{
    BinLayout range = {.low = UINT64_MAX};
    for (guint i = 0; i < raw->histograms->len; i++) {
        const BinLayout *layout = &g_array_index(raw->histograms, RawHistogram, i).layout;
        range.low = MIN(range.low, layout->low);
        range.high = MAX(range.high, layout->high);
    }
    return range;
}

/* The writer rounds the end of the code up to a multiple of this. */
static uint64_t range_rounding(const RawProfile *raw)
{
    return raw->bsd ? BSD_RANGE_ROUNDING : RANGE_ROUNDING;
}

static uint64_t page_start(uint64_t address)
{
    return address - address % PAGE_BYTES;
}

/* Before glibc 2.27 a position-independent program wrote run-time addresses. */
uint64_t profile_bias(const RawProfile *raw, const Binary *binary)
{
    const uint64_t code_end = binary->symbols->code_end;
    const BinLayout range = profiled_range(raw);
    if (!binary->relocatable || raw->histograms->len == 0 || range.low < code_end || range.high < code_end)
        return 0;
    const uint64_t excess = range.high - code_end;
    const uint64_t bias = page_start(excess);
    if (excess - bias < range_rounding(raw) && bias <= range.low)
        return bias;
    /* The file does not fit. If it is to be read anyway, its range most likely starts with the program. */
    return page_start(range.low);
}

static const char *byte_order_name(bool big_endian)
{
    return big_endian ? "big-endian" : "little-endian";
}

char *machine_mismatch(const RawProfile *raw, const Binary *binary)
{
    if (binary->word_bytes == raw->word_bytes && binary->big_endian == raw->big_endian)
        return NULL;
    return g_strdup_printf("the profile is from a %u-bit %s program, and this is a %u-bit %s one",
                           CHAR_BIT * raw->word_bytes, byte_order_name(raw->big_endian),
                           CHAR_BIT * binary->word_bytes, byte_order_name(binary->big_endian));
}

char *range_mismatch(const RawProfile *raw, const Binary *binary)
{
    if (raw->histograms->len == 0)
        return NULL;
    const uint64_t profiled_end = profiled_range(raw).high - profile_bias(raw, binary);
    const uint64_t code_end = binary->symbols->code_end;
    if (profiled_end - code_end < range_rounding(raw))
        return NULL;
    return g_strdup_printf("the profiled code ends at 0x%" PRIx64 ", and this program's at 0x%" PRIx64,
                           profiled_end, code_end);
}

/* ---- One arc, whatever else its file holds. `callee` is the symbol at its end, or NULL. ---- */

static bool ends_at_counter(const Binary *binary, ArcAddresses arc, const Symbol *callee)
{
    if (arc.callee == CALLEE_IN_LIBRARY)
        return true;
    return binary_knows_calls(binary) ? binary_call_before(binary, arc.callee).found : callee != NULL;
}

/* The kernel and makecontext plant return addresses that follow no call. */
static bool is_in_trampoline(const SymbolTable *symbols, uint64_t address)
{
    const Symbol *symbol = symbol_table_at(symbols, address);
    return symbol && (g_str_has_prefix(symbol->name, "__restore") || strstr(symbol->name, "start_context") ||
                      strstr(symbol->name, "startcontext"));
}

static ArcFit fit_of_site(const RawProfile *raw, const Binary *binary, ArcAddresses arc, const Symbol *callee)
{
    const uint64_t site_end = arc.site + call_site_bytes(raw);
    /* A program linked with -x has no symbols for its static routines, so calls to them cannot be told. */
    if (!binary_knows_calls(binary) || (arc.callee != CALLEE_IN_LIBRARY && !callee))
        return ARC_FITS;
    if (callee && binary_calls_within(binary, arc.site, site_end, callee))
        return ARC_FITS_DIRECTLY;
    for (uint64_t address = arc.site; address != site_end; address++) {
        const Call call = binary_call_before(binary, address);
        const bool may_lead_anywhere = call.found && (!call.target || call.target->stub);
        if (may_lead_anywhere)
            return ARC_FITS;
    }
    if (is_in_trampoline(binary->symbols, arc.site) || is_in_trampoline(binary->symbols, site_end - 1))
        return ARC_FITS;
    return ARC_SITE_IN_DOUBT;
}

ArcFit arc_fit(const RawProfile *raw, const Binary *binary, ArcAddresses arc, const Symbol *callee)
{
    return ends_at_counter(binary, arc, callee) ? fit_of_site(raw, binary, arc, callee) : ARC_END_IN_DOUBT;
}

/* ---- A file's arcs ---- */

typedef struct {
    const RawProfile *raw;
    const Binary *binary;
    uint64_t bias;
    bool *is_callee;      /* of some arc, by a symbol's position */
    guint at_entry;       /* arcs that end at the first byte of a routine */
    guint not_at_counter; /* arcs that end where no counting routine returns to */
} ArcCheck;

static ArcAddresses arc_at(const ArcCheck *check, guint position)
{
    return arc_addresses(&g_array_index(check->raw->arcs, RawArc, position), check->bias,
                         check->binary->symbols->code_end);
}

static const Symbol *callee_of(const ArcCheck *check, ArcAddresses arc)
{
    return arc.callee == CALLEE_IN_LIBRARY ? NULL : symbol_table_at(check->binary->symbols, arc.callee);
}

static void check_callees(ArcCheck *check)
{
    for (guint i = 0; i < check->raw->arcs->len; i++) {
        const ArcAddresses arc = arc_at(check, i);
        const Symbol *callee = callee_of(check, arc);
        if (callee)
            check->is_callee[symbol_table_position(check->binary->symbols, callee)] = true;
        if (callee && callee->address == arc.callee)
            check->at_entry++;
        if (!ends_at_counter(check->binary, arc, callee))
            check->not_at_counter++;
    }
}

static bool site_has_arc_to(const ArcCheck *check, guint position, const Symbol *target)
{
    const uint64_t site = arc_at(check, position).site;
    const guint first = position - MIN(position, SITE_NEIGHBOURS);
    const guint end = MIN(position + SITE_NEIGHBOURS, check->raw->arcs->len);
    for (guint i = first; i < end; i++) {
        const ArcAddresses arc = arc_at(check, i);
        if (arc.site == site && arc.callee >= target->address && arc.callee < target->end)
            return true;
    }
    return false;
}

/* A call to another routine explains an arc if that routine can have jumped on to the callee: it counts no
 * calls itself, or it counted them from this site too. */
static bool call_can_lead_on(const ArcCheck *check, guint position, const Symbol *target)
{
    if (!check->is_callee[symbol_table_position(check->binary->symbols, target)])
        return true;
    return site_has_arc_to(check, position, target);
}

static bool site_explains_arc(const ArcCheck *check, guint position)
{
    const ArcAddresses arc = arc_at(check, position);
    if (fit_of_site(check->raw, check->binary, arc, callee_of(check, arc)) != ARC_SITE_IN_DOUBT)
        return true;
    for (uint64_t address = arc.site; address != arc.site + call_site_bytes(check->raw); address++) {
        const Symbol *target = binary_call_before(check->binary, address).target;
        if (target && call_can_lead_on(check, position, target))
            return true;
    }
    return false;
}

static bool are_few_enough(guint unexplained, guint arcs)
{
    enum { ALLOWED_PERCENT_UNEXPLAINED = 10 };
    return (uint64_t)unexplained * 100 <= (uint64_t)arcs * ALLOWED_PERCENT_UNEXPLAINED;
}

bool arcs_surely_fit(const RawProfile *raw, ArcDoubts doubts)
{
    return doubts.ends == 0 && are_few_enough(doubts.sites, raw->arcs->len);
}

char *arcs_mismatch(const RawProfile *raw, const Binary *binary)
{
    const guint count = raw->arcs->len;
    g_autofree bool *is_callee = g_new0(bool, (size_t)binary->symbols->count + 1);
    ArcCheck check = {
        .raw = raw, .binary = binary, .bias = profile_bias(raw, binary), .is_callee = is_callee};
    check_callees(&check);
    /* In gmon.sum, gprof has moved both ends of each arc to the start of a routine or line. */
    if (check.at_entry > count / 2)
        return NULL;
    if (check.not_at_counter > 0) {
        return g_strdup_printf("%u of the profile's %u call arcs end where this program counts no calls",
                               check.not_at_counter, count);
    }
    guint unexplained = 0;
    for (guint i = 0; i < count; i++) {
        if (!site_explains_arc(&check, i))
            unexplained++;
    }
    if (are_few_enough(unexplained, count))
        return NULL;
    return g_strdup_printf("%u of the profile's %u call arcs start where this program makes no such call",
                           unexplained, count);
}
