#include "lib/document/trace.h"

/* Past this many, the number of dropped routines is given. */
enum { MOST_DOTS = 40 };

static void append_frame(GString *text, const TraceFrame *frame, const ShortNames *names)
{
    g_string_append(text, short_names_find(names, frame->name));
    if (frame->recursive)
        g_string_append_c(text, '*');
}

static void append_outer_frames(GString *text, const Trace *trace)
{
    if (trace->dropped > MOST_DOTS) {
        g_string_append_printf(text, "(%u more)", trace->dropped);
    } else if (trace->dropped > 0) {
        for (uint32_t i = 0; i < trace->dropped; i++)
            g_string_append_c(text, '.');
    } else if (trace->partial) {
        g_string_append_c(text, '?');
    }
}

static void spell_forward(GString *text, const Trace *trace, const ShortNames *names)
{
    append_outer_frames(text, trace);
    for (uint32_t i = trace->count; i-- > 0;) {
        g_string_append(text, trace->frames[i].joint);
        append_frame(text, &trace->frames[i], names);
    }
}

static void spell_backward(GString *text, const Trace *trace, const ShortNames *names)
{
    const bool has_outer_frames = trace->dropped > 0 || trace->partial;
    for (uint32_t i = 0; i < trace->count; i++) {
        append_frame(text, &trace->frames[i], names);
        if (i + 1 < trace->count || has_outer_frames)
            g_string_append(text, trace->frames[i].joint);
    }
    append_outer_frames(text, trace);
}

char *trace_spell(const Trace *trace, const ShortNames *names)
{
    GString *text = g_string_new(NULL);
    if (trace->forward) {
        spell_forward(text, trace, names);
    } else {
        spell_backward(text, trace, names);
    }
    return g_string_free(text, FALSE);
}

bool trace_drop_outermost(Trace *trace)
{
    uint32_t count = trace->count - 1;
    while (count > 0 && trace->frames[count - 1].is_statement)
        count--;
    if (count == 0)
        return false;
    trace->count = count;
    trace->dropped++;
    return true;
}
