#include "lib/resolve/gmon/arc_ends.h"

#include "lib/binary/calls.h"
#include "lib/binary/names.h"

/* How well a call accounts for an arc, from worst to best. */
typedef enum {
    CALL_ABSENT,
    CALL_TO_COUNTER, /* to the counting routine, with which every routine starts */
    CALL_TO_ANOTHER, /* which may have jumped on to the callee */
    CALL_THROUGH_POINTER,
    CALL_TO_CALLEE,
} CallEvidence;

static bool is_counter(const Symbol *symbol)
{
    return symbol_flags(symbol->name) & ROUTINE_OVERHEAD;
}

static bool is_first_call(const Binary *binary, const Symbol *routine, uint64_t return_address)
{
    for (uint64_t address = routine->address + 1; address < return_address; address++) {
        if (binary_call_before(binary, address).found)
            return false;
    }
    return true;
}

static CallEvidence evidence_of(Call call, const Symbol *callee)
{
    if (!call.found)
        return CALL_ABSENT;
    if (!call.target)
        return CALL_THROUGH_POINTER;
    if (call.target == callee)
        return CALL_TO_CALLEE;
    return is_counter(call.target) ? CALL_TO_COUNTER : CALL_TO_ANOTHER;
}

/* The stub through which a site calls a library, unless it calls several. */
static const Symbol *only_stub(const Binary *binary, uint64_t site, uint64_t site_end)
{
    const Symbol *stub = NULL;
    for (uint64_t address = site; address != site_end; address++) {
        const Symbol *target = binary_call_before(binary, address).target;
        if (!target || !target->stub || is_counter(target))
            continue;
        if (stub && stub != target)
            return NULL;
        stub = target;
    }
    return stub;
}

/* A site can reach into several routines. The caller is the one with the best evidence; for want of any, the
 * first. */
static void choose_caller(const Binary *binary, uint64_t site, uint64_t site_end, ArcEnds *ends)
{
    CallEvidence best = CALL_TO_COUNTER;
    for (uint64_t address = site; address != site_end; address++) {
        CallEvidence evidence = evidence_of(binary_call_before(binary, address), ends->callee);
        if (ends->caller && evidence <= best)
            continue;
        const Symbol *routine = symbol_table_at(binary->symbols, address - 1);
        if (!routine)
            continue;
        /* Position-independent code calls the counting routine through a pointer. */
        if (evidence == CALL_THROUGH_POINTER && routine->address >= site &&
            is_first_call(binary, routine, address))
            evidence = CALL_TO_COUNTER;
        if (!ends->caller || evidence > best) {
            best = MAX(best, evidence);
            ends->caller = routine;
            ends->direct = evidence == CALL_TO_CALLEE;
        }
    }
}

ArcEnds arc_ends(const RawProfile *raw, const Binary *binary, ArcAddresses arc)
{
    const uint64_t site_end = arc.site + call_site_bytes(raw);
    ArcEnds ends = {.caller = symbol_table_at(binary->symbols, arc.site),
                    .callee = arc.callee == CALLEE_IN_LIBRARY ? only_stub(binary, arc.site, site_end)
                                                              : symbol_table_at(binary->symbols, arc.callee)};
    /* In gmon.sum both ends are where routines or lines start, so the call before is another routine's. */
    if (ends.caller && ends.callee && ends.callee->address == arc.callee)
        return ends;
    const bool in_one_routine =
        ends.caller && ends.caller->address < arc.site && site_end - 1 <= ends.caller->end;
    const bool into_part = ends.callee && ends.callee->part;
    if (!in_one_routine || into_part)
        choose_caller(binary, arc.site, site_end, &ends);
    return ends;
}
