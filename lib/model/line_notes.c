#include "lib/model/line_notes.h"

/* A note's topic is this prefix, then its place in a form that sorts. The one on the rest sorts after them.
 */
#define TOPIC_PREFIX "at line "
#define TOPIC_OF_THE_REST "at lines unnamed"

enum { LINES_NAMED = 5 };

static bool is_line_note(GTreeNode *note)
{
    return note && g_str_has_prefix(g_tree_node_key(note), TOPIC_PREFIX);
}

/* The first note past those that are kept; NULL if there is none. */
static GTreeNode *first_surplus_note(const Run *run)
{
    GTreeNode *note = g_tree_lower_bound(run->notes, TOPIC_PREFIX);
    for (int kept = 0; kept < LINES_NAMED && is_line_note(note); kept++)
        note = g_tree_node_next(note);
    return is_line_note(note) ? note : NULL;
}

void run_trim_line_notes(Run *run)
{
    for (GTreeNode *note = first_surplus_note(run); note; note = first_surplus_note(run)) {
        g_tree_remove(run->notes, g_tree_node_key(note));
        run_note(run, TOPIC_OF_THE_REST, "more lines have faults; only the first %d are named", LINES_NAMED);
    }
}

void run_note_line(Run *run, const char *file, unsigned line, const char *message)
{
    g_autofree char *topic = g_strdup_printf(TOPIC_PREFIX "%s:%010u %s", file, line, message);
    if (line == 0) {
        run_note(run, topic, "%s: %s", file, message);
    } else {
        run_note(run, topic, "%s:%u: %s", file, line, message);
    }
    run_trim_line_notes(run);
}

bool run_has_line_notes(const Run *run)
{
    return is_line_note(g_tree_lower_bound(run->notes, TOPIC_PREFIX));
}
