/* A column's name is a chain of operations that ends in what was measured. So avg#inclusive#sum#time.duration
 * is the mean over ranks of the inclusive sum of time, but avg#time.duration is a mean over one rank's
 * snapshots. */
#include "formats/read/caliper/metrics.h"

#include "formats/scan.h"

#include <string.h>

#define MEASURE_TIME "time"
#define MEASURE_CALLS "calls"
#define MEASURE_SNAPSHOTS "count"

typedef struct {
    const char *measure; /* interned */
    Part part;
    bool inclusive;
    bool scaled;     /* by a factor that the file does not state */
    bool aggregated; /* it has an operation */
} Meaning;

static bool is_one_of(const char *text, const char *const *words)
{
    return text && g_strv_contains(words, text);
}
#define IS_ONE_OF(text, ...) is_one_of((text), (const char *const[]){__VA_ARGS__, NULL})

AttributeUse attribute_use(const Attribute *attribute)
{
    static const struct {
        const char *name;
        AttributeUse use;
    } known[] = {
        {"mpi.rank", USE_RANK},
        {"omp.thread.id", USE_THREAD_NUMBER},
        {"pthread.id", USE_THREAD_HANDLE},
        {"spot.channel", USE_CHANNEL},
        {"source.function#callpath.address", USE_STACK_FRAME},
        {"source.function#cali.sampler.pc", USE_SAMPLED_ROUTINE},
        {"sourceloc#cali.sampler.pc", USE_SAMPLED_LINE},
        {"module#cali.sampler.pc", USE_SAMPLED_MODULE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_str_equal(attribute->name, known[i].name))
            return known[i].use;
    }
    if (g_str_has_prefix(attribute->name, "event."))
        return g_str_has_prefix(attribute->name, "event.end#") ? USE_REGION_END : USE_NOTHING;
    return attribute->nested && !attribute->hidden ? USE_REGION : USE_FIGURE;
}

/* ---- One column ---- */

static bool parse_part(const char *operation, Part *part)
{
    static const char *const names[PART_COUNT] = {
        [PART_SUM] = "sum",  [PART_MIN] = "min",         [PART_MAX] = "max",
        [PART_MEAN] = "avg", [PART_RANKS] = "avg.count", [PART_VARIANCE] = "variance"};
    for (Part candidate = 0; candidate < PART_COUNT; candidate++) {
        if (g_str_equal(operation, names[candidate])) {
            *part = candidate;
            return true;
        }
    }
    return false;
}

static const char *general_measure(const char *measure)
{
    if (IS_ONE_OF(measure, "time.duration", "time.duration.ns", "time.inclusive.duration",
                  "time.inclusive.duration.ns", "scount", "time", "time (inc)"))
        return MEASURE_TIME;
    if (IS_ONE_OF(measure, "rc.count", "region.count", "Calls"))
        return MEASURE_CALLS;
    return measure;
}

/* False unless the column is a sum, or one statistic of such sums. */
static bool find_meaning(const Attribute *attribute, Meaning *meaning)
{
    g_auto(GStrv) chain = g_strsplit(attribute->name, "#", 0);
    if (!chain[0])
        return false;
    const guint operations = g_strv_length(chain) - 1;
    const char *measure = chain[operations];
    *meaning = (Meaning){.measure = g_intern_string(general_measure(measure)),
                         .part = PART_SUM,
                         .inclusive = strstr(measure, ".inclusive.") || g_str_has_suffix(measure, "(inc)"),
                         .aggregated = operations > 0};
    const bool has_part = operations >= 2 && parse_part(chain[0], &meaning->part);
    for (guint i = has_part ? 1 : 0; i < operations; i++) {
        if (!IS_ONE_OF(chain[i], "sum", "inclusive", "scale", "iscale"))
            return false;
        meaning->inclusive |= IS_ONE_OF(chain[i], "inclusive", "iscale");
        meaning->scaled |= IS_ONE_OF(chain[i], "scale", "iscale");
    }
    return !attribute->hidden || meaning->part == PART_RANKS;
}

static bool is_time_measure(const Meaning *meaning)
{
    return g_str_equal(meaning->measure, MEASURE_TIME);
}

/* 0 if the file does not say. */
static Figure stated_time_unit(const Attribute *attribute, const Meaning *meaning)
{
    const Figure unit = time_in_unit(attribute->unit);
    if (unit > 0)
        return unit;
    return g_str_has_suffix(attribute->name, ".ns") && !meaning->scaled ? 1 : 0;
}

static bool is_in_bytes(const Attribute *attribute, const Meaning *meaning)
{
    return IS_ONE_OF(attribute->unit, "Byte", "Bytes", "B") || strstr(meaning->measure, "bytes");
}

/* Whether a column that is not the time can be a counter. */
static bool counts_something(const Attribute *attribute, const Meaning *meaning)
{
    if (IS_ONE_OF(meaning->measure, MEASURE_SNAPSHOTS, "aggregate.slot") || attribute->has_other_values)
        return false;
    if (!meaning->aggregated && !g_str_has_prefix(meaning->measure, "papi."))
        return false;
    if (stated_time_unit(attribute, meaning) > 0)
        return true;
    /* One in another unit, such as MB, would be rounded. */
    return meaning->part == PART_SUM && !attribute->has_fractions && !meaning->scaled;
}

static Counter counter_for(const Attribute *attribute, const Meaning *meaning)
{
    if (is_time_measure(meaning)) {
        Counter time = counter_of_time(COUNTER_TIME);
        time.clock = RUN_CLOCK_WALL;
        time.method = METHOD_INTERVAL;
        return time;
    }
    const char *name = meaning->measure;
    if (g_str_has_prefix(name, "papi."))
        name += strlen("papi.");
    if (stated_time_unit(attribute, meaning) > 0)
        return counter_of_time(name);
    return is_in_bytes(attribute, meaning) ? counter_of_bytes(name) : counter_of_events(name);
}

/* ---- Choosing ---- */

typedef struct {
    const Attribute *attribute;
    Meaning meaning;
} Column;

static GArray *columns_with_figures(const GPtrArray *attributes)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(Column));
    for (guint i = 0; i < attributes->len; i++) {
        Column column = {.attribute = attributes->pdata[i]};
        if (!column.attribute->in_rows || column.attribute->use != USE_FIGURE)
            continue;
        if (find_meaning(column.attribute, &column.meaning))
            g_array_append_val(columns, column);
    }
    return columns;
}

static bool rows_have(const GPtrArray *attributes, AttributeUse use)
{
    for (guint i = 0; i < attributes->len; i++) {
        const Attribute *attribute = attributes->pdata[i];
        if (attribute->in_rows && attribute->use == use)
            return true;
    }
    return false;
}

static bool has_statistic_of_time(const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const Meaning *meaning = &g_array_index(columns, Column, i).meaning;
        if (meaning->part != PART_SUM && is_time_measure(meaning))
            return true;
    }
    return false;
}

static bool is_sampled(const GPtrArray *attributes, const char *channel)
{
    for (guint i = 0; i < attributes->len; i++) {
        const Attribute *attribute = attributes->pdata[i];
        if (attribute->in_rows && (g_str_has_suffix(attribute->name, "cali.sampler.pc") ||
                                   g_str_has_suffix(attribute->name, "scount")))
            return true;
    }
    return channel && strstr(channel, "sample");
}

static Metric *find_metric(const Metrics *metrics, const char *measure)
{
    for (guint number = 0; number < metrics->list->len; number++) {
        Metric *metric = &g_array_index(metrics->list, Metric, number);
        if (metric->measure == measure)
            return metric;
    }
    return NULL;
}

static bool add_metric(Metrics *metrics, Reading *reading, const char *measure, Counter counter,
                       GError **error)
{
    guint number = 0;
    if (!reading_declare_counter(reading, counter, &number, error))
        return false;
    const Metric metric = {.measure = measure, .counter = counter};
    /* Otherwise an earlier one has the name. */
    if (number == metrics->list->len)
        g_array_append_val(metrics->list, metric);
    return true;
}

static bool becomes_metric(const Metrics *metrics, const Column *column)
{
    const Meaning *meaning = &column->meaning;
    if (meaning->part != PART_SUM && !(metrics->reduced && meaning->part == PART_MEAN))
        return false;
    if (g_str_equal(meaning->measure, MEASURE_CALLS) || find_metric(metrics, meaning->measure))
        return false;
    return is_time_measure(meaning) || counts_something(column->attribute, meaning);
}

static bool add_metrics(Metrics *metrics, Reading *reading, const GArray *columns, GError **error)
{
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        if (!becomes_metric(metrics, column))
            continue;
        Counter counter = counter_for(column->attribute, &column->meaning);
        if (metrics->sampled)
            counter.method = METHOD_SAMPLING;
        if (!add_metric(metrics, reading, column->meaning.measure, counter, error))
            return false;
    }
    return true;
}

/* What stands after the statistic over ranks. The parts of one figure share it, and so their unit. */
static const char *reduced_column(const Attribute *attribute)
{
    const char *separator = strchr(attribute->name, '#');
    return separator ? separator + 1 : attribute->name;
}

static bool fits_figure(const FigureColumns *figure, const Column *column)
{
    for (Part part = 0; part < PART_COUNT; part++) {
        const Attribute *other = figure->parts[part];
        if (other && !g_str_equal(reduced_column(other), reduced_column(column->attribute)))
            return false;
    }
    return !figure->parts[column->meaning.part];
}

static void place_column(Metrics *metrics, const Column *column)
{
    const Meaning *meaning = &column->meaning;
    if (meaning->part != PART_SUM && !metrics->reduced)
        return;
    Metric *metric = find_metric(metrics, meaning->measure);
    FigureColumns *figure = metric ? &metric->of_slot[meaning->inclusive ? SLOT_TOTAL : SLOT_SELF] : NULL;
    if (g_str_equal(meaning->measure, MEASURE_CALLS) && !meaning->inclusive)
        figure = &metrics->calls;
    if (!figure || !fits_figure(figure, column))
        return;
    figure->parts[meaning->part] = column->attribute;
    if (metric && !unit_is_time(metric->counter.unit)) {
        figure->scale = 1;
    } else if (metric && figure->scale == 0 && meaning->part <= PART_MEAN) {
        figure->scale = stated_time_unit(column->attribute, meaning);
    }
}

static bool has_figure(const FigureColumns *figure)
{
    return figure->parts[PART_SUM] || figure->parts[PART_MEAN];
}

/* Plain time.duration is in microseconds or in seconds, by a setting that the file does not record. */
static void guess_time_unit(FigureColumns *figure, Reading *reading)
{
    if (figure->scale > 0 || !has_figure(figure))
        return;
    figure->scale = reading->time_unit;
    if (figure->scale > 0)
        return;
    bool has_fractions = false;
    for (Part part = PART_SUM; part <= PART_MAX; part++)
        has_fractions |= figure->parts[part] && figure->parts[part]->has_fractions;
    figure->scale = has_fractions || !figure->parts[PART_SUM] ? SECOND : MICROSECOND;
    run_note(reading->run, NOTE_TIME_UNIT,
             "the file states no unit for its times; %s. --input-time-unit sets another",
             figure->scale == SECOND ? "they were taken as seconds"
                                     : "they are whole numbers, and were taken as microseconds");
}

static void settle_metric(Metric *metric, bool reduced, Reading *reading)
{
    /* Some versions write inclusive times that are far too large; adding up gives the right ones. */
    if (!reduced && has_figure(&metric->of_slot[SLOT_SELF]))
        metric->of_slot[SLOT_TOTAL] = (FigureColumns){0};
    for (Slot slot = SLOT_SELF; slot <= SLOT_TOTAL; slot++) {
        if (!has_figure(&metric->of_slot[slot]))
            metric->of_slot[slot] = (FigureColumns){0};
        guess_time_unit(&metric->of_slot[slot], reading);
    }
}

static const Attribute *find_snapshots(const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        const Meaning *meaning = &column->meaning;
        if (g_str_equal(meaning->measure, MEASURE_SNAPSHOTS) && meaning->part == PART_SUM &&
            !meaning->inclusive)
            return column->attribute;
    }
    return NULL;
}

static bool add_samples(Metrics *metrics, Reading *reading, GError **error)
{
    const char *measure = g_intern_string(MEASURE_SNAPSHOTS);
    Counter samples = counter_of_events("samples");
    samples.method = METHOD_SAMPLING;
    samples.sample_period = 1;
    if (!add_metric(metrics, reading, measure, samples, error))
        return false;
    Metric *metric = find_metric(metrics, measure);
    if (metric)
        metric->of_slot[SLOT_SELF] = (FigureColumns){.parts[PART_SUM] = metrics->snapshots, .scale = 1};
    return true;
}

static bool fail_without_figures(Reading *reading, const GPtrArray *attributes, GError **error)
{
    enum { LISTED_BYTES = 200 };
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < attributes->len && names->len < LISTED_BYTES; i++) {
        const Attribute *attribute = attributes->pdata[i];
        if (attribute->in_rows && !attribute->hidden && attribute->use == USE_FIGURE)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", attribute->name);
    }
    return fail(error, ERROR_INPUT,
                "%s: no column is a time or a sum that profkit knows (it has: %s); write a .cali file with "
                "CALI_CONFIG=runtime-profile or spot",
                reading->input->path, names->len ? names->str : "none");
}

bool metrics_choose(Metrics *metrics, Reading *reading, const GPtrArray *attributes, const char *channel,
                    GError **error)
{
    g_autoptr(GArray) columns = columns_with_figures(attributes);
    *metrics = (Metrics){.reduced = !rows_have(attributes, USE_RANK) && has_statistic_of_time(columns),
                         .sampled = is_sampled(attributes, channel),
                         .list = g_array_new(FALSE, FALSE, sizeof(Metric)),
                         .calls.scale = 1,
                         .snapshots = find_snapshots(columns)};
    if (!add_metrics(metrics, reading, columns, error))
        return false;
    for (guint i = 0; i < columns->len; i++)
        place_column(metrics, &g_array_index(columns, Column, i));
    for (guint number = 0; number < metrics->list->len; number++)
        settle_metric(&g_array_index(metrics->list, Metric, number), metrics->reduced, reading);
    if (metrics->sampled && metrics->snapshots && !add_samples(metrics, reading, error))
        return false;
    return metrics->list->len > 0 ? true : fail_without_figures(reading, attributes, error);
}

void metrics_clear(Metrics *metrics)
{
    g_clear_pointer(&metrics->list, g_array_unref);
}
