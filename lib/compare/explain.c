#include "lib/compare/explain.h"

#include "lib/compare/explain_cause.h"
#include "lib/compare/explain_peers.h"

#include <math.h>

#define LEAST_PERCENT 0.01 /* a smaller change is given as a difference */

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
    const Words base = measure_words(set, finding->measure, finding->base);
    const Words new = measure_words(set, finding->measure, finding->new);
    if (finding->is_budget) {
        g_string_append_printf(text, "%s, over the budget of %s.", new.text, base.text);
    } else if (finding->appeared) {
        g_string_append_printf(text, "%s, and not in the baseline.", new.text);
        if (finding->time_of_gone > 0) {
            g_string_append_printf(text, " The new routines take %s, where those that are gone took %s.",
                                   measure_words(set, finding->measure, finding->time_of_new).text,
                                   measure_words(set, finding->measure, finding->time_of_gone).text);
        }
    } else {
        g_string_append_printf(text, "%s to %s", base.text, new.text);
        append_size_of_change(assessment, finding, text);
        g_string_append_c(text, '.');
    }
}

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

GPtrArray *explain_findings(const Assessment *assessment, ItemLabels *labels, guint count, GError **error)
{
    g_autoptr(PeerGrowth) peer_growth = peer_growth_create(assessment, count, error);
    if (!peer_growth)
        return NULL;

    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const Finding *finding = findings_at(assessment->findings, i);
        g_string_printf(text, "%s: %s ", item_words(labels, finding->kind, finding->item),
                        measure_title(assessment->set, finding->measure).text);
        append_change(assessment, finding, text);
        if (finding->verdict == VERDICT_INCONCLUSIVE)
            append_doubt(assessment->comparison, finding, text);
        if (finding_is_regressed_routine(finding)) {
            if (!explain_cause(assessment, labels, finding, text, error))
                return NULL;
            explain_peers(peer_growth, i, text);
        }
        g_ptr_array_add(texts, g_strdup(text->str));
    }
    return g_steal_pointer(&texts);
}
