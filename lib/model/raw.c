#include "lib/model/raw.h"

enum { FULL_SCALE = 65536 };

/* The C library maps an address to bin (address - low) / 2 * scale / 65536. The file does not hold the scale,
 * so it is worked out again as the library does, in single precision. */
BinLayout bin_layout(uint64_t low, uint64_t high, uint32_t bins, unsigned padding)
{
    BinLayout layout = {low, high, bins, 0};
    const uint64_t text = high - low, bytes = (text / 2 + padding - 1) / padding * padding;
    if (bins > 0 && bytes / 2 == bins)
        layout.scale = bytes >= text ? FULL_SCALE : (uint32_t)((float)bytes / (float)text * FULL_SCALE);
    return layout;
}

bool bin_layout_equal(const BinLayout *a, const BinLayout *b)
{
    return a->low == b->low && a->high == b->high && a->bins == b->bins && a->scale == b->scale;
}

uint64_t bin_start(const BinLayout *layout, uint64_t bin)
{
    if (layout->scale)
        return layout->low + 2 * ((bin * FULL_SCALE + layout->scale - 1) / layout->scale);
    return layout->low + (uint64_t)((WideFigure)(layout->high - layout->low) * bin / MAX(layout->bins, 1));
}

uint64_t bin_end_after(const BinLayout *layout, uint64_t address)
{
    uint64_t first = 0, last = layout->bins;
    while (first < last) {
        const uint64_t middle = (first + last) / 2;
        if (bin_start(layout, middle) > address) {
            last = middle;
        } else {
            first = middle + 1;
        }
    }
    return bin_start(layout, first);
}

static void clear_histogram(void *histogram)
{
    g_free(((RawHistogram *)histogram)->bins);
}

RawProfile *raw_profile_create(unsigned word_bytes, bool big_endian)
{
    RawProfile *raw = g_new(RawProfile, 1);
    *raw = (RawProfile){.word_bytes = word_bytes,
                        .big_endian = big_endian,
                        .histograms = g_array_new(FALSE, FALSE, sizeof(RawHistogram)),
                        .arcs = g_array_new(FALSE, FALSE, sizeof(RawArc)),
                        .blocks = g_array_new(FALSE, FALSE, sizeof(RawBlock))};
    g_array_set_clear_func(raw->histograms, clear_histogram);
    return raw;
}

void raw_profile_destroy(RawProfile *raw)
{
    if (!raw)
        return;
    g_array_unref(raw->histograms);
    g_array_unref(raw->arcs);
    g_array_unref(raw->blocks);
    g_free(raw);
}
