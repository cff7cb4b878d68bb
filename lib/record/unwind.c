/* The recorder's private copy of the compiler's unwinder.
 *
 * The program's own copy cannot be used. If its libgcc was built against a glibc before 2.35, it looks for
 * unwind tables under the loader's lock; and any libgcc locks once code has been registered with it. A sample
 * that interrupts the holder of such a lock never returns.
 *
 * All of that is in _Unwind_Find_FDE. So record.mk links this file with the rest of libgcc_eh.a, which then
 * calls the one below, and hides those names from everything else. It also turns that code's calls of abort,
 * on a table that it cannot follow, into calls of pk_unwinder_failed. */
#include "lib/record/unwind.h"

#include <string.h>
#include <unwind.h>

#include "lib/record/recorder.h"

/* The .eh_frame_hdr section, as linkers write it (Linux Standard Base, "Exception Frames"). Its addresses are
 * relative to its own start. */
typedef struct {
    uint8_t version, section_encoding, count_encoding, entry_encoding;
    int32_t section;
    uint32_t count;
    struct {
        int32_t routine, description;
    } entries[]; /* in the order of their routines */
} UnwindIndex;

enum { ENCODING_UNSIGNED_32 = 0x03, ENCODING_SIGNED_32 = 0x0b, ENCODING_FROM_INDEX = 0x30 };

/* How a routine's description (its FDE) starts. Both fields are 64 bits wide under -mcmodel=large. */
typedef struct {
    uint32_t length, common_part;
    int32_t start; /* relative to this field */
    uint32_t size;
} Description;

/* libgcc's struct dwarf_eh_bases. */
typedef struct {
    uintptr_t text, data, routine;
} Bases;

const Description *_Unwind_Find_FDE(uintptr_t address, Bases *bases);

static bool is_searchable(const UnwindIndex *index)
{
    return index->version == 1 && (index->section_encoding & 0x0f) == ENCODING_SIGNED_32 &&
           index->count_encoding == ENCODING_UNSIGNED_32 &&
           index->entry_encoding == (ENCODING_FROM_INDEX | ENCODING_SIGNED_32);
}

static uintptr_t relative_to(const void *base, int32_t offset)
{
    return (uintptr_t)base + (uintptr_t)(intptr_t)offset;
}

static uint64_t code_size(const Description *description)
{
    /* In the wide form, `size` is the upper half of the start: 0 or all ones. */
    if (description->size != 0 && description->size != UINT32_MAX)
        return description->size;
    uint64_t wide_size = 0;
    if (description->length >= sizeof *description + sizeof wide_size)
        memcpy(&wide_size, description + 1, sizeof wide_size);
    return wide_size <= UINT32_MAX ? wide_size : 0;
}

const Description *_Unwind_Find_FDE(uintptr_t address, Bases *bases)
{
    *bases = (Bases){0};
    const UnwindIndex *index = pk_unwind_index(address);
    if (!index || !is_searchable(index))
        return NULL;
    uint32_t before = 0; /* entries known to start at or before the address */
    uint32_t after = index->count;
    while (before < after) {
        const uint32_t middle = before + (after - before) / 2;
        if (relative_to(index, index->entries[middle].routine) <= address) {
            before = middle + 1;
        } else {
            after = middle;
        }
    }
    if (before == 0)
        return NULL;
    const uintptr_t routine = relative_to(index, index->entries[before - 1].routine);
    const Description *description = (const void *)relative_to(index, index->entries[before - 1].description);
    if (address - routine >= code_size(description))
        return NULL;
    bases->routine = routine;
    return description;
}

uintptr_t pk_routine_at(uintptr_t address)
{
    Bases bases;
    _Unwind_Find_FDE(address, &bases);
    return bases.routine;
}

typedef struct {
    FrameVisitor *visit;
    void *data;
} Walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data)
{
    const Walk *walk = data;
    int interrupted = 0;
    MachineFrame frame = {.routine = _Unwind_GetRegionStart(context), .stack = _Unwind_GetCFA(context)};
    frame.next = _Unwind_GetIPInfo(context, &interrupted);
    frame.interrupted = interrupted;
    return frame.next && walk->visit(&frame, walk->data) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void pk_unwind(FrameVisitor *visit, void *data)
{
    /* The unwinder aborts if it cannot find its own frame, as in a static program without an index. */
    if (pk_routine_at((uintptr_t)visit_frame))
        _Unwind_Backtrace(visit_frame, &(Walk){visit, data});
}
