#include "lib/compare/explain_cause.h"

#include "lib/select/routine_words.h"
#include "lib/source/path.h"

#include <math.h>

#define PART_WORTH_NAMING 0.2 /* of a change */

enum { MOST_PARTS_NAMED = 3 };

/* The explanation of one finding, being written. */
typedef struct {
    const Assessment *assessment;
    const RunSet *set;
    const Finding *finding;
    GString *text;
} Explanation;

static long double mean_on_side(const Explanation *explanation, Kind kind, Id item, Slot slot, Side side)
{
    const Comparison *comparison = explanation->assessment->comparison;
    return alignment_mean(comparison->alignments[kind], item, slot, comparison->sides[side]);
}

static void append_slowest_peer(const Explanation *explanation)
{
    const Comparison *comparison = explanation->assessment->comparison;
    const Finding *finding = explanation->finding;
    const Observation *seen = alignment_at(comparison->alignments[finding->kind], finding->item,
                                           comparison_newest(comparison, SIDE_NEW));
    const char *slowest = run_set_wording(explanation->set).slowest;
    const Words peak = measure_words(explanation->set, MEASURE_SELF, figure_or_zero(seen->peak));
    if (seen->peak_peer == NO_RANK) {
        g_string_append_printf(explanation->text, " The %s peer has %s.", slowest, peak.text);
    } else {
        g_string_append_printf(explanation->text, " The %s is peer %d, with %s.", slowest, seen->peak_peer,
                               peak.text);
    }
}

/* ---- More calls, or slower ones ---- */

static void append_cause_in_calls(GString *text, double part_from_calls, const char *slower)
{
    if (!(part_from_calls > PART_WORTH_NAMING)) {
        g_string_append_printf(text, " %s calls", capitalised(slower).text);
    } else if (part_from_calls < 1 - PART_WORTH_NAMING) {
        g_string_append_printf(text, " More and %s calls", slower);
    } else {
        g_string_append(text, " More calls");
    }
}

/* Says how the number of calls and the time of each changed, if both sides have them. Gives whether more
 * calls are a cause. */
static bool append_calls(const Explanation *explanation)
{
    const RunSet *set = explanation->set;
    const Finding *finding = explanation->finding;
    const long double base = mean_on_side(explanation, finding->kind, finding->item, SLOT_CALLS, SIDE_BASE);
    const long double new = mean_on_side(explanation, finding->kind, finding->item, SLOT_CALLS, SIDE_NEW);
    if (finding->measure == MEASURE_CALLS || finding->appeared)
        return new > 0;
    if (base <= 0 || new <= 0 || finding->base <= 0)
        return false;

    /* As logarithms, the change in calls and the change in the time of each add up to the whole. */
    const double whole_change = isfinite(finding->adjusted_change)
                                    ? log1p(finding->adjusted_change)
                                    : (double)logl(finding->new / finding->base);
    const double part_from_calls = (double)logl(new / base) / whole_change;

    GString *text = explanation->text;
    append_cause_in_calls(text, part_from_calls, run_set_wording(set).slower);
    g_string_append_printf(text, ": %s", measure_words(set, MEASURE_CALLS, base).text);
    if (new != base)
        g_string_append_printf(text, " to %s", measure_words(set, MEASURE_CALLS, new).text);
    g_string_append_printf(text, ", at %s to %s each",
                           measure_words(set, finding->measure, finding->base / base).text,
                           measure_words(set, finding->measure, finding->new / new).text);
    if (run_set_has_flag(set, RUN_LOSSY_CALLS))
        g_string_append(text, " (threads lose some of the count)");
    g_string_append_c(text, '.');
    return part_from_calls > PART_WORTH_NAMING;
}

/* ---- The parts of a routine: the arcs into it, or its lines ---- */

typedef struct {
    Id item;
    long double growth;
} Part;

static int compare_parts(gconstpointer left, gconstpointer right)
{
    const Part *a = left;
    const Part *b = right;
    if (a->growth != b->growth)
        return COMPARE(b->growth, a->growth);
    return COMPARE(a->item, b->item);
}

/* Beyond what the machine explains. */
static long double growth_of_slot(const Explanation *explanation, Kind kind, Id item, Slot slot)
{
    const long double speed = slot == SLOT_CALLS ? 1 : explanation->assessment->speed.ratio;
    const long double base = mean_on_side(explanation, kind, item, slot, SIDE_BASE);
    return mean_on_side(explanation, kind, item, slot, SIDE_NEW) - base * speed;
}

static long double growth_of_part(const Explanation *explanation, Kind kind, Id item, Slot slot)
{
    long double growth = growth_of_slot(explanation, kind, item, slot);
    if (kind == KIND_ARC && slot == SLOT_SELF && explanation->finding->measure == MEASURE_TOTAL)
        growth += growth_of_slot(explanation, kind, item, SLOT_CHILDREN);
    return growth;
}

/* The few parts that hold most of their growth, largest first. Empty if the runs lack the figure. */
static GArray *find_grown_parts(const Explanation *explanation, Kind kind, Slot slot, GError **error)
{
    const RunSet *set = explanation->set;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    if (!run_set_knows(set, kind, slot))
        return g_steal_pointer(&parts);
    const Alignment *alignment = comparison_align(explanation->assessment->comparison, kind, error);
    if (!alignment)
        return NULL;

    const Id routine = run_set_routine_of(set, explanation->finding->kind, explanation->finding->item)->id;
    long double whole_growth = 0;
    for (Id item = 1; item <= alignment->last; item++) {
        const ItemKey *key = &catalog_item(set->catalog, kind, item)->key;
        const bool can_be_named = kind == KIND_ARC ? key->parent != NO_ID : key->line != 0;
        if (key->routine != routine || !can_be_named)
            continue;
        const Part part = {.item = item, .growth = growth_of_part(explanation, kind, item, slot)};
        if (part.growth > 0) {
            g_array_append_val(parts, part);
            whole_growth += part.growth;
        }
    }

    g_array_sort(parts, compare_parts);
    const guint most = MIN(parts->len, MOST_PARTS_NAMED);
    guint kept = MIN(parts->len, 1);
    while (kept < most && g_array_index(parts, Part, kept).growth > whole_growth * PART_WORTH_NAMING)
        kept++;
    g_array_set_size(parts, kept);
    return g_steal_pointer(&parts);
}

/* " From main (+453 ms), step (+120 ms)." */
static bool append_callers(const Explanation *explanation, Slot slot, GError **error)
{
    const RunSet *set = explanation->set;
    g_autoptr(GArray) arcs = find_grown_parts(explanation, KIND_ARC, slot, error);
    if (!arcs)
        return false;
    if (arcs->len == 0)
        return true;

    /* Times on estimated arcs only follow the calls, so they say who calls and no more. */
    const bool estimated = slot != SLOT_CALLS && run_set_has_flag(set, RUN_ESTIMATED_TOTALS);
    GString *text = explanation->text;
    g_string_append(text, estimated ? " Called from " : " From ");
    for (guint i = 0; i < arcs->len; i++) {
        const Part *arc = &g_array_index(arcs, Part, i);
        const Id caller = catalog_item(set->catalog, KIND_ARC, arc->item)->key.parent;
        if (i > 0)
            g_string_append(text, ", ");
        g_autofree char *name = selection_short_name(set->selection, catalog_routine(set->catalog, caller));
        g_string_append(text, name);
        if (slot == SLOT_CALLS) {
            g_string_append_printf(text, " (+%s %s)", measure_words(set, MEASURE_CALLS, arc->growth).text,
                                   arc->growth == 1 ? "call" : "calls");
        } else if (!estimated) {
            g_string_append_printf(text, " (+%s)", measure_words(set, MEASURE_SELF, arc->growth).text);
        }
    }
    g_string_append_c(text, '.');
    return true;
}

/* " At solve.c:86 (+453 ms)." By time if the runs have that for lines, else by executions. */
static bool append_lines(const Explanation *explanation, GError **error)
{
    const RunSet *set = explanation->set;
    const bool by_time = run_set_knows(set, KIND_LINE, SLOT_SELF);
    const Kind kind = by_time ? KIND_LINE : KIND_LINE_COUNT;
    const Measure measure = by_time ? MEASURE_SELF : MEASURE_LINES;
    g_autoptr(GArray) lines = find_grown_parts(explanation, kind, measure_slot(measure, kind), error);
    if (!lines)
        return false;
    if (lines->len == 0)
        return true;

    GString *text = explanation->text;
    g_string_append(text, " At ");
    for (guint i = 0; i < lines->len; i++) {
        const Part *line = &g_array_index(lines, Part, i);
        if (i > 0)
            g_string_append(text, ", ");
        g_string_append_printf(text, "%s (+%s%s)",
                               source_name(item_label(explanation->assessment->labels, kind, line->item)),
                               measure_words(set, measure, line->growth).text, by_time ? "" : " executions");
    }
    g_string_append_c(text, '.');
    return true;
}

bool explain_cause(const Assessment *assessment, const Finding *finding, GString *text, GError **error)
{
    const RunSet *set = assessment->set;
    const Explanation explanation = {.assessment = assessment, .set = set, .finding = finding, .text = text};
    if (finding->measure == MEASURE_IMBALANCE) {
        append_slowest_peer(&explanation);
        return true;
    }
    /* Its callers and lines would show what moved to it, and not what is new. */
    if (finding_has_partners(finding))
        return true;
    const bool more_calls = append_calls(&explanation);
    const bool callers_by_calls = more_calls && run_set_knows(set, KIND_ARC, SLOT_CALLS);
    if (!append_callers(&explanation, callers_by_calls ? SLOT_CALLS : SLOT_SELF, error))
        return false;
    /* Lines hold self time alone, and do not follow --focus. */
    if (finding->measure != MEASURE_SELF || set->selection->focus)
        return true;
    return append_lines(&explanation, error);
}
