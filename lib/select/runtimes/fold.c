/* Each counter's dataset is moved aside, and the one that callers hold draws on it as its source. */
#include "lib/select/runtimes/fold.h"

#include "lib/model/statistics.h"
#include "lib/select/runtimes/flat.h"
#include "lib/select/runtimes/stacks.h"
#include "lib/select/runtimes/sums.h"

/* They depend on each other, so a peer's are folded together. */
static const Kind folded_kinds[] = {KIND_ROUTINE, KIND_ARC, KIND_PATH, KIND_PROCESS};

typedef enum {
    SHAPE_TIMERS, /* they time the program's own calls already */
    SHAPE_STACKS,
    SHAPE_ESTIMATED_GRAPH,
    SHAPE_MEASURED_GRAPH,
    SHAPE_FLAT
} Shape;

/* What a run's counters share. It is counted by g_rc_box. */
typedef struct {
    Shape shape;
    Roles roles;
    StackFolding *stacks; /* under SHAPE_STACKS */
    GPtrArray *unfolded;  /* the datasets that were moved aside */
} Folding;

typedef struct {
    Folding *folding;
    Dataset *folded;
    Dataset *unfolded;
    Peer *latest; /* folded; callers ask for several kinds of one peer in turn */
} FoldedCounter;

static bool is_folded(Kind kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        if (folded_kinds[i] == kind)
            return true;
    }
    return false;
}

/* ---- One peer ---- */

static void take_from_computation(Peer *peer, uint32_t thread, Figure idle)
{
    const Id label = catalog_find_text(peer->catalog, STAT_COMPUTE);
    const Rows *rows = &peer->rows[KIND_PROCESS];
    for (size_t i = 0; label && i < rows->count; i++) {
        Row *row = &rows->rows[i];
        if (row->thread == thread && catalog_item(peer->catalog, KIND_PROCESS, row->item)->key.label == label)
            row->figures[SLOT_SELF] = MAX(0, row->figures[SLOT_SELF] - figure_or_zero(idle));
    }
}

static bool add_idle_time(const Roles *roles, Peer *peer, GError **error)
{
    const Rows *rows = &peer->rows[KIND_ROUTINE];
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        const Id routine = catalog_item(peer->catalog, KIND_ROUTINE, row->item)->key.routine;
        if (role_of(roles, routine)->runtime != RUNTIME_OPENMP_IDLE)
            continue;
        take_from_computation(peer, row->thread, row->figures[SLOT_SELF]);
        peer_add_time(peer, STAT_OPENMP_IDLE, row->thread, row->figures[SLOT_SELF]);
    }
    return rows_combine(&peer->rows[KIND_PROCESS], error);
}

static bool fold_routines(const Folding *folding, Peer *peer, GError **error)
{
    switch (folding->shape) {
    case SHAPE_STACKS:
        return fold_stacks(folding->stacks, peer, error);
    case SHAPE_ESTIMATED_GRAPH:
        return fold_estimated_graph(&folding->roles, peer, error);
    case SHAPE_MEASURED_GRAPH:
    case SHAPE_FLAT:
        return fold_flat(&folding->roles, peer, error);
    default:
        return true;
    }
}

static bool fold_peer(const Folding *folding, Peer *peer, GError **error)
{
    return fold_routines(folding, peer, error) && add_idle_time(&folding->roles, peer, error);
}

static const Peer *folded_peer(FoldedCounter *counter, int32_t rank, GError **error)
{
    if (counter->latest && counter->latest->rank == rank)
        return counter->latest;
    g_autoptr(Peer) peer = peer_create(counter->unfolded->catalog, rank);
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        if (!dataset_rows(counter->unfolded, rank, folded_kinds[i], &peer->rows[folded_kinds[i]], error))
            return NULL;
    }
    if (!fold_peer(counter->folding, peer, error))
        return NULL;
    peer_destroy(counter->latest);
    counter->latest = g_steal_pointer(&peer);
    return counter->latest;
}

static bool read_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    FoldedCounter *counter = dataset->state;
    if (!is_folded(kind))
        return dataset_rows(counter->unfolded, rank, kind, rows, error);
    const Peer *peer = folded_peer(counter, rank, error);
    if (!peer)
        return false;
    rows_reserve(rows, peer->rows[kind].count);
    rows->count = peer->rows[kind].count;
    for (size_t i = 0; i < rows->count; i++)
        rows->rows[i] = peer->rows[kind].rows[i];
    return true;
}

/* ---- Summaries ---- */

static bool summarise_sums(Dataset *dataset, GError **error)
{
    FoldedCounter *counter = dataset->state;
    g_autoptr(Peer) sums = peer_create(dataset->catalog, NO_RANK);
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        const Summary *unfolded = dataset_summary(counter->unfolded, folded_kinds[i], error);
        if (!unfolded)
            return false;
        summary_append_sums(unfolded, &sums->rows[folded_kinds[i]]);
    }
    if (!fold_peer(counter->folding, sums, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        const Kind kind = folded_kinds[i];
        dataset->summaries[kind] = summary_of_sums(counter->unfolded->summaries[kind], &sums->rows[kind]);
    }
    return true;
}

static bool add_to_summaries(Dataset *dataset, int32_t rank, Rows *rows, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        const Kind kind = folded_kinds[i];
        if (!read_rows(dataset, rank, kind, rows, error))
            return false;
        if (!rows_fold_threads(rows, kind, counter_thread_rule(&dataset->counter), error))
            return false;
        if (!summary_add_peer(dataset->summaries[kind], rank, rows, error))
            return false;
    }
    return true;
}

static bool summarise_peers(Dataset *dataset, GError **error)
{
    const GArray *peers = dataset_peers(dataset, error);
    if (!peers)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++)
        dataset->summaries[folded_kinds[i]] = summary_create(folded_kinds[i]);
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        if (!add_to_summaries(dataset, g_array_index(peers, PeerInfo, i).rank, &rows, error))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++)
        summary_settle(dataset->summaries[folded_kinds[i]]);
    return true;
}

static bool summarise(Dataset *dataset, GError **error)
{
    const bool has_peers = !(dataset->run->flags & RUN_SUMMARY_ONLY);
    if (!(has_peers ? summarise_peers(dataset, error) : summarise_sums(dataset, error)))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        const Kind kind = folded_kinds[i];
        if (!summary_total(dataset->summaries[kind], &dataset->totals[kind], error))
            return false;
    }
    return true;
}

/* ---- The source ---- */

/* The summary of another kind is lent by the unfolded dataset. */
static bool load_kind(Dataset *dataset, Kind kind, GError **error)
{
    if (is_folded(kind))
        return summarise(dataset, error);
    const FoldedCounter *counter = dataset->state;
    if (!dataset_summary(counter->unfolded, kind, error))
        return false;
    dataset->summaries[kind] = counter->unfolded->summaries[kind];
    return true;
}

static bool load_peers(Dataset *dataset, GError **error)
{
    const FoldedCounter *counter = dataset->state;
    if (!dataset_peers(counter->unfolded, error))
        return false;
    dataset->peers = g_array_ref(counter->unfolded->peers);
    return true;
}

static void folding_clear(void *data)
{
    Folding *folding = data;
    stack_folding_destroy(folding->stacks);
    roles_clear(&folding->roles);
    g_ptr_array_unref(folding->unfolded);
}

/* Leaves the unfolded dataset alone. */
static void folded_counter_free(FoldedCounter *counter)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!is_folded(kind))
            counter->folded->summaries[kind] = NULL;
    }
    peer_destroy(counter->latest);
    g_rc_box_release_full(counter->folding, folding_clear);
    g_free(counter);
}

static void folded_counter_destroy(void *state)
{
    FoldedCounter *counter = state;
    dataset_destroy_counter(counter->unfolded);
    folded_counter_free(counter);
}

static const DatasetSource folded_source = {.load_kind = load_kind,
                                            .load_peers = load_peers,
                                            .read_rows = read_rows,
                                            .destroy = folded_counter_destroy};

static void move_aside(Dataset *dataset, Folding *folding)
{
    FoldedCounter *counter = g_new(FoldedCounter, 1);
    *counter = (FoldedCounter){.folding = g_rc_box_acquire(folding),
                               .folded = dataset,
                               .unfolded = g_memdup2(dataset, sizeof *dataset)};
    counter->unfolded->counters = folding->unfolded;
    g_ptr_array_add(folding->unfolded, counter->unfolded);
    memset(dataset->summaries, 0, sizeof dataset->summaries);
    dataset->peers = NULL;
    dataset->source = &folded_source;
    dataset->state = counter;
}

static void move_back(Dataset *dataset)
{
    FoldedCounter *counter = dataset->state;
    g_autofree Dataset *unfolded = counter->unfolded;
    folded_counter_free(counter);
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++)
        summary_destroy(dataset->summaries[folded_kinds[i]]);
    g_clear_pointer(&dataset->peers, g_array_unref);
    unfolded->counters = dataset->counters;
    *dataset = *unfolded;
}

/* ---- Setting out ---- */

static Shape shape_of(const Dataset *dataset)
{
    if (dataset->counter.method == METHOD_INTERVAL || dataset_knows(dataset, KIND_PATH, SLOT_CALLS))
        return SHAPE_TIMERS;
    if (dataset_has(dataset, KIND_PATH))
        return SHAPE_STACKS;
    if (dataset->run->flags & RUN_ARCS_PROPAGATED)
        return SHAPE_ESTIMATED_GRAPH;
    return dataset_has(dataset, KIND_ARC) ? SHAPE_MEASURED_GRAPH : SHAPE_FLAT;
}

static unsigned merging_in(Shape shape)
{
    switch (shape) {
    case SHAPE_STACKS:
        return MERGE_MPI | MERGE_OPENMP | MERGE_LIBRARIES;
    case SHAPE_ESTIMATED_GRAPH:
    case SHAPE_FLAT:
        return MERGE_MPI | MERGE_OPENMP;
    case SHAPE_MEASURED_GRAPH:
        /* Its arcs lead through the OpenMP runtime to the bodies, whose time must not seem to be idle. */
        return MERGE_MPI;
    default:
        return 0;
    }
}

static bool estimates_openers(const Folding *folding)
{
    if (folding->stacks)
        return stack_folding_estimates(folding->stacks);
    for (Id id = 1; folding->shape == SHAPE_ESTIMATED_GRAPH && id < folding->roles.of_routine->len; id++) {
        if (role_of(&folding->roles, id)->opener)
            return true;
    }
    return false;
}

static void forget_libraries(Catalog *catalog)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++)
        catalog_routine(catalog, id)->flags &= ~(uint32_t)(ROUTINE_STANDARD_LIBRARY | ROUTINE_OPENMP);
}

static Folding *folding_create(const Dataset *primary)
{
    Folding *folding = g_rc_box_new0(Folding);
    folding->shape = shape_of(primary);
    folding->unfolded = g_ptr_array_new();
    roles_init(&folding->roles, primary->catalog, primary->run, merging_in(folding->shape));
    if (folding->shape == SHAPE_STACKS)
        folding->stacks = stack_folding_create(&folding->roles, primary->summaries[KIND_PATH]);
    return folding;
}

bool dataset_fold_runtimes(Dataset *dataset, GError **error)
{
    Dataset *primary = dataset_primary(dataset);
    if (primary->run->flags & RUN_NOTHING_TO_FOLD || !dataset_knows(primary, KIND_ROUTINE, SLOT_SELF))
        return true;
    if (!dataset_summary(primary, KIND_ROUTINE, error))
        return false;
    primary->run->flags |= RUN_NOTHING_TO_FOLD;
    if (!(primary->run->flags & RUN_KNOWS_LIBRARIES))
        forget_libraries(primary->catalog);
    if (!catalog_has_runtime_to_fold(primary->catalog))
        return true;
    /* Stored items must have their ids before folding adds any. */
    for (size_t i = 0; i < G_N_ELEMENTS(folded_kinds); i++) {
        if (!dataset_summary(primary, folded_kinds[i], error))
            return false;
    }

    Folding *folding = folding_create(primary);
    if (estimates_openers(folding))
        primary->run->flags |= RUN_OPENERS_ESTIMATED;
    for (guint number = 0; number < dataset_counter_count(primary); number++)
        move_aside(dataset_at(primary, number), folding);
    g_rc_box_release_full(folding, folding_clear);
    /* This brings their totals up to date. */
    return dataset_summary(primary, KIND_ROUTINE, error) && dataset_summary(dataset, KIND_ROUTINE, error);
}

bool dataset_is_folded(const Dataset *dataset)
{
    return dataset->source == &folded_source;
}

void dataset_unfold_runtimes(Dataset *dataset)
{
    if (!dataset_is_folded(dataset))
        return;
    dataset->run->flags &= ~(uint32_t)RUN_OPENERS_ESTIMATED;
    for (guint number = 0; number < dataset_counter_count(dataset); number++)
        move_back(dataset_at(dataset, number));
}

static bool has_row(const Dataset *dataset, Id routine)
{
    const Id item = catalog_find_item(dataset->catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    return item && summary_tally(dataset->summaries[KIND_ROUTINE], item);
}

RowFate dataset_row_fate(const Dataset *dataset, Id routine)
{
    const FoldedCounter *counter = dataset_primary(dataset)->state;
    if (has_row(counter->folded, routine))
        return ROW_SHOWN;
    return has_row(counter->unfolded, routine) ? ROW_FOLDED_AWAY : ROW_ABSENT;
}
