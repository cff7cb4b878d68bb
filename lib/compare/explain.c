#include "lib/compare/explain.h"

#include "lib/compare/explain_cause.h"
#include "lib/compare/explain_peers.h"

#include <math.h>

#define LEAST_PERCENT 0.01 /* a smaller change is given as a difference */

#define PART_WORTH_NAMING 0.1 /* of the whole run's growth */
enum { GAINERS_NAMED = 3 };

/* Appends " (+49%)", or nothing if the base is 0. */
static void append_size_of_change(const Assessment *assessment, const Finding *finding, GString *text)
{
    const double change = finding_percent_change(finding);
    if (!isfinite(change))
        return;
    if (change != 0 && fabs(change) < LEAST_PERCENT) {
        const Words difference =
            measure_words(assessment->set, finding->measure, fabsl(finding_difference(finding)));
        g_string_append_printf(text, " (%s%s)", change > 0 ? "+" : "-", difference.text);
        return;
    }
    g_string_append_printf(text, " (%s", percent_change_words(change).text);
    if (assessment_speed_differs(assessment) && isfinite(finding->adjusted_change)) {
        const double adjusted = rint(100 * finding->adjusted_change);
        g_string_append_printf(text, "; %s%s beside the other routines", adjusted >= 0 ? "+" : "",
                               percent_words(adjusted, 0).text);
    }
    g_string_append_c(text, ')');
}

static void append_change(const Assessment *assessment, const Finding *finding, GString *text)
{
    const RunSet *set = assessment->set;
    g_string_append_printf(text, "%s: %s ", item_words(assessment->labels, finding->kind, finding->item),
                           measure_title(set, finding->measure).text);
    const Words base = measure_words(set, finding->measure, finding->base);
    const Words new = measure_words(set, finding->measure, finding->new);
    if (finding->is_budget) {
        g_string_append_printf(text, "%s, over the budget of %s.", new.text, base.text);
    } else if (finding->appeared) {
        g_string_append_printf(text, "%s, and not in the baseline.", new.text);
    } else if (finding->vanished) {
        g_string_append_printf(text, "%s in the baseline, and now gone.", base.text);
    } else {
        g_string_append_printf(text, "%s to %s", base.text, new.text);
        append_size_of_change(assessment, finding, text);
        g_string_append_c(text, '.');
    }
}

/* " It was called parse: 1.20 s to 1.21 s." or " With hash, which lost what it gained: 1.20 s to 1.21 s." */
static void append_partners(const Assessment *assessment, const Finding *finding, GString *text)
{
    const Partners *partners = &finding->partners;
    const bool has_gained = partners->new > 0;
    const bool only_renamed = partners->is_rename && !partners->items[1];
    if (has_gained) {
        g_string_append(text, only_renamed ? " It takes the place of " : " It gained from ");
    } else {
        g_string_append(text, only_renamed ? " Its place is taken by " : " It moved to ");
    }
    for (guint i = 0; i < PARTNERS_NAMED && partners->items[i]; i++) {
        g_string_append(text, i > 0 ? ", " : "");
        g_string_append(text, item_words(assessment->labels, finding->kind, partners->items[i]));
    }
    if (partners->has_more)
        g_string_append(text, " and others");
    if (has_gained) {
        g_string_append_printf(text, "%s %s to %s", only_renamed ? ":" : "; together",
                               measure_words(assessment->set, finding->measure, partners->base).text,
                               measure_words(assessment->set, finding->measure, partners->new).text);
    }
    g_string_append_c(text, '.');
}

/* ---- Where the whole run grew ---- */

/* Of a routine's own time, less what only moved to it. */
static double net_gain(const Assessment *assessment, const Finding *finding)
{
    if (finding->measure != MEASURE_SELF || finding->is_budget || finding->verdict == VERDICT_MOVED)
        return 0;
    if (finding_has_partners(finding))
        return assessment_gain(assessment, finding->partners.base, finding->partners.new);
    return finding->verdict == VERDICT_UNKNOWN ? 0 : assessment_gain(assessment, finding->base, finding->new);
}

static int compare_gains(gconstpointer left, gconstpointer right, gpointer assessment)
{
    return COMPARE(net_gain(assessment, right), net_gain(assessment, left));
}

static void append_gainers(const Assessment *assessment, const Finding *whole_run, GString *text)
{
    const double growth = assessment_gain(assessment, whole_run->base, whole_run->new);
    g_autoptr(GArray) findings = g_array_copy(assessment->findings);
    g_array_sort_with_data(findings, compare_gains, (gpointer)assessment);
    guint named = 0;
    bool any_waits = false;
    for (; named < MIN(findings->len, GAINERS_NAMED); named++) {
        const Finding *finding = findings_at(findings, named);
        const double gain = net_gain(assessment, finding);
        if (growth <= 0 || gain < PART_WORTH_NAMING * growth)
            break;
        g_string_append_printf(text, "%s%s (+%s)", named == 0 ? " Most in " : ", ",
                               item_words(assessment->labels, finding->kind, finding->item),
                               measure_words(assessment->set, MEASURE_SELF, gain).text);
        any_waits |= finding->is_waiting;
    }
    if (named > 0)
        g_string_append_c(text, '.');
    if (any_waits) {
        g_string_append_printf(
            text, " The others may be waiting for a %s peer, which --metric imbalance would name.",
            run_set_wording(assessment->set).slower);
    }
}

/* ---- Doubts ---- */

static const char *const doubt_words[] = {
    [DOUBT_NOISE] = "That may be noise.",
    [DOUBT_FEW_SAMPLES] = "There is too little data: even a tripling of the heaviest routine might not show.",
    [DOUBT_UNKNOWN_SPEED] = "Too little else ran to tell that from a slower machine; if it was the same "
                            "one, say --same-machine.",
    [DOUBT_ALL_SLOWER] =
        "The routines slowed alike, as on a slower machine or after a change of compiler flags. "
        "Run both sides on one machine, and say --same-machine.",
    [DOUBT_REST_FASTER] =
        "It kept its time while the rest got faster: a faster machine would make that a regression. "
        "If it was the same one, say --same-machine.",
    [DOUBT_UNEXPLAINED] = "The whole run is not clearly longer, but no other routine lost as much.",
    [DOUBT_RUN_IS_FLAT] = "But the whole run is within its floor; "
                          "--max-regression would make this a regression.",
    [DOUBT_PEERS] = "The runs differ in peers, or in how many of them worked, so their figures may not be of "
                    "the same work.",
    [DOUBT_NO_TIME] = "Give the program work for a few seconds, or gate on --metric calls.",
    [DOUBT_PARTIAL] = "A run was ended early, so its figures are short. Run it to its end.",
    [DOUBT_LOSSY_CALLS] = "A threaded -pg program loses calls at random.",
};

static void append_doubt(const Comparison *comparison, const Finding *finding, GString *text)
{
    if (finding->doubt == DOUBT_NO_TIME)
        g_string_append_printf(text, " No %s was seen.", run_set_wording(comparison->set).cost);
    g_string_append_printf(text, " %s", doubt_words[finding->doubt]);
    if (finding->runs_needed == 0)
        return;
    const guint base_runs = comparison->sides[SIDE_BASE].count;
    const guint new_runs = comparison->sides[SIDE_NEW].count;
    if (finding->is_budget) {
        g_string_append_printf(text, " About %u runs would settle it; there %s %u.", finding->runs_needed,
                               new_runs == 1 ? "is" : "are", new_runs);
    } else {
        g_string_append_printf(text, " About %u runs a side would settle it; there are %u and %u.",
                               finding->runs_needed, base_runs, new_runs);
    }
}

bool explain_alarms(const Assessment *assessment, guint count, GError **error)
{
    g_autoptr(PeerGrowth) peer_growth = peer_growth_create(assessment, count, error);
    if (!peer_growth)
        return false;

    for (guint i = 0; i < count; i++) {
        Finding *finding = findings_at(assessment->findings, i);
        g_autoptr(GString) text = g_string_new(NULL);
        append_change(assessment, finding, text);
        if (finding_has_partners(finding))
            append_partners(assessment, finding, text);
        if (finding->verdict == VERDICT_INCONCLUSIVE) {
            append_doubt(assessment->comparison, finding, text);
        } else if (!finding->item && !finding->is_budget) {
            append_gainers(assessment, finding, text);
        } else if (finding_is_regressed_routine(finding)) {
            if (!explain_cause(assessment, finding, text, error))
                return false;
            explain_peers(peer_growth, i, text);
        }
        finding->explanation = g_string_chunk_insert(assessment->explanations, text->str);
    }
    return true;
}

void explain_moves(const Assessment *assessment)
{
    for (guint i = 0; i < assessment->findings->len; i++) {
        Finding *finding = findings_at(assessment->findings, i);
        if (finding->explanation || !finding_has_partners(finding))
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        append_change(assessment, finding, text);
        append_partners(assessment, finding, text);
        finding->explanation = g_string_chunk_insert(assessment->explanations, text->str);
    }
}

void explain_doubts(const Assessment *assessment, guint most)
{
    guint explained = 0;
    for (guint i = 0; i < assessment->findings->len && explained < most; i++) {
        Finding *finding = findings_at(assessment->findings, i);
        if (finding->verdict != VERDICT_INCONCLUSIVE)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        append_change(assessment, finding, text);
        if (finding_has_partners(finding))
            append_partners(assessment, finding, text);
        append_doubt(assessment->comparison, finding, text);
        finding->explanation = g_string_chunk_insert(assessment->explanations, text->str);
        explained++;
    }
}
