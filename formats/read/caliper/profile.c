/* From Caliper's rows to peers, or to the sums of all ranks. */
#include "formats/read/caliper/profile.h"

#include "formats/odd_figure.h"
#include "formats/text_table.h"
#include "lib/model/reduced.h"
#include "lib/model/statistics.h"
#include "lib/util/limits.h"

#include <math.h>
#include <string.h>

#define NOTABLE_SHARE_OUTSIDE 0.1

static void attribute_destroy(void *data)
{
    Attribute *attribute = data;
    g_free(attribute->name);
    g_free(attribute->unit);
    g_free(attribute);
}

CaliperProfile *caliper_profile_create(Reading *reading)
{
    CaliperProfile *profile = g_new(CaliperProfile, 1);
    *profile =
        (CaliperProfile){.reading = reading,
                         .attributes = g_ptr_array_new_with_free_func(attribute_destroy),
                         .globals = dictionary_create(),
                         .rank = NO_RANK,
                         .thread_of_handle = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .handles_of_rank = g_hash_table_new(NULL, NULL)};
    stack_init(&profile->stack, reading);
    return profile;
}

void caliper_profile_destroy(CaliperProfile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->attributes);
    g_tree_unref(profile->globals);
    metrics_clear(&profile->metrics);
    stack_clear(&profile->stack);
    g_hash_table_unref(profile->thread_of_handle);
    g_hash_table_unref(profile->handles_of_rank);
    g_free(profile);
}

Attribute *caliper_add_attribute(CaliperProfile *profile, const Attribute *attribute)
{
    Attribute *copy = g_memdup2(attribute, sizeof *attribute);
    copy->name = g_strdup(attribute->name);
    copy->unit = g_strdup(attribute->unit);
    copy->use = attribute_use(attribute);
    g_ptr_array_add(profile->attributes, copy);
    return copy;
}

Entry caliper_entry_of_text(Attribute *attribute, const char *text)
{
    char *end = NULL;
    const double number = g_ascii_strtod(text, &end);
    const bool is_number = end != text && *end == '\0';
    return (Entry){.attribute = attribute, .text = text, .number = is_number ? number : NAN};
}

/* ---- The survey ---- */

void caliper_survey_row(CaliperProfile *profile, const GArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        Attribute *attribute = entry->attribute;
        attribute->in_rows = true;
        attribute->has_other_values |= !(entry->number >= 0);
        attribute->has_fractions |= isfinite(entry->number) && entry->number != floor(entry->number);
        profile->counts_ends |= attribute->use == USE_REGION_END;
    }
}

void caliper_add_global(CaliperProfile *profile, const char *name, const char *value)
{
    dictionary_set(profile->globals, name, value);
}

/* Leaves *number alone if the file lacks the global. */
static bool get_global(const CaliperProfile *profile, const char *name, int32_t most, int32_t *number,
                       GError **error)
{
    const char *text = dictionary_get(profile->globals, name);
    if (!text)
        return true;
    gint64 value = 0;
    if (!g_ascii_string_to_signed(text, 10, 0, most, &value, NULL)) {
        return fail(error, ERROR_INPUT, "%s: its %s must be a whole number, and at most %d",
                    profile->reading->input->path, name, most);
    }
    *number = (int32_t)value;
    return true;
}

static void keep_metadata(const CaliperProfile *profile)
{
    /* Caliper's own settings, and lists that run to kilobytes. */
    static const char *const unwanted[] = {"opts:", "spot.", "starttime.", "libraries", "mpi.rank"};
    Run *run = profile->reading->run;
    DICTIONARY_EACH (node, profile->globals) {
        bool wanted = true;
        for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
            wanted &= !g_str_has_prefix(g_tree_node_key(node), unwanted[i]);
        if (wanted)
            run_add_metadata(run, g_tree_node_key(node), g_tree_node_value(node));
    }
    const char *program = dictionary_get(profile->globals, "executablepath");
    if (!program)
        program = dictionary_get(profile->globals, "executable");
    if (program && *program)
        run->program = g_path_get_basename(program);
}

bool caliper_finish_survey(CaliperProfile *profile, GError **error)
{
    if (!get_global(profile, "jobsize", LIMIT_PEERS, &profile->ranks, error))
        return false;
    if (!get_global(profile, "mpi.world.size", LIMIT_PEERS, &profile->ranks, error))
        return false;
    if (!get_global(profile, "mpi.rank", LIMIT_PEERS - 1, &profile->rank, error))
        return false;
    keep_metadata(profile);
    const char *channel = dictionary_get(profile->globals, "cali.channel");
    return metrics_choose(&profile->metrics, profile->reading, profile->attributes, channel, error);
}

bool caliper_is_reduced(const CaliperProfile *profile)
{
    return profile->metrics.reduced;
}

/* ---- Figures ---- */

static bool row_has(const CaliperProfile *profile, const Attribute *attribute)
{
    return attribute && attribute->row == profile->row;
}

/* Unknown if the row lacks the column. */
static Figure figure_in(const CaliperProfile *profile, const Attribute *attribute, double scale)
{
    if (!row_has(profile, attribute))
        return FIGURE_UNKNOWN;
    const double value = attribute->value * scale;
    if (value >= 0 && value < (double)ODD_FROM)
        return figure_round(value);
    if (value < 0) {
        reading_warn_odd(profile->reading, ODD_BELOW_ZERO);
        return 0;
    }
    reading_warn_odd(profile->reading, isfinite(value) ? ODD_WRAPPED : ODD_NO_NUMBER);
    return FIGURE_UNKNOWN;
}

static Figure part_of(const CaliperProfile *profile, const FigureColumns *columns, Part part)
{
    return figure_in(profile, columns->parts[part], (double)columns->scale);
}

static Id outside_item(Catalog *catalog)
{
    return catalog_add_item(catalog, KIND_PROCESS,
                            (ItemKey){.label = catalog_add_text(catalog, STAT_OUTSIDE)});
}

/* ---- Rows of one rank ---- */

static Figure calls_in_row(const CaliperProfile *profile, const RowPlace *place)
{
    const Metrics *metrics = &profile->metrics;
    if (metrics->calls.parts[PART_SUM] || !profile->counts_ends || metrics->sampled)
        return part_of(profile, &metrics->calls, PART_SUM);
    if (!place->ends_region)
        return FIGURE_UNKNOWN;
    return row_has(profile, metrics->snapshots) ? figure_in(profile, metrics->snapshots, 1) : 1;
}

static void add_line(const CaliperProfile *profile, Peer *peer, const RowPlace *place, Figure self)
{
    const char *colon = strrchr(place->line, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
        return;
    g_autofree char *file = g_strndup(place->line, (size_t)(colon - place->line));
    const ItemKey key = {.routine = stack_routine(&profile->stack),
                         .file = catalog_add_text(peer->catalog, file),
                         .line = (uint32_t)line};
    peer_add(peer, KIND_LINE, key, place->thread)[SLOT_SELF] = self;
}

/* A trace has a row for each event, and few paths. */
static bool combine_if_full(Rows *rows, GError **error)
{
    enum { FEWEST_WORTH_IT = 1 << 16 };
    if (rows->count < FEWEST_WORTH_IT || rows->count < rows->capacity)
        return true;
    if (!rows_combine(rows, error))
        return false;
    rows_reserve(rows, 2 * rows->count);
    return true;
}

static Peer *peer_of_rank(Reading *reading, int32_t rank)
{
    Peer *peer = reading_peer(reading, rank);
    peer->derive = DERIVE_ALL_FROM_PATHS;
    return peer;
}

static bool add_row_of_rank(CaliperProfile *profile, const RowPlace *place, GError **error)
{
    Reading *reading = profile->reading;
    const Metrics *metrics = &profile->metrics;
    const Figure calls = calls_in_row(profile, place);
    for (guint number = 0; number < metrics->list->len; number++) {
        const Metric *metric = metric_at(metrics, number);
        const bool has_self = metric->of_slot[SLOT_SELF].parts[PART_SUM] != NULL;
        /* Such an inclusive figure is the mark's, and the region's own holds it again. */
        if (!has_self && place->has_end && !place->ends_region)
            continue;
        const Slot slot = has_self ? SLOT_SELF : SLOT_TOTAL;
        const Figure figure = part_of(profile, &metric->of_slot[slot], PART_SUM);
        if (!figure_known(figure) && !figure_known(calls))
            continue;
        Peer *peer = peer_in_counter(peer_of_rank(reading, place->rank), number);
        Rows *rows = &peer->rows[place->path ? KIND_PATH : KIND_PROCESS];
        if (!combine_if_full(rows, error))
            return false;
        if (!place->path) {
            rows_add(rows, outside_item(reading->catalog), place->thread)[SLOT_SELF] = figure;
            continue;
        }
        Figure *figures = rows_add(rows, place->path, place->thread);
        /* Caliper leaves out a sum to which nothing was added. */
        figures[slot] = has_self && !row_has(profile, metric->of_slot[slot].parts[PART_SUM]) ? 0 : figure;
        figures[SLOT_CALLS] = calls;
        if (place->line && has_self)
            add_line(profile, peer, place, figure);
        if (metrics->sampled && number == 0)
            figure_add(&reading->counter->samples, figure_in(profile, metrics->snapshots, 1));
    }
    return true;
}

/* ---- Rows of statistics ---- */

/* Caliper prints six decimals or six digits, so that a quotient can miss the job's size. */
static double ranks_behind_mean(double sum, double mean, int32_t job_ranks)
{
    const double rounding = fmax(0.5e-6, mean * 1e-5);
    if (job_ranks > 0 && fabs(sum / job_ranks - mean) <= rounding)
        return job_ranks;
    return round(sum / mean);
}

/* How many ranks entered the region; 0 if the row does not tell. */
static uint32_t ranks_in(const CaliperProfile *profile, const FigureColumns *columns)
{
    const Attribute *const *parts = columns->parts;
    double ranks = 0;
    if (row_has(profile, parts[PART_RANKS])) {
        ranks = parts[PART_RANKS]->value;
    } else if (row_has(profile, parts[PART_SUM]) && row_has(profile, parts[PART_MEAN])) {
        ranks = ranks_behind_mean(parts[PART_SUM]->value, parts[PART_MEAN]->value, profile->ranks);
    }
    if (!(ranks >= 1 && ranks <= LIMIT_PEERS))
        return 0;
    return profile->ranks > 0 ? (uint32_t)fmin(ranks, profile->ranks) : (uint32_t)ranks;
}

/* All of the job, if the row does not tell. */
static uint32_t ranks_in_row(const CaliperProfile *profile, const Metric *metric)
{
    const FigureColumns *const figures[] = {&metric->of_slot[SLOT_TOTAL], &metric->of_slot[SLOT_SELF],
                                            &profile->metrics.calls};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const uint32_t ranks = ranks_in(profile, figures[i]);
        if (ranks > 0)
            return ranks;
    }
    const bool has_sums =
        metric->of_slot[SLOT_TOTAL].parts[PART_SUM] || metric->of_slot[SLOT_SELF].parts[PART_SUM];
    if (!has_sums && profile->ranks > 1) {
        run_note(profile->reading->run, "ranks of regions",
                 "the file gives means, but not over how many ranks; a region that only some entered is "
                 "overstated, and its parent's self time understated");
    }
    return (uint32_t)MAX(profile->ranks, 1);
}

static void set_reduced_figure(const CaliperProfile *profile, const FigureColumns *columns, ReducedRow *row,
                               Slot slot)
{
    const double scale = (double)columns->scale;
    row->sums[slot] = columns->parts[PART_SUM]
                          ? part_of(profile, columns, PART_SUM)
                          : figure_in(profile, columns->parts[PART_MEAN], scale * row->ranks);
    const Figure min = part_of(profile, columns, PART_MIN);
    const Figure max = part_of(profile, columns, PART_MAX);
    if (!figure_known(min) || max < min)
        return;
    Spread *spread = &row->spreads[slot];
    spread->min = min;
    spread->max = max;
    const Attribute *variance = columns->parts[PART_VARIANCE];
    if (row_has(profile, variance))
        spread_set_variance(spread, row->sums[slot], row->ranks, variance->value * scale * scale);
}

static bool is_of_several_ranks(const ReducedRow *row)
{
    const Spread *self = &row->spreads[SLOT_SELF];
    const Spread *total = &row->spreads[SLOT_TOTAL];
    return self->max > self->min || total->max > total->min;
}

/* Outside all regions, an inclusive column holds no more than an exclusive one. */
static ReducedRow row_outside(Catalog *catalog, const ReducedRow *given)
{
    const Slot slot = figure_known(given->sums[SLOT_SELF]) ? SLOT_SELF : SLOT_TOTAL;
    ReducedRow row = reduced_row(KIND_PROCESS, outside_item(catalog), given->ranks);
    row.sums[SLOT_SELF] = given->sums[slot];
    row.spreads[SLOT_SELF] = given->spreads[slot];
    return row;
}

static bool add_reduced_row(CaliperProfile *profile, const RowPlace *place, GError **error)
{
    Reading *reading = profile->reading;
    const Metrics *metrics = &profile->metrics;
    for (guint number = 0; number < metrics->list->len; number++) {
        const Metric *metric = metric_at(metrics, number);
        ReducedRow row = reduced_row(KIND_PATH, place->path, ranks_in_row(profile, metric));
        for (Slot slot = SLOT_SELF; slot <= SLOT_TOTAL; slot++)
            set_reduced_figure(profile, &metric->of_slot[slot], &row, slot);
        if (!figure_known(row.sums[SLOT_SELF]) && !figure_known(row.sums[SLOT_TOTAL]))
            continue;
        if (profile->ranks == 0 && row.ranks == 1 && is_of_several_ranks(&row)) {
            return reading_fail(
                reading, error,
                "these are statistics over ranks, but no jobsize or mpi.world.size says over how many");
        }
        if (place->path) {
            set_reduced_figure(profile, &metrics->calls, &row, SLOT_CALLS);
        } else {
            row = row_outside(reading->catalog, &row);
        }
        Peer *sums = reading_peer(reading, NO_RANK);
        sums->derive = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS;
        peer_add_reduced(peer_in_counter(sums, number), &row);
        reading->reduced_ranks = MAX(reading->reduced_ranks, MAX(row.ranks, (uint32_t)profile->ranks));
    }
    return true;
}

/* ---- The file ---- */

/* Of the first counter, which is the time if the file has it. */
static void weigh_row(CaliperProfile *profile, const RowPlace *place)
{
    const Metric *metric = metric_at(&profile->metrics, 0);
    const Attribute *self = metric->of_slot[SLOT_SELF].parts[PART_SUM];
    const Attribute *column = self ? self : metric->of_slot[SLOT_TOTAL].parts[PART_SUM];
    if (!row_has(profile, column) || (!self && profile->stack.depth > 1))
        return;
    profile->time_in_all += column->value;
    if (!place->path)
        profile->time_outside += column->value;
}

bool caliper_add_row(CaliperProfile *profile, const GArray *entries, GError **error)
{
    profile->row++;
    RowPlace place;
    if (!caliper_place_row(profile, entries, &place, error))
        return false;
    if (place.repeats_others)
        return true;
    profile->has_paths |= place.path != NO_ID;
    weigh_row(profile, &place);
    if (!profile->metrics.reduced)
        return add_row_of_rank(profile, &place, error);
    return add_reduced_row(profile, &place, error);
}

bool caliper_finish(CaliperProfile *profile, GError **error)
{
    Reading *reading = profile->reading;
    if (!profile->has_paths) {
        return fail(error, ERROR_INPUT,
                    "%s: none of its rows is of a region; mark some in the program, or add profile.mpi to "
                    "CALI_CONFIG",
                    reading->input->path);
    }
    if (profile->ranks > 0 && !profile->metrics.reduced)
        table_expect_peers(reading, profile->ranks);
    if (profile->time_outside > NOTABLE_SHARE_OUTSIDE * profile->time_in_all) {
        run_note(reading->run, NOTE_OUTSIDE_REGIONS,
                 "over a tenth of the %s lies outside all regions, and is in no routine; --process-summary "
                 "shows it",
                 unit_noun(reading->counter->unit));
    }
    return true;
}
