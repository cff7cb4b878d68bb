/* The routines of perf's frames. */
#include "formats/read/perf/namesakes.h"
#include "formats/read/perf/samples.h"
#include "lib/model/no_symbol.h"
#include "lib/model/runtime.h"

static PerfNamesakes *find_namesakes(const GPtrArray *sites)
{
    PerfNamesakes *namesakes = perf_namesakes_create();
    for (guint i = 0; i < sites->len; i++) {
        const PerfSite *site = sites->pdata[i];
        perf_namesakes_add(namesakes, &site->frame);
    }
    return namesakes;
}

static Id add_routine(Reading *reading, const PerfFrame *frame, const PerfNamesakes *namesakes)
{
    if (!frame->symbol)
        return catalog_add_no_symbol(reading->catalog, frame->object);
    const Id by_symbol = reading->resolver->routine(reading->resolver, frame->symbol);
    g_autofree char *scope = perf_namesakes_scope(namesakes, frame);
    if (!scope)
        return by_symbol;
    Routine namesake = *catalog_routine(reading->catalog, by_symbol);
    namesake.scope = scope;
    namesake.flags |= ROUTINE_SCOPE_IS_ADDRESS;
    return catalog_add_routine(reading->catalog, &namesake);
}

void perf_name_routines(const PerfSamples *samples, Reading *reading)
{
    g_autoptr(PerfNamesakes) own = reading->preview ? NULL : find_namesakes(samples->sites);
    const PerfNamesakes *namesakes = own ? own : reading->preview;
    for (guint i = 0; i < samples->sites->len; i++) {
        PerfSite *site = samples->sites->pdata[i];
        site->routine = add_routine(reading, &site->frame, namesakes);
        if (site->frame.object)
            routine_note_object(catalog_routine(reading->catalog, site->routine), site->frame.object);
    }
}
