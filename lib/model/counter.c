#include "lib/model/counter.h"

#include <string.h>

const char *const run_clock_names[] = {"none", "cpu", "wall", "unknown", NULL};
const char *const method_names[] = {"counting", "sampling", "interval", NULL};

Counter counter_of_time(const char *name)
{
    if (!name)
        return (Counter){.name = COUNTER_TIME, .unit = UNIT_TIME, .clock = RUN_CLOCK_NONE};
    return (Counter){.name = g_intern_string(name), .unit = UNIT_TIME, .clock = RUN_CLOCK_UNKNOWN};
}

Counter counter_of_events(const char *name)
{
    const char *interned = g_intern_string(name);
    return (Counter){.name = interned, .unit = unit_counting(interned), .clock = RUN_CLOCK_UNKNOWN};
}

Counter counter_of_bytes(const char *name)
{
    return (Counter){.name = g_intern_string(name), .unit = UNIT_SIZE, .clock = RUN_CLOCK_UNKNOWN};
}

bool counter_counts_instructions(const Counter *counter)
{
    /* Those of perf, Valgrind and PAPI. */
    static const char *const names[] = {COUNTER_INSTRUCTIONS, "inst_retired.any", "Ir", "PAPI_TOT_INS"};
    const size_t length = strcspn(counter->name, ":"); /* perf adds modifiers, as in instructions:u */
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (length == strlen(names[i]) && g_ascii_strncasecmp(counter->name, names[i], length) == 0)
            return true;
    }
    return false;
}

const char *counter_general_name(const Counter *counter)
{
    if (unit_is_time(counter->unit))
        return COUNTER_TIME;
    return counter_counts_instructions(counter) ? COUNTER_INSTRUCTIONS : counter->name;
}

bool counter_is_exact(const Counter *counter)
{
    if (counter->method == METHOD_SAMPLING || counter->rounding > 0)
        return false;
    return counter_is_measured(counter) && !unit_is_time(counter->unit);
}

bool counter_follows_speed(const Counter *counter)
{
    if (unit_is_time(counter->unit))
        return true;
    /* perf's cycles and cpu-clock, PAPI_TOT_CYC, and Intel's cpu_clk_unhalted. */
    static const char *const signs[] = {"cyc", "clock", "clk", "samples"};
    g_autofree char *name = g_ascii_strdown(counter->name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (strstr(name, signs[i]))
            return true;
    }
    return false;
}

ThreadRule counter_thread_rule(const Counter *counter)
{
    return counter->clock == RUN_CLOCK_WALL ? THREADS_MAX : THREADS_SUM;
}

static bool check_same_measurement(const Counter *counter, const Counter *other, GError **error)
{
    if (!unit_equal(counter->unit, other->unit)) {
        return fail(error, ERROR_INPUT, "it gives %s in %s, but other files give it in %s; import them apart",
                    other->name, unit_name(other->unit), unit_name(counter->unit));
    }
    if (counter->clock != other->clock || counter->method != other->method) {
        return fail(error, ERROR_INPUT,
                    "it measures %s time by %s, but other files measure %s time by %s; import them apart",
                    run_clock_names[other->clock], method_names[other->method],
                    run_clock_names[counter->clock], method_names[counter->method]);
    }
    return true;
}

bool counter_absorb(Counter *counter, const Counter *other, GError **error)
{
    if (counter_is_measured(other)) {
        if (counter_is_measured(counter) && !check_same_measurement(counter, other, error))
            return false;
        counter->unit = other->unit;
        counter->clock = other->clock;
        counter->method = other->method;
    }
    counter->sample_period = MAX(counter->sample_period, other->sample_period);
    counter->rounding = MAX(counter->rounding, other->rounding);
    if (!figure_add(&counter->samples, other->samples))
        return fail_overflow(error);
    return true;
}

int counter_compare_claims(const Counter *a, const Counter *b)
{
    int order = COMPARE(unit_is_time(b->unit), unit_is_time(a->unit));
    if (order == 0)
        order = COMPARE(b->clock == RUN_CLOCK_WALL, a->clock == RUN_CLOCK_WALL);
    if (order == 0)
        order = COMPARE(counter_counts_instructions(b), counter_counts_instructions(a));
    if (order == 0)
        order = COMPARE(b->samples, a->samples);
    return order;
}
