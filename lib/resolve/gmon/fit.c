/* A gmon file has no build id. What it does say of its program is where the code ends, and where the calls
 * are.
 */
#include "lib/binary/calls.h"
#include "lib/binary/names.h"
#include "lib/resolve/resolve_private.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_BYTES = 4096, RANGE_ROUNDING = 4, BSD_RANGE_ROUNDING = 16 };

/* The span of all histograms. */
static BinLayout profile_range(const RawProfile *raw)
{
    BinLayout range = {.low = UINT64_MAX};
    for (guint i = 0; i < raw->histograms->len; i++) {
        const BinLayout *layout = &g_array_index(raw->histograms, RawHistogram, i).layout;
        range.low = MIN(range.low, layout->low);
        range.high = MAX(range.high, layout->high);
    }
    return range;
}

static uint64_t rounding_of(const RawProfile *raw)
{
    return raw->bsd ? BSD_RANGE_ROUNDING : RANGE_ROUNDING;
}

/* Before glibc 2.27 a position-independent program wrote run-time addresses. */
uint64_t profile_bias(const RawProfile *raw, const Binary *binary)
{
    const BinaryInfo *info = binary_info(binary);
    const BinLayout range = profile_range(raw);
    if (!info->relocatable || raw->histograms->len == 0 || range.high < info->code_end)
        return 0;
    const uint64_t excess = range.high - info->code_end, bias = excess - excess % PAGE_BYTES;
    if (excess % PAGE_BYTES < rounding_of(raw) && bias <= range.low && range.low >= info->code_end)
        return bias;
    /* The file does not fit. If it is to be read anyway, its range most likely starts with the program. */
    return range.low >= info->code_end ? range.low - range.low % PAGE_BYTES : 0;
}

char *machine_misfit(const RawProfile *raw, const Binary *binary)
{
    const BinaryInfo *info = binary_info(binary);
    if (info->word_bytes == raw->word_bytes && info->big_endian == raw->big_endian)
        return NULL;
    return g_strdup_printf(
        "the profile is from a %u-bit %s-endian program, and this is a %u-bit %s-endian one",
        8 * raw->word_bytes, raw->big_endian ? "big" : "little", 8 * info->word_bytes,
        info->big_endian ? "big" : "little");
}

char *range_misfit(const RawProfile *raw, const Binary *binary)
{
    const uint64_t high = profile_range(raw).high - profile_bias(raw, binary),
                   end = binary_info(binary)->code_end;
    if (raw->histograms->len == 0 || high - end < rounding_of(raw))
        return NULL;
    return g_strdup_printf("the profiled code ends at 0x%" PRIx64 ", and this program's at 0x%" PRIx64, high,
                           end);
}

/* `from` is a return address rounded down to a multiple of this. */
static unsigned bucket_bytes(const RawProfile *raw)
{
    return 2 * raw->word_bytes;
}

/* A bucket can reach into several routines. The caller is the one that calls the callee there; else one that
 * calls through a pointer; else one that calls anything but the counting routine, which may have jumped on.
 */
static unsigned call_likelihood(Call call, const Symbol *callee)
{
    if (!call.found)
        return 0;
    if (!call.target)
        return 3;
    if (call.target == callee)
        return 4;
    return symbol_flags(call.target->name) & ROUTINE_OVERHEAD ? 1 : 2;
}

/* Code that starts a routine by counting it, through a pointer. */
static bool is_counting_call(const Binary *binary, const Symbol *holder, uint64_t address)
{
    for (uint64_t before = holder->address + 1; before < address; before++) {
        if (binary_call_before(binary, before).found)
            return false;
    }
    return true;
}

/* The stub through which a bucket calls a library, unless it calls several. */
static const Symbol *only_stub(const Binary *binary, uint64_t from, uint64_t end)
{
    const Symbol *stub = NULL;
    for (uint64_t address = from; address != end; address++) {
        const Symbol *target = binary_call_before(binary, address).target;
        if (!target || !target->stub || symbol_flags(target->name) & ROUTINE_OVERHEAD)
            continue;
        if (stub && stub != target)
            return NULL;
        stub = target;
    }
    return stub;
}

ArcEnds arc_ends(const RawProfile *raw, const Binary *binary, uint64_t from, uint64_t self)
{
    ArcEnds ends = {binary_symbol_at(binary, from), binary_symbol_at(binary, self), false};
    const uint64_t end = from + bucket_bytes(raw);
    if (self == IN_LIBRARY)
        ends.callee = only_stub(binary, from, end);
    /* In gmon.sum both ends are where routines or lines start, so the call before is another routine's. */
    if (ends.caller && ends.callee && ends.callee->address == self)
        return ends;
    const bool one_routine = ends.caller && ends.caller->address < from && end - 1 <= ends.caller->end;
    if (one_routine && !(ends.callee && strstr(ends.callee->name, ".part")))
        return ends;
    unsigned best = 1;
    for (uint64_t address = from; address != end; address++) {
        unsigned likelihood = call_likelihood(binary_call_before(binary, address), ends.callee);
        const Symbol *holder = likelihood || !ends.caller ? binary_symbol_at(binary, address - 1) : NULL;
        if (holder && likelihood == 3 && holder->address >= from && is_counting_call(binary, holder, address))
            likelihood = 1;
        if (holder && (likelihood > best || !ends.caller)) {
            best = MAX(best, likelihood);
            ends.caller = holder;
            ends.direct = likelihood == 4;
        }
    }
    return ends;
}

/* The kernel and makecontext plant return addresses that follow no call. */
static bool is_trampoline(const Symbol *symbol)
{
    return symbol && (g_str_has_prefix(symbol->name, "__restore") || strstr(symbol->name, "start_context") ||
                      strstr(symbol->name, "startcontext"));
}

typedef struct {
    const RawProfile *raw;
    const Binary *binary;
    uint64_t bias;
    bool *counted; /* by symbol: it is the callee of some arc */
} ArcCheck;

/* Arcs of one call site are neighbours in the file. */
static bool site_has_arc_to(const ArcCheck *check, guint index, const Symbol *target)
{
    enum { NEIGHBOURS = 64 };
    const GArray *arcs = check->raw->arcs;
    for (guint i = index - MIN(index, NEIGHBOURS); i < MIN(index + NEIGHBOURS, arcs->len); i++) {
        const RawArc *arc = &g_array_index(arcs, RawArc, i);
        if (arc->from == g_array_index(arcs, RawArc, index).from &&
            arc->self - check->bias >= target->address && arc->self - check->bias < target->end)
            return true;
    }
    return false;
}

/* A call to another routine explains an arc if that routine can have jumped on to the callee. */
static bool site_explains(const ArcCheck *check, guint index)
{
    const RawArc *arc = &g_array_index(check->raw->arcs, RawArc, index);
    const uint64_t from = arc->from - check->bias, self = arc->self - check->bias;
    const Symbol *callee = binary_symbol_at(check->binary, self);
    /* A program linked with -x has no symbols for its static routines, so calls to them cannot be told. */
    if (!callee && self <= binary_info(check->binary)->code_end)
        return true;
    if (callee && binary_calls_within(check->binary, from, from + bucket_bytes(check->raw), callee))
        return true;
    for (unsigned offset = 0; offset < bucket_bytes(check->raw); offset++) {
        const Call call = binary_call_before(check->binary, from + offset);
        if (call.found &&
            (!call.target || !check->counted[call.target - binary_info(check->binary)->symbols] ||
             site_has_arc_to(check, index, call.target)))
            return true;
    }
    return is_trampoline(binary_symbol_at(check->binary, from)) ||
           is_trampoline(binary_symbol_at(check->binary, from + bucket_bytes(check->raw) - 1));
}

char *arcs_misfit(const RawProfile *raw, const Binary *binary)
{
    enum { TOLERATED_ODD_SITES = 10 /* percent */ };
    const BinaryInfo *info = binary_info(binary);
    g_autofree bool *counted = g_new0(bool, info->symbol_count + 1);
    const ArcCheck check = {raw, binary, profile_bias(raw, binary), counted};
    const guint count = raw->arcs->len;
    guint homeless = 0, at_entry = 0, uncounted = 0, odd_sites = 0;
    for (guint i = 0; i < count; i++) {
        const uint64_t self = arc_self(&g_array_index(raw->arcs, RawArc, i), check.bias, info);
        if (self == IN_LIBRARY)
            continue;
        const Symbol *callee = binary_symbol_at(binary, self);
        homeless += !callee;
        at_entry += callee && callee->address == self;
        uncounted += !binary_call_before(binary, self).found;
        if (callee)
            counted[callee - info->symbols] = true;
    }
    /* In gmon.sum, gprof has moved both ends of each arc to the start of a routine or line. */
    if (at_entry > count / 2)
        return NULL;
    if (!binary_knows_calls(binary))
        uncounted = homeless;
    if (uncounted > 0) {
        return g_strdup_printf("%u of the profile's %u call arcs end where this program counts no calls",
                               uncounted, count);
    }
    for (guint i = 0; binary_knows_calls(binary) && i < count; i++)
        odd_sites += !site_explains(&check, i);
    if ((uint64_t)odd_sites * 100 <= (uint64_t)count * TOLERATED_ODD_SITES)
        return NULL;
    return g_strdup_printf("%u of the profile's %u call arcs start where this program makes no such call",
                           odd_sites, count);
}
