/* Which routines a gmon arc joins. The file gives the callee's address exactly. Of the caller's it gives only
 * the call site: the run of bytes that holds the return address. Safe on any thread. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/model/raw.h"

/* An arc at link-time addresses. */
typedef struct {
    uint64_t site; /* its first byte */
    uint64_t callee;
} ArcAddresses;

/* Stands for every callee beyond the program's code: a routine of a shared library that was built with -pg.
 */
#define CALLEE_IN_LIBRARY UINT64_MAX

static inline ArcAddresses arc_addresses(const RawArc *arc, uint64_t bias, uint64_t code_end)
{
    const uint64_t callee = arc->self - bias;
    return (ArcAddresses){.site = arc->from - bias, .callee = callee > code_end ? CALLEE_IN_LIBRARY : callee};
}

static inline unsigned call_site_bytes(const RawProfile *raw)
{
    return 2 * raw->word_bytes;
}

typedef struct {
    const Symbol *caller; /* either is NULL outside every symbol */
    const Symbol *callee;
    bool direct; /* the caller's code names the callee there; worked out only if the callee is a .part */
} ArcEnds;

ArcEnds arc_ends(const RawProfile *raw, const Binary *binary, ArcAddresses arc);
