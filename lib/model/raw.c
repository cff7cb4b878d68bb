#include "lib/model/raw.h"

enum { FULL_SCALE = 65536 };

/* The C library maps an address to bin (address - low) / 2 * scale / 65536. The file does not hold the scale,
 * so it is worked out again as the library does, in single precision. */
BinLayout bin_layout(uint64_t low, uint64_t high, uint32_t bins, unsigned padding)
{
    BinLayout layout = {.low = low, .high = high, .bins = bins};
    const uint64_t code_bytes = high - low;
    const uint64_t histogram_bytes = (code_bytes / 2 + padding - 1) / padding * padding;
    if (bins == 0 || histogram_bytes / 2 != bins)
        return layout;
    if (histogram_bytes >= code_bytes) {
        layout.scale = FULL_SCALE;
    } else {
        layout.scale = (uint32_t)((float)histogram_bytes / (float)code_bytes * FULL_SCALE);
    }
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

/* The inverse of bin_start, for an offset from the layout's low end that lies in one of its bins. */
static WideFigure bin_at(const BinLayout *layout, uint64_t offset)
{
    if (layout->scale)
        return (WideFigure)(offset / 2) * layout->scale / FULL_SCALE;
    return (((WideFigure)offset + 1) * layout->bins - 1) / (layout->high - layout->low);
}

uint64_t bin_end_after(const BinLayout *layout, uint64_t address)
{
    if (address < layout->low || layout->bins == 0)
        return layout->low;
    if (address >= bin_start(layout, layout->bins))
        return bin_start(layout, layout->bins);
    return bin_start(layout, (uint64_t)bin_at(layout, address - layout->low) + 1);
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
