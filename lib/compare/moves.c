#include "lib/compare/moves.h"

#include "lib/compare/call_links.h"
#include "lib/model/short_name.h"

#include <math.h>

#define CHANGED_SCORE \
    2.0 /* a routine within so many standard errors of the machine neither gives nor takes */
#define RENAMED_RATIO 1.5 /* the most by which the sizes of a renamed pair differ */

#define SPLIT_RATIO 2.0 /* the most by which a routine that was split loses more than all new ones have */

enum { MOST_CHANGES = 1000 }; /* the largest ones; every gain is tried against every loss */

/* A routine that gained or lost. */
typedef struct {
    Id item;
    bool appeared;
    bool vanished;
    double gain;     /* beyond what the machine explains; below 0 for a loss */
    double unshared; /* how much of the gain or loss is not yet accounted for; never below 0 */
    char *stem;      /* of its name */
} Change;

struct Moves {
    const Assessment *assessment;
    const Alignment *routines;
    Slot slot;
    Speed speed;
    double time_of_new; /* of the routines that appeared, and were not renamed */
    CallLinks *links;
    GArray *changes;     /* Change, the smallest first */
    Id *formers;         /* by item: that of its name in the base, if it was renamed */
    GHashTable *sources; /* a gainer's item to its array of Source */
};

static Change *change_at(const Moves *moves, guint index)
{
    return &g_array_index(moves->changes, Change, index);
}

static void change_clear(gpointer pointer)
{
    Change *change = pointer;
    g_free(change->stem);
}

static void add_source(Moves *moves, Id gainer, Source source)
{
    GArray *sources = g_hash_table_lookup(moves->sources, GUINT_TO_POINTER(gainer));
    if (!sources) {
        sources = g_array_new(FALSE, FALSE, sizeof(Source));
        g_hash_table_insert(moves->sources, GUINT_TO_POINTER(gainer), sources);
    }
    g_array_append_val(sources, source);
}

/* A renamed routine comes under both its names. */
static void add_routine_as_source(Moves *moves, Id gainer, Source source)
{
    add_source(moves, gainer, source);
    if (moves->formers[source.item])
        add_source(moves, gainer, (Source){.item = moves->formers[source.item], .fraction = source.fraction});
}

/* ---- What changed ---- */

/* With nothing unshared if it may be noise. */
static Change measure_change(const Moves *moves, Id item)
{
    const RunGroup *sides = moves->assessment->comparison->sides;
    const Id former = moves->formers[item];
    g_autofree double *values = g_new(double, run_set_count(moves->assessment->set));
    alignment_values(moves->routines, item, moves->slot, values);
    if (former)
        alignment_add_values(moves->routines, former, moves->slot, 1, values);

    const NoiseModel *noise = &moves->assessment->noise;
    Change change = {.item = item,
                     .appeared = !former && !alignment_has(moves->routines, item, sides[SIDE_BASE]),
                     .vanished = !alignment_has(moves->routines, item, sides[SIDE_NEW]),
                     .gain = side_mean(noise, values, SIDE_NEW) -
                             side_mean(noise, values, SIDE_BASE) * moves->speed.ratio};
    const Speed known_speed = {.ratio = moves->speed.ratio};
    if (change.appeared || change.vanished ||
        fabs(test_change(noise, values, known_speed).score) > CHANGED_SCORE)
        change.unshared = fabs(change.gain);
    return change;
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    const Change *a = left;
    const Change *b = right;
    return COMPARE(a->unshared, b->unshared);
}

/* The name without a signature, or the numbers that a compiler gives to lambdas and parallel regions. */
static char *name_stem(const Routine *routine, const GRegex *numbers)
{
    g_autofree char *brief = short_name(routine->name);
    g_autofree char *valid = g_utf8_make_valid(brief, -1);
    return g_regex_replace_literal(numbers, valid, -1, 0, "", 0, NULL);
}

static void find_changes(Moves *moves)
{
    const RunSet *set = moves->assessment->set;
    for (Id item = 1; item <= moves->routines->last; item++) {
        const Change change = measure_change(moves, item);
        const Routine *routine = run_set_routine_of(set, moves->routines->kind, item);
        if (change.unshared > 0 && routine_witness(routine, true) != WITNESS_NONE)
            g_array_append_val(moves->changes, change);
    }
    g_array_sort(moves->changes, compare_changes);
    if (moves->changes->len > MOST_CHANGES)
        g_array_remove_range(moves->changes, 0, moves->changes->len - MOST_CHANGES);

    g_autoptr(GRegex) numbers = g_regex_new("(#|\\$_|'lambda|_omp_fn\\.|\\[omp )\\K\\d+", 0, 0, NULL);
    for (guint i = 0; i < moves->changes->len; i++) {
        Change *change = change_at(moves, i);
        change->stem = name_stem(run_set_routine_of(set, moves->routines->kind, change->item), numbers);
    }
}

/* ---- Renames ---- */

/* The vanished routine that is nearest in size, if any is near; one of the same name before all others. */
static Change *find_former(const Moves *moves, const Change *appeared)
{
    Change *best = NULL;
    double best_distance = INFINITY;
    for (guint i = 0; i < moves->changes->len; i++) {
        Change *candidate = change_at(moves, i);
        if (!candidate->vanished || candidate->unshared == 0)
            continue;
        const double ratio = fmax(appeared->gain / -candidate->gain, -candidate->gain / appeared->gain);
        const bool is_namesake = strcmp(candidate->stem, appeared->stem) == 0;
        const double distance = is_namesake ? -1 / ratio : ratio;
        if (distance >= fmin(best_distance, RENAMED_RATIO))
            continue;
        if (is_namesake || call_links_share_caller(moves->links, appeared->item, candidate->item)) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

static void pair_renamed(Moves *moves)
{
    for (guint left = moves->changes->len; left > 0; left--) {
        Change *appeared = change_at(moves, left - 1);
        Change *former = appeared->appeared ? find_former(moves, appeared) : NULL;
        if (!former)
            continue;
        add_source(
            moves, appeared->item,
            (Source){.item = former->item, .fraction = 1, .given = former->unshared, .is_former_name = true});
        former->unshared = 0;
        moves->formers[appeared->item] = former->item;
        call_links_rename(moves->links, former->item, appeared->item);

        Change paired = measure_change(moves, appeared->item);
        paired.stem = appeared->stem;
        *appeared = paired;
    }
    g_array_sort(moves->changes, compare_changes);
}

/* ---- Sharing out the losses ---- */

typedef enum { WAY_NAMESAKE, WAY_CALL, WAY_SPLIT, WAY_VANISHED, WAY_COUNT } Way;

static bool can_move(const Moves *moves, Way way, const Change *loser, const Change *gainer,
                     const bool *neighbours)
{
    switch (way) {
    case WAY_NAMESAKE:
        return strcmp(loser->stem, gainer->stem) == 0;
    case WAY_CALL:
        return neighbours[loser->item];
    case WAY_SPLIT:
        return gainer->appeared && loser->unshared <= SPLIT_RATIO * moves->time_of_new &&
               call_links_share_caller(moves->links, gainer->item, loser->item);
    default:
        return loser->vanished;
    }
}

/* A routine that has gained a caller may have been part of what was inlined there, so that one's neighbours
 * count too. The caller frees the flags. */
static bool *find_neighbours(const Moves *moves, const Change *gainer)
{
    bool *neighbours = call_links_neighbours(moves->links, gainer->item);
    const Id host = gainer->appeared ? NO_ID : call_links_former_host(moves->links, gainer->item);
    g_autofree bool *of_host = host ? call_links_neighbours(moves->links, host) : NULL;
    for (Id item = 1; of_host && item <= moves->routines->last; item++)
        neighbours[item] |= of_host[item];
    return neighbours;
}

static void take_losses(Moves *moves, Way way, Change *gainer)
{
    g_autofree bool *neighbours = way == WAY_CALL ? find_neighbours(moves, gainer) : NULL;
    for (guint left = moves->changes->len; left > 0 && gainer->unshared > 0; left--) {
        Change *loser = change_at(moves, left - 1);
        if (loser->gain >= 0 || loser->unshared == 0 || !can_move(moves, way, loser, gainer, neighbours))
            continue;
        const double given = fmin(gainer->unshared, loser->unshared);
        gainer->unshared -= given;
        loser->unshared -= given;
        add_routine_as_source(
            moves, gainer->item,
            (Source){.item = loser->item, .fraction = given / -loser->gain, .given = given});
    }
}

static bool is_source_of(const Moves *moves, Id item, Id gainer)
{
    const GArray *sources = moves_sources(moves, gainer);
    for (guint i = 0; sources && i < sources->len; i++) {
        if (g_array_index(sources, Source, i).item == item)
            return true;
    }
    return false;
}

/* A routine that is no longer inlined stands out, while the loss of its larger host may be lost in noise. */
static void add_former_host(Moves *moves, const Change *gainer)
{
    const RunSet *set = moves->assessment->set;
    const Routine *routine = run_set_routine_of(set, moves->routines->kind, gainer->item);
    if (routine_witness(routine, run_set_knows_libraries(set)) != WITNESS_OWN)
        return;
    const Id host = call_links_former_host(moves->links, gainer->item);
    if (!host || is_source_of(moves, host, gainer->item))
        return;
    const Change of_host = measure_change(moves, host);
    const Source source = {
        .item = host, .fraction = 1, .given = fmax(0, -of_host.gain), .is_former_host = true};
    if (of_host.unshared == 0)
        add_routine_as_source(moves, gainer->item, source);
}

/* The small gains come first, so that a real one is left whole in the routine that gained most. */
static void share_out_losses(Moves *moves)
{
    for (guint i = 0; i < moves->changes->len; i++) {
        if (change_at(moves, i)->appeared)
            moves->time_of_new += change_at(moves, i)->gain;
    }
    for (Way way = 0; way < WAY_COUNT; way++) {
        for (guint i = 0; i < moves->changes->len; i++) {
            Change *change = change_at(moves, i);
            if (change->gain > 0 && change->unshared > 0)
                take_losses(moves, way, change);
        }
    }
}

static void add_former_hosts(Moves *moves)
{
    for (guint i = 0; i < moves->changes->len; i++) {
        const Change *change = change_at(moves, i);
        if (change->gain > 0 && change->unshared > 0)
            add_former_host(moves, change);
    }
}

static int compare_sources(gconstpointer left, gconstpointer right)
{
    const Source *a = left;
    const Source *b = right;
    return COMPARE(b->given, a->given);
}

static void sort_sources(gpointer item, gpointer sources, gpointer unused)
{
    (void)item;
    (void)unused;
    g_array_sort(sources, compare_sources);
}

/* A suspect must not have a say in the speed, or the others would seem to have lost what it gained. Even on
 * the same machine, what all routines lose alike has not moved. */
static Speed speed_without_suspects(const Assessment *assessment, Measure measure)
{
    if (!assessment->machine || !measure_is_time(measure))
        return SAME_SPEED;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Id));
    for (guint i = 0; i < assessment->findings->len; i++) {
        const Finding *finding = findings_at(assessment->findings, i);
        if (finding->measure == measure && verdict_is_alarm(finding->verdict))
            g_array_append_val(suspects, finding->item);
    }
    return machine_speed(assessment->machine, suspects, NULL);
}

Moves *moves_find(const Assessment *assessment, Measure measure, GError **error)
{
    CallLinks *links = call_links_create(assessment->comparison, error);
    if (!links)
        return NULL;
    const Alignment *routines = assessment->comparison->alignments[run_set_routine_kind(assessment->set)];
    Moves *moves = g_new(Moves, 1);
    *moves = (Moves){.assessment = assessment,
                     .routines = routines,
                     .slot = measure_slot(measure, routines->kind),
                     .speed = speed_without_suspects(assessment, measure),
                     .links = links,
                     .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
                     .formers = g_new0(Id, (size_t)routines->last + 1),
                     .sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    g_array_set_clear_func(moves->changes, change_clear);

    find_changes(moves);
    pair_renamed(moves);
    if (measure_is_time(measure))
        share_out_losses(moves);
    if (measure == MEASURE_SELF)
        add_former_hosts(moves);
    g_hash_table_foreach(moves->sources, sort_sources, NULL);
    return moves;
}

void moves_destroy(Moves *moves)
{
    if (!moves)
        return;
    call_links_destroy(moves->links);
    g_array_unref(moves->changes);
    g_free(moves->formers);
    g_hash_table_unref(moves->sources);
    g_free(moves);
}

const GArray *moves_sources(const Moves *moves, Id item)
{
    return g_hash_table_lookup(moves->sources, GUINT_TO_POINTER(item));
}
