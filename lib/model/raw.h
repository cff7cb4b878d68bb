/* A gmon.out as it was written: addresses, not yet routines. lib/resolve turns it into rows. */
#pragma once

#include "lib/model/figure.h"

#include <glib.h>

/* Where a histogram's bins lie in the program. */
typedef struct {
    uint64_t low;
    uint64_t high; /* exclusive */
    uint32_t bins;
    uint32_t scale; /* of profil(3), 1 to 65536; 0 if the bins are spread evenly over the range */
} BinLayout;

/* `padding` is the multiple to which the writer rounds the bytes of its 16-bit bins. */
BinLayout bin_layout(uint64_t low, uint64_t high, uint32_t bins, unsigned padding);
bool bin_layout_equal(const BinLayout *a, const BinLayout *b);
uint64_t bin_start(const BinLayout *layout, uint64_t bin);         /* a bin ends where the next one starts */
uint64_t bin_end_after(const BinLayout *layout, uint64_t address); /* of the bin that holds the address */

typedef struct {
    uint32_t index;
    uint32_t samples;
} RawBin;

typedef struct {
    BinLayout layout;
    Figure period; /* what one sample stands for */
    RawBin *bins;  /* those with samples, in order */
    size_t count;
    uint64_t samples;     /* of all bins */
    uint32_t fullest_bin; /* its samples */
} RawHistogram;

typedef struct {
    uint64_t from; /* the return address into the caller, rounded down by the writer */
    uint64_t self; /* the return address of the callee's call to the counting routine */
    Figure calls;
} RawArc;

typedef struct {
    uint64_t address;
    Figure count;
} RawBlock;

typedef struct RawProfile {
    unsigned word_bytes; /* of an address: 4 or 8 */
    bool big_endian;
    bool bsd;
    GArray *histograms; /* RawHistogram */
    GArray *arcs;       /* RawArc */
    GArray *blocks;     /* RawBlock */
} RawProfile;

RawProfile *raw_profile_create(unsigned word_bytes, bool big_endian);
void raw_profile_destroy(RawProfile *raw);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RawProfile, raw_profile_destroy)
