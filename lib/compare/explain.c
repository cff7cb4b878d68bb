#include "lib/compare/explain.h"

#include "lib/compare/finding_table.h"
#include "lib/source/path.h"
#include "lib/util/ranges.h"

#include <math.h>

#define PART_WORTH_NAMING 0.2 /* of a change */
#define PEER_WORTH_NAMING 0.4 /* of the change on the worst peer */
#define LEAST_PERCENT 0.01    /* a smaller change is told as a difference */

enum { PARTS_NAMED = 3 };

typedef struct {
    const Judge *judge;
    Comparison *comparison;
    Namer *namer;
    const Finding *finding; /* the one in hand, as is the text */
    GString *text;
} Teller;

static Words in_words(const Teller *teller, long double value)
{
    return measure_words(teller->comparison, teller->finding->measure, value);
}

static const ItemKey *key_of(const Teller *teller, Kind kind, Id item)
{
    return &catalog_item(teller->comparison->catalog, kind, item)->key;
}

static void tell_change(const Teller *teller)
{
    const Finding *finding = teller->finding;
    g_string_printf(teller->text, "%s: %s ", namer_label(teller->namer, finding->kind, finding->item),
                    measure_title(finding->measure));
    if (finding->budget) {
        g_string_append_printf(teller->text, "%s, over the budget of %s.",
                               in_words(teller, finding->new).text, in_words(teller, finding->base).text);
        return;
    }
    if (finding->appeared) {
        g_string_append_printf(teller->text, "%s, and not in the baseline.",
                               in_words(teller, finding->new).text);
        if (finding->gone > 0) {
            g_string_append_printf(
                teller->text, " The new routines take %s, where those that are gone took %s.",
                in_words(teller, finding->come).text, in_words(teller, finding->gone).text);
        }
        return;
    }
    const double change = finding_change(finding);
    g_string_append_printf(teller->text, "%s to %s", in_words(teller, finding->base).text,
                           in_words(teller, finding->new).text);
    if (change != 0 && fabs(change) < LEAST_PERCENT) {
        g_string_append_printf(teller->text, " (%s%s)", change > 0 ? "+" : "-",
                               in_words(teller, fabsl(finding->new - finding->base)).text);
    } else if (isfinite(change)) {
        g_string_append_printf(teller->text, fabs(change) < 1 ? " (%+.2g%%" : " (%+.0f%%", change);
        if (speed_matters(teller->judge) && isfinite(finding->adjusted)) {
            g_string_append_printf(teller->text, "; %+.0f%% beside the other routines",
                                   rint(100 * finding->adjusted) + 0.0);
        }
        g_string_append_c(teller->text, ')');
    }
    g_string_append_c(teller->text, '.');
}

static void tell_doubt(const Teller *teller)
{
    static const char *const reasons[] = {
        [DOUBT_NOISE] = "That may be noise.",
        [DOUBT_FEW_SAMPLES] =
            "There is too little data: even a tripling of the heaviest routine might not show.",
        [DOUBT_NO_WITNESS] = "Too little else ran to tell that from a slower machine; if it was the same "
                             "one, say --same-machine.",
        [DOUBT_ALL_SLOWER] =
            "The routines slowed alike, as on a slower machine or after a change of compiler flags. "
            "Run both sides on one machine, and say --same-machine.",
        [DOUBT_REST_FASTER] =
            "It kept its time while the rest got faster: a faster machine would make that a regression. "
            "If it was the same one, say --same-machine.",
        [DOUBT_NO_TIME] =
            "No time was seen. Give the program work for a few seconds, or gate on --metric calls.",
        [DOUBT_PARTIAL] = "A run was ended early, so its figures are short. Run it to its end.",
        [DOUBT_LOSSY_CALLS] = "A threaded -pg program loses calls at random.",
    };
    const Finding *finding = teller->finding;
    g_string_append_printf(teller->text, " %s", reasons[finding->doubt]);
    if (!finding->runs_needed)
        return;
    const guint *runs = teller->comparison->runs;
    g_string_append_printf(teller->text, " About %u runs%s would settle it", finding->runs_needed,
                           finding->budget ? "" : " a side");
    if (finding->budget) {
        g_string_append_printf(teller->text, "; there %s %u.", runs[SIDE_NEW] == 1 ? "is" : "are",
                               runs[SIDE_NEW]);
    } else {
        g_string_append_printf(teller->text, "; there are %u and %u.", runs[SIDE_BASE], runs[SIDE_NEW]);
    }
}

/* Gives whether the change is mostly one of calls. */
static bool tell_calls(const Teller *teller)
{
    const Finding *finding = teller->finding;
    const Comparison *comparison = teller->comparison;
    const Aligned *aligned = comparison->aligned[finding->kind];
    const long double base = item_mean(comparison, aligned, finding->item, SLOT_CALLS, SIDE_BASE);
    const long double new = item_mean(comparison, aligned, finding->item, SLOT_CALLS, SIDE_NEW);
    if (finding->measure == MEASURE_CALLS || finding->appeared)
        return new > 0;
    if (base <= 0 || new <= 0 || finding->base <= 0)
        return false;
    const double whole =
        isfinite(finding->adjusted) ? log1p(finding->adjusted) : (double)logl(finding->new / finding->base);
    const double part = (double)logl(new / base) / whole;
    const bool more = part > PART_WORTH_NAMING, slower = part < 1 - PART_WORTH_NAMING;
    g_string_append_printf(teller->text, " %s calls: %s",
                           more && slower ? "More and slower"
                           : more         ? "More"
                                          : "Slower",
                           measure_words(comparison, MEASURE_CALLS, base).text);
    if (new != base)
        g_string_append_printf(teller->text, " to %s", measure_words(comparison, MEASURE_CALLS, new).text);
    g_string_append_printf(
        teller->text, ", at %s to %s each%s.", in_words(teller, finding->base / base).text,
        in_words(teller, finding->new / new).text,
        comparison_flagged(comparison, RUN_LOSSY_CALLS) ? " (threads lose some of the count)" : "");
    return more;
}

typedef struct {
    Id item;
    long double growth;
} Part;

static int compare_parts(gconstpointer left, gconstpointer right)
{
    const Part *a = left, *b = right;
    return a->growth != b->growth ? COMPARE(b->growth, a->growth) : COMPARE(a->item, b->item);
}

/* The arcs into the finding's routine, or its lines, that hold most of their growth. */
static GArray *find_parts(const Teller *teller, const Aligned *aligned, Slot slot, bool with_children)
{
    const Id routine = key_of(teller, teller->finding->kind, teller->finding->item)->routine;
    const long double speed = slot == SLOT_CALLS ? 1 : teller->judge->speed.ratio;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    long double whole = 0;
    for (Id item = 1; item <= aligned->last; item++) {
        Part part = {item, 0};
        const ItemKey *key = key_of(teller, aligned->kind, item);
        if (key->routine != routine || !(aligned->kind == KIND_ARC ? key->parent : key->line))
            continue;
        for (Slot each = slot; each <= (with_children ? SLOT_CHILDREN : slot); each++) {
            part.growth += item_mean(teller->comparison, aligned, item, each, SIDE_NEW) -
                           item_mean(teller->comparison, aligned, item, each, SIDE_BASE) * speed;
        }
        if (part.growth > 0) {
            g_array_append_val(parts, part);
            whole += part.growth;
        }
    }
    g_array_sort(parts, compare_parts);
    guint kept = MIN(parts->len, 1);
    while (kept < MIN(parts->len, PARTS_NAMED) &&
           g_array_index(parts, Part, kept).growth > whole * PART_WORTH_NAMING)
        kept++;
    return g_array_set_size(parts, kept);
}

static bool tell_parts(const Teller *teller, Kind kind, Slot slot, GError **error)
{
    if (!comparison_knows(teller->comparison, kind, slot))
        return true;
    const Aligned *aligned = comparison_align(teller->comparison, kind, error);
    if (!aligned)
        return false;
    const bool arc_times = kind == KIND_ARC && slot != SLOT_CALLS;
    g_autoptr(GArray) parts =
        find_parts(teller, aligned, slot, arc_times && teller->finding->measure == MEASURE_TOTAL);
    /* Times on estimated arcs only follow the calls, so they say who calls and no more. */
    const bool guessed = arc_times && comparison_flagged(teller->comparison, RUN_ESTIMATED_TOTALS);
    const Measure measure = slot == SLOT_CALLS ? MEASURE_CALLS : MEASURE_SELF;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        const char *name =
            kind == KIND_ARC
                ? catalog_routine(teller->comparison->catalog, key_of(teller, kind, part->item)->parent)->name
                : source_name(namer_label(teller->namer, kind, part->item));
        g_string_append_printf(teller->text, "%s %s",
                               i                  ? ","
                               : kind != KIND_ARC ? " At"
                               : guessed          ? " Called from"
                                                  : " From",
                               name);
        if (!guessed) {
            g_string_append_printf(teller->text, " (+%s%s)",
                                   measure_words(teller->comparison, measure, part->growth).text,
                                   measure != MEASURE_CALLS ? ""
                                   : kind != KIND_ARC       ? " executions"
                                   : part->growth == 1      ? " call"
                                                            : " calls");
        }
    }
    g_string_append(teller->text, parts->len ? "." : "");
    return true;
}

static bool tell_cause(const Teller *teller, GError **error)
{
    const Finding *finding = teller->finding;
    const Comparison *comparison = teller->comparison;
    if (finding->measure == MEASURE_IMBALANCE) {
        const Observation *seen =
            observation(comparison->aligned[finding->kind], finding->item, comparison->views->len - 1);
        g_string_append_printf(teller->text, " The slowest is peer %d, with %s.", seen->peak_peer,
                               measure_words(comparison, MEASURE_SELF, figure_or_zero(seen->peak)).text);
        return true;
    }
    const bool more_calls = tell_calls(teller),
               by_calls = more_calls && comparison_knows(comparison, KIND_ARC, SLOT_CALLS);
    const bool by_samples = comparison_knows(comparison, KIND_LINE, SLOT_SELF);
    return tell_parts(teller, KIND_ARC, by_calls ? SLOT_CALLS : SLOT_SELF, error) &&
           (finding->measure != MEASURE_SELF || comparison->selection->focus ||
            tell_parts(teller, by_samples ? KIND_LINE : KIND_LINE_COUNT, by_samples ? SLOT_SELF : SLOT_CALLS,
                       error));
}

static bool has_cause(const Finding *finding)
{
    return finding->verdict == VERDICT_REGRESSION && finding->item && !finding->budget &&
           finding->measure != MEASURE_LINES;
}

/* ---- Peers: the newest run of each side, rank by rank, read once for all findings ---- */

static bool peers_are_comparable(const Comparison *comparison)
{
    const View *base = side_newest(comparison, SIDE_BASE), *new = side_newest(comparison, SIDE_NEW);
    return new->peers > 1 && base->run->peers == new->run->peers && !comparison->selection->focus &&
           !((base->run->flags | new->run->flags) & RUN_SUMMARY_ONLY);
}

/* Adds one peer's figure for each finding, times the side's sign, to growth[finding]. */
static bool add_peer(const Judge *judge, guint count, Side side, int32_t rank, double *growth, GError **error)
{
    const Comparison *comparison = judge->comparison;
    const Kind kind = comparison_routine_kind(comparison);
    View *view = side_newest(comparison, side);
    g_auto(Rows) rows = {0};
    if (!view_rows(view, rank, kind, &rows, error))
        return false;
    g_autofree const Row **by_item = g_new0(const Row *, (size_t)catalog_last_item(view->catalog, kind) + 1);
    for (size_t i = 0; i < rows.count; i++)
        by_item[rows.rows[i].item] = &rows.rows[i];
    for (guint i = 0; i < count; i++) {
        const Finding *finding = judge_finding(judge, i);
        const Row *row = has_cause(finding) ? by_item[observation(comparison->aligned[kind], finding->item,
                                                                  side_end(comparison, side) - 1)
                                                          ->own]
                                            : NULL;
        const double scale = side == SIDE_NEW                    ? 1
                             : measure_is_time(finding->measure) ? -judge->speed.ratio
                                                                 : -1;
        growth[i] +=
            row ? scale * (double)figure_or_zero(row->figures[measure_slot(finding->measure, kind)]) : 0;
    }
    return true;
}

/* `growth` has a value for each peer, `stride` apart. */
static void tell_peers(const Teller *teller, const GArray *peers, const double *growth, guint stride)
{
    guint worst = 0;
    for (guint i = 0; i < peers->len; i++)
        worst = growth[(size_t)i * stride] > growth[(size_t)worst * stride] ? i : worst;
    const double most = growth[(size_t)worst * stride];
    RangeList grown = {0};
    for (guint i = 0; i < peers->len && most > 0; i++) {
        if (growth[(size_t)i * stride] > most * PEER_WORTH_NAMING) {
            range_list_add(&grown, g_array_index(peers, PeerInfo, i).rank,
                           g_array_index(peers, PeerInfo, i).rank);
        }
    }
    g_autofree char *listed = range_list_words(&grown);
    const uint32_t all = side_newest(teller->comparison, SIDE_NEW)->peers;
    if (grown.count == all) {
        g_string_append_printf(teller->text, " On all %u peers.", all);
    } else if (grown.count == 1) {
        g_string_append_printf(teller->text, " On peer %s of %u (+%s).", listed, all,
                               in_words(teller, most).text);
    } else if (grown.count) {
        g_string_append_printf(teller->text, " On peers %s of %u, most on %d (+%s).", listed, all,
                               g_array_index(peers, PeerInfo, worst).rank, in_words(teller, most).text);
    }
}

static void tell_waiting(const Teller *teller)
{
    const Finding *finding = teller->finding;
    const Routine *routine =
        catalog_routine(teller->comparison->catalog, key_of(teller, finding->kind, finding->item)->routine);
    if (measure_is_time(finding->measure) && routine && routine->flags & ROUTINE_COMMUNICATION) {
        g_string_append(teller->text,
                        " They may be waiting for a slower peer, which --metric imbalance would name.");
    }
}

/* Gives `count` values for each peer. */
static double *growth_by_peer(const Judge *judge, guint count, const GArray *peers, GError **error)
{
    g_autofree double *growth = g_new0(double, (size_t)peers->len *count);
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        for (Side side = 0; side < SIDE_COUNT && view_selects(side_newest(judge->comparison, side), rank);
             side++) {
            if (!add_peer(judge, count, side, rank, growth + (size_t)i * count, error))
                return NULL;
        }
    }
    return g_steal_pointer(&growth);
}

GPtrArray *explain_findings(const Judge *judge, guint count, GError **error)
{
    bool any_cause = false;
    for (guint i = 0; i < count; i++)
        any_cause |= has_cause(judge_finding(judge, i));
    const GArray *peers = NULL;
    g_autofree double *growth = NULL;
    if (any_cause && peers_are_comparable(judge->comparison) &&
        (!(peers = dataset_peers(side_newest(judge->comparison, SIDE_NEW)->dataset, error)) ||
         !(growth = growth_by_peer(judge, count, peers, error))))
        return NULL;

    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Namer) namer = namer_create(judge->comparison);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const Teller teller = {judge, judge->comparison, namer, judge_finding(judge, i), text};
        tell_change(&teller);
        if (teller.finding->verdict == VERDICT_INCONCLUSIVE)
            tell_doubt(&teller);
        if (has_cause(teller.finding) && !tell_cause(&teller, error))
            return NULL;
        if (growth && has_cause(teller.finding) && teller.finding->measure != MEASURE_IMBALANCE)
            tell_peers(&teller, peers, growth + i, count);
        if (growth && has_cause(teller.finding))
            tell_waiting(&teller);
        g_ptr_array_add(texts, g_strdup(text->str));
    }
    return g_steal_pointer(&texts);
}
