/* Timers measure by the wall clock, so their parts only need adding. Samples measure CPU time, and miss a
 * rank that sleeps in MPI, a thread that sleeps at a barrier, and a process that waits for a CPU. Where the
 * elapsed time is known they are put on the wall clock, peer by peer:
 *
 *  1. The whole is the elapsed time of the team: the threads that work, without MPI's helpers.
 *  2. MPI's calls were also timed. Those times stand in for their samples, whether MPI spins or sleeps.
 *  3. On a starved peer, all CPU time took longer by one factor, the stretch. It is what fills the
 *     elapsed time of the busiest thread. The excess is time off the CPU.
 *  4. What remains of a team of OpenMP threads is idle, spinning or asleep. A lone thread was off the CPU. */
#include "lib/report/time_split.h"

#include "lib/model/statistics.h"
#include "lib/report/peer_times.h"

#include <math.h>

/* A thread outside OpenMP with less than this part of the busiest one's time is a library's helper. */
#define HELPER_SHARE 0.05

/* A peer is starved if it was off the CPU for this part of its time, was preempted as often as threads that
 * take turns are, and was so often enough to explain the gap. */
#define STARVED_SHARE 0.1
#define LONGEST_TURN (25.0 * MILLISECOND)
#define LONGEST_WAIT_FOR_TURN (100.0 * MILLISECOND)

/* One peer, with its threads combined. */
typedef struct {
    int32_t rank;
    double elapsed;
    double spent[RUNTIME_COUNT]; /* by all threads, on the counter's clock */
    double seen;
    double unseen;
    double longest_thread;
    Starvation starvation;
    double share_on_cpu;

    uint32_t team;
    uint32_t filled_threads; /* those of the team whose times fill the elapsed time as they are */
    bool uses_openmp;
    double on_wall_clock[RUNTIME_COUNT]; /* the team's, with timed calls in place of their samples */
    double in_timed_calls;
    double stretch;
    double useful;         /* the team's */
    double busiest_useful; /* one thread's */
    double leading_useful; /* the same among the threads that communicate, if any do */
    double serial;
    double region_imbalance;
} PeerSplit;

static double sum_of(const double *by_runtime)
{
    double sum = 0;
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        sum += by_runtime[runtime];
    return sum;
}

static double mpi_of(const double *by_runtime)
{
    double sum = 0;
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (runtime_is_mpi(runtime))
            sum += by_runtime[runtime];
    }
    return sum;
}

static double openmp_of(const double *by_runtime)
{
    return by_runtime[RUNTIME_OPENMP_IDLE] + by_runtime[RUNTIME_OPENMP_OVERHEAD];
}

static double useful_of(const double *by_runtime)
{
    return by_runtime[RUNTIME_NONE] + by_runtime[RUNTIME_PROFILER];
}

double time_split_mpi(const TimeSplit *split)
{
    return mpi_of(split->spent);
}

static bool is_wall_clock(const View *view)
{
    return view->counter->clock == RUN_CLOCK_WALL;
}

/* ---- One peer ---- */

static bool runs_openmp(const ThreadTimes *thread)
{
    return thread->in_regions > 0 || openmp_of(thread->spent) > 0;
}

static bool is_in_team(const ThreadTimes *thread, double longest_thread)
{
    if (runs_openmp(thread) || sum_of(thread->timed) > 0)
        return true;
    return thread->seen == longest_thread || useful_of(thread->spent) > HELPER_SHARE * longest_thread;
}

/* Gives the part of `on_wall_clock` that is in timed calls. */
static double replace_samples_of_calls(const ThreadTimes *thread, double *on_wall_clock)
{
    memcpy(on_wall_clock, thread->spent, sizeof thread->spent);
    const double timed = sum_of(thread->timed);
    if (timed == 0)
        return 0;
    const double sampled_mpi = mpi_of(thread->spent);
    const double sampled_mpi_io = CLAMP(thread->communication - sampled_mpi, 0, thread->spent[RUNTIME_IO]);
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (runtime_is_mpi(runtime))
            on_wall_clock[runtime] = thread->timed[runtime];
    }
    on_wall_clock[RUNTIME_IO] += thread->timed[RUNTIME_IO] - sampled_mpi_io;
    const double in_untimed_calls = fmax(0, sampled_mpi + sampled_mpi_io - timed);
    on_wall_clock[RUNTIME_MPI_OTHER] += in_untimed_calls;
    return timed + in_untimed_calls;
}

static void add_to_team(PeerSplit *peer, const ThreadTimes *thread)
{
    double on_wall_clock[RUNTIME_COUNT];
    const double in_calls = replace_samples_of_calls(thread, on_wall_clock);
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        peer->on_wall_clock[runtime] += on_wall_clock[runtime];
    peer->in_timed_calls += in_calls;
    const double outside_calls = sum_of(on_wall_clock) - in_calls;
    if (outside_calls > 0)
        peer->stretch = fmin(peer->stretch, (peer->elapsed - in_calls) / outside_calls);

    const double useful = useful_of(thread->spent);
    peer->team++;
    if (thread->fills_elapsed_time)
        peer->filled_threads++;
    peer->uses_openmp |= runs_openmp(thread);
    peer->useful += useful;
    peer->busiest_useful = fmax(peer->busiest_useful, useful);
    if (thread->communication > 0)
        peer->leading_useful = fmax(peer->leading_useful, useful);
    peer->serial = fmax(peer->serial, thread->spent[RUNTIME_NONE] - thread->in_regions);
}

static void judge_starvation(const View *view, const PeerTimes *times, PeerSplit *peer)
{
    const double wall = is_wall_clock(view) ? peer->seen : times->elapsed;
    const double on_cpu = is_wall_clock(view) ? times->cpu : peer->longest_thread + peer->unseen;
    const double off_cpu = wall - on_cpu;
    if (isnan(off_cpu) || isnan(times->cpu) || isnan(times->preemptions))
        return;
    const bool takes_turns = times->preemptions * LONGEST_TURN >= times->cpu;
    const bool turns_explain_it = times->preemptions * LONGEST_WAIT_FOR_TURN >= off_cpu;
    const bool starved = off_cpu > STARVED_SHARE * wall && takes_turns && turns_explain_it;
    peer->starvation = starved ? STARVATION_SOME : STARVATION_NONE;
    peer->share_on_cpu = on_cpu / wall;
}

static PeerSplit combine_threads(const View *view, const PeerTimes *times)
{
    PeerSplit peer = {.rank = times->rank,
                      .elapsed = times->elapsed,
                      .stretch = NAN,
                      .leading_useful = NAN,
                      .region_imbalance = times->region_imbalance};
    const ThreadTimes *threads = &g_array_index(times->threads, ThreadTimes, 0);
    for (guint i = 0; i < times->threads->len; i++) {
        for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
            peer.spent[runtime] += threads[i].spent[runtime];
        peer.seen += threads[i].seen;
        peer.longest_thread = fmax(peer.longest_thread, threads[i].seen);
    }
    for (guint i = 0; i < times->threads->len; i++) {
        const bool has_rows = threads[i].seen > 0 || i == 0;
        if (has_rows && is_in_team(&threads[i], peer.longest_thread))
            add_to_team(&peer, &threads[i]);
    }
    if (isnan(peer.leading_useful))
        peer.leading_useful = peer.busiest_useful;

    const double missed = is_wall_clock(view) ? times->elapsed - peer.longest_thread : times->cpu - peer.seen;
    peer.unseen = fmax(0, missed);
    judge_starvation(view, times, &peer);
    const bool stretches = peer.starvation == STARVATION_SOME && !is_wall_clock(view);
    peer.stretch = stretches ? fmax(1, peer.stretch) : 1;
    return peer;
}

/* ---- The split ---- */

static void add_as_profiled(TimeSplit *split, const PeerSplit *peer)
{
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        split->spent[runtime] += peer->spent[runtime];
    split->unseen += peer->unseen;
}

static void add_on_wall_clock(TimeSplit *split, const PeerSplit *peer)
{
    double spent[RUNTIME_COUNT];
    memcpy(spent, peer->on_wall_clock, sizeof spent);
    const double whole = peer->elapsed * peer->team;
    const double measured = sum_of(spent);
    /* The two clocks disagree a little on where a call begins. */
    const double fit = measured > whole ? whole / measured : 1;
    double rest = whole - measured * fit;

    const bool has_idle_threads = peer->uses_openmp && peer->team > 1;
    const double idle_spinning = has_idle_threads ? spent[RUNTIME_OPENMP_IDLE] : 0;
    const double stretched = measured - peer->in_timed_calls - idle_spinning;
    const double waiting_for_cpu = fmin(rest, (peer->stretch - 1) * stretched);
    rest -= waiting_for_cpu;
    const double unseen = fmin(rest, peer->unseen);
    rest -= unseen;

    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        split->spent[runtime] += spent[runtime] * fit;
    split->unseen += unseen;
    split->off_cpu += waiting_for_cpu;
    if (has_idle_threads) {
        split->spent[RUNTIME_OPENMP_IDLE] += rest;
    } else {
        split->off_cpu += rest;
    }
}

static PeerSplit *peer_at(const GArray *peers, guint index)
{
    return &g_array_index(peers, PeerSplit, index);
}

/* Threads outside OpenMP may not have lived as long as their process, and the average peer's are not told
 * apart. */
static bool fills_elapsed_time(const View *view, const PeerSplit *peer)
{
    if (isnan(peer->elapsed) || view->counter->clock == RUN_CLOCK_UNKNOWN)
        return false;
    if (peer->rank == NO_RANK)
        return view->run->threads <= 1;
    if (peer->team == 1 || peer->team == peer->filled_threads)
        return true;
    return peer->uses_openmp && !is_wall_clock(view);
}

static void describe_peers(const View *view, const GArray *peers, TimeSplit *split)
{
    split->whole_is = WHOLE_ELAPSED;
    split->elapsed = 0;
    split->share_on_cpu = 0;
    for (guint i = 0; i < peers->len; i++) {
        const PeerSplit *peer = peer_at(peers, i);
        if (!fills_elapsed_time(view, peer))
            split->whole_is = WHOLE_PROFILED;
        split->elapsed += peer->elapsed / peers->len;
        split->longest_elapsed = fmax(split->longest_elapsed, peer->elapsed);
        split->threads = MAX(split->threads, peer->rank == NO_RANK ? view->run->threads : peer->team);
        split->uses_openmp |= peer->uses_openmp;
        split->starvation = MAX(split->starvation, peer->starvation);
        if (peer->starvation == STARVATION_SOME) {
            split->starved_peers++;
            split->share_on_cpu += peer->share_on_cpu;
        }
    }
    split->share_on_cpu /= split->starved_peers;
    if (peer_at(peers, 0)->rank == NO_RANK)
        split->starved_peers *= view->peers;
}

/* What the user stated is of all peers together, and so says nothing of a few. */
static double stated_cpu_time(const View *view)
{
    const char *seconds = dictionary_get(view->run->facts, FACT_CPU_TIME);
    if (!seconds || view->peers != view->counter->peers || view->counter->clock != RUN_CLOCK_CPU)
        return NAN;
    return g_ascii_strtod(seconds, NULL) * (double)SECOND / view->peers;
}

static void add_up_parts(const View *view, const GArray *peers, TimeSplit *split)
{
    const bool changes_clock = split->whole_is == WHOLE_ELAPSED && !is_wall_clock(view);
    for (guint i = 0; i < peers->len; i++) {
        if (changes_clock) {
            add_on_wall_clock(split, peer_at(peers, i));
        } else {
            add_as_profiled(split, peer_at(peers, i));
        }
    }
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        split->spent[runtime] /= peers->len;
    split->off_cpu /= peers->len;
    split->unseen /= peers->len;
    if (!changes_clock)
        split->unseen = fmax(split->unseen, stated_cpu_time(view) - sum_of(split->spent));
    split->whole = sum_of(split->spent) + split->off_cpu + split->unseen;
    if (!changes_clock)
        split->off_cpu = NAN;
    if (isnan(split->elapsed) && isnan(stated_cpu_time(view)))
        split->unseen = NAN;
}

/* Timers see only what they are put around, so that a runtime without rows may have had any time. The
 * recorder, which gives the elapsed time, always times MPI. */
static void mark_unknown_parts(const View *view, TimeSplit *split)
{
    if (view->counter->method != METHOD_INTERVAL && view_sees_libraries(view))
        return;
    const bool is_lone_process = view->run->peers == 1 && !isnan(split->elapsed);
    const bool knows_mpi = mpi_of(split->spent) > 0 || is_lone_process;
    const bool knows_openmp = openmp_of(split->spent) > 0;
    for (Runtime runtime = RUNTIME_NONE + 1; runtime < RUNTIME_COUNT; runtime++) {
        bool known = split->spent[runtime] > 0;
        if (runtime_is_mpi(runtime))
            known = knows_mpi;
        if (runtime_is_openmp(runtime))
            known = knows_openmp;
        if (!known)
            split->spent[runtime] = NAN;
    }
}

/* ---- Efficiencies ---- */

/* Over the threads or peers that share the work. */
typedef struct {
    double sum;
    double most;
    double most_on_wall_clock;
    uint32_t count;
} UsefulTime;

/* A process that a rank started is numbered after the ranks, and shares none of their work. */
static bool shares_work(const View *view, const PeerSplit *peer)
{
    const int32_t ranks = run_expected_peers(view->run);
    return ranks == 0 || peer->rank < ranks;
}

/* By the wall clock a worker's time holds its waiting, so only the threads that communicate are compared. */
static double useful_of_peer(const View *view, const TimeSplit *split, const PeerSplit *peer)
{
    if (split->over_threads)
        return peer->busiest_useful;
    return is_wall_clock(view) ? peer->leading_useful : peer->useful;
}

static UsefulTime compare_peers(const View *view, const GArray *peers, TimeSplit *split)
{
    UsefulTime useful = {0};
    double sum_over_peers = 0;
    uint32_t compared = 0;
    for (guint i = 0; i < peers->len; i++) {
        const PeerSplit *peer = peer_at(peers, i);
        if (!shares_work(view, peer))
            continue;
        const double own = useful_of_peer(view, split, peer);
        useful.sum += split->over_threads ? peer->useful : own;
        useful.count += split->over_threads ? peer->team : 1;
        useful.most_on_wall_clock = fmax(useful.most_on_wall_clock, own * peer->stretch);
        if (own > useful.most) {
            useful.most = own;
            split->busiest_peer = peer->rank;
        }
        sum_over_peers += own;
        compared++;
    }
    split->mean_useful = sum_over_peers / compared;
    return useful;
}

/* The run has kept one peer's useful time only where that is a statistic of its own. */
static bool compare_summaries(View *view, TimeSplit *split, const PeerSplit *average, UsefulTime *useful,
                              GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    if (!summary)
        return false;
    Id item = view_statistic_item(view, STAT_COMPUTE);
    if (!item && !(time_split_mpi(split) > 0))
        item = view_statistic_item(view, STAT_PROFILED);
    const Tally *tally = summary_tally(summary, item);
    if (!tally || view->peers < 2 || split->uses_openmp)
        return true;
    const Spread spread = summary_spread(summary, item, SLOT_SELF);
    if (!figure_known(spread.max))
        return true;
    *useful = (UsefulTime){.sum = (double)tally->sums[SLOT_SELF],
                           .most = (double)spread.max,
                           .most_on_wall_clock = (double)spread.max * average->stretch,
                           .count = view->peers};
    split->busiest_peer = spread.max_peer;
    split->mean_useful = useful->sum / useful->count;
    split->estimated = true;
    return true;
}

static double longest_thread(const GArray *peers)
{
    double longest = 0;
    for (guint i = 0; i < peers->len; i++)
        longest = fmax(longest, peer_at(peers, i)->longest_thread);
    return longest;
}

static void find_efficiencies(const View *view, const GArray *peers, UsefulTime useful, TimeSplit *split)
{
    const bool knows_waiting = !isnan(time_split_mpi(split)) || split->over_threads;
    const bool has_length = split->whole_is == WHOLE_ELAPSED || is_wall_clock(view);
    const double length =
        has_length && !isnan(split->elapsed) ? split->longest_elapsed : longest_thread(peers);
    split->span = length;
    if (useful.most == 0)
        return;
    split->most_useful = useful.most;
    split->span = fmax(useful.most, length * useful.most / useful.most_on_wall_clock);
    if (useful.count < 2)
        return;
    split->load_balance = useful.sum / useful.count / useful.most;
    if (has_length && knows_waiting)
        split->communication_efficiency = useful.most / split->span;
    split->parallel_efficiency = split->load_balance * split->communication_efficiency;
    const bool lacks_clock_or_waiting = is_wall_clock(view) && (isnan(split->elapsed) || !knows_waiting);
    split->estimated |= split->starvation == STARVATION_SOME || lacks_clock_or_waiting;
}

static void add_up_threaded_peers(const GArray *peers, TimeSplit *split)
{
    for (guint i = 0; i < peers->len; i++) {
        const PeerSplit *peer = peer_at(peers, i);
        if (!peer->uses_openmp || peer->team < 2)
            continue;
        split->serial += peer->serial / peers->len;
        split->region_imbalance += peer->region_imbalance / peers->len;
    }
}

/* ---- The run ---- */

static TimeSplit unknown_split(const View *view)
{
    TimeSplit split = {.elapsed = NAN,
                       .longest_elapsed = NAN,
                       .share_on_cpu = NAN,
                       .load_balance = NAN,
                       .communication_efficiency = NAN,
                       .parallel_efficiency = NAN,
                       .span = NAN,
                       .busiest_peer = NO_RANK,
                       .most_useful = NAN,
                       .mean_useful = NAN};
    split.threads = view->run->threads > 0 ? 1 : 0;
    return split;
}

static void forget_parts(TimeSplit *split)
{
    split->whole_is = WHOLE_UNKNOWN;
    split->whole = NAN;
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        split->spent[runtime] = NAN;
    split->off_cpu = NAN;
    split->unseen = NAN;
}

static bool read_each_peer(View *view, PeerTimesReader *reader, GArray *peers, GError **error)
{
    const GArray *selected = view_peers(view, error);
    if (!selected)
        return false;
    for (guint i = 0; i < selected->len; i++) {
        const PeerTimes *times = peer_times_read(reader, &g_array_index(selected, PeerInfo, i), error);
        if (!times)
            return false;
        const PeerSplit peer = combine_threads(view, times);
        g_array_append_val(peers, peer);
    }
    return true;
}

static bool read_average_peer(const View *view, PeerTimesReader *reader, GArray *peers, GError **error)
{
    const PeerTimes *times = peer_times_read_average(reader, error);
    if (!times)
        return false;
    const PeerSplit peer = combine_threads(view, times);
    g_array_append_val(peers, peer);
    return true;
}

static bool find_split(View *view, bool by_peer, TimeSplit *split, GError **error)
{
    g_autoptr(PeerTimesReader) reader = peer_times_reader_create(view, error);
    if (!reader)
        return false;
    g_autoptr(GArray) peers = g_array_new(FALSE, FALSE, sizeof(PeerSplit));
    const bool read =
        by_peer ? read_each_peer(view, reader, peers, error) : read_average_peer(view, reader, peers, error);
    if (!read)
        return false;

    *split = unknown_split(view);
    describe_peers(view, peers, split);
    add_up_parts(view, peers, split);
    if (!dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF) || split->whole == 0) {
        forget_parts(split);
        return true;
    }
    mark_unknown_parts(view, split);

    UsefulTime useful = {0};
    if (dictionary_get(view->run->notes, NOTE_CUT_FILES))
        return true; /* a cut file's peer would seem idle, and the others slow */
    if (by_peer) {
        split->over_threads =
            split->threads > 1 && split->uses_openmp && !isnan(split->spent[RUNTIME_OPENMP_IDLE]);
        useful = compare_peers(view, peers, split);
    } else if (!compare_summaries(view, split, peer_at(peers, 0), &useful, error)) {
        return false;
    }
    find_efficiencies(view, peers, useful, split);
    /* Only stacks tell what ran in a parallel region. */
    const bool has_samples_with_stacks =
        view->counter->method == METHOD_SAMPLING && dataset_has(view->dataset, KIND_ARC);
    if (split->over_threads && (has_samples_with_stacks || view_times_parallel_regions(view))) {
        add_up_threaded_peers(peers, split);
        split->heaviest_serial = peer_times_heaviest_serial(reader);
    }
    return true;
}

bool time_split_find(View *view, TimeSplit *split, GError **error)
{
    return find_split(view, !(view->run->flags & RUN_SUMMARY_ONLY), split, error);
}

bool time_split_of_average(View *view, TimeSplit *split, GError **error)
{
    return find_split(view, false, split, error);
}
