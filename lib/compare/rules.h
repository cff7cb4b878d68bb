/* Which settings apply to which routine: defaults, and rules that override them where a pattern matches. */
#pragma once

#include "lib/compare/pattern_index.h"
#include "lib/compare/settings.h"
#include "lib/select/pattern.h"

typedef struct {
    Pattern *pattern;
    Settings settings;
    unsigned line; /* of its heading */
} Rule;

typedef struct {
    char *path;          /* of the file, or NULL */
    char *counter;       /* that the file's [default] names, or NULL */
    Settings defaults;   /* built in, then the file's [default]; the caller may put options on top */
    Settings whole_run;  /* the file's [whole run] */
    GArray *list;        /* Rule, in the file's order */
    PatternIndex *index; /* private */
} Rules;

Rules *rules_create(void);
void rules_destroy(Rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_destroy)

/* Takes the rule's pattern. */
void rules_add(Rules *rules, Rule rule);

static inline const Rule *rules_at(const Rules *rules, guint number)
{
    return &g_array_index(rules->list, Rule, number);
}

/* Whether nothing at all was given. */
bool rules_are_empty(const Rules *rules);

/* The measures that any routine or the whole run is asked for. */
MeasureSet rules_measures(const Rules *rules);

/* The numbers (guint) of the rules that match the routine's name or symbol, or a line's file, rising. Either
 * may be NULL. */
GArray *rules_matching(const Rules *rules, const Routine *routine, const char *file);

/* The defaults, overridden by each rule that matches in turn. */
Settings rules_for(const Rules *rules, const Routine *routine, const char *file);
Settings rules_for_whole_run(const Rules *rules);
