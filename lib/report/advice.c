#include "lib/report/advice.h"

#include "lib/document/amount.h"
#include "lib/model/bare_name.h"
#include "lib/model/notes.h"
#include "lib/report/peer_times.h"
#include "lib/select/routine_words.h"

#include <math.h>

enum { MOST_FINDINGS = 3, TINY_MESSAGE_BYTES = 1024, MANY_MESSAGES_A_SECOND = 5000, MOST_TINY_ROUTINES = 5 };

/* A finding has at least this share of the run at stake, and this much time, since a short run is all
 * start-up. */
#define LEAST_SHARE 0.1
#define LEAST_TIME (20.0 * MILLISECOND)

#define SAMPLING_COMMAND "profkit record -- PROGRAM"

typedef struct {
    const char *kind; /* NULL in a row that goes on from the one above */
    double share;     /* of the run */
    const char *text;
    const char *command;
    const char *remedy; /* a sentence of its own, or NULL */
} Advice;

typedef struct {
    View *view;
    const TimeSplit *split;
    Table *table; /* keeps the texts */
    GArray *found;
} Advisor;

static Words amount_in(const Advisor *advisor, double amount)
{
    return amount_words(amount, advisor->view->counter->unit);
}

static const char *report_command(const Advisor *advisor, const char *options)
{
    const char *run = advisor->view->selection->run_words;
    return table_keep(advisor->table, "profkit report %s%s%s", run ? run : "", run && *run ? " " : "",
                      options);
}

static bool matters(const View *view, double at_stake, double whole)
{
    return at_stake >= LEAST_SHARE * whole && (at_stake >= LEAST_TIME || !unit_is_time(view->counter->unit));
}

static void add(const Advisor *advisor, Advice advice)
{
    g_array_append_val(advisor->found, advice);
}

/* ---- Imbalance and serial time ---- */

bool advice_finds_slow_peer(const View *view, const TimeSplit *split)
{
    const double margin = 0.05;
    const double sigmas = 2;
    const double by_chance = sigmas * view_sampling_deviation(view, split->most_useful);
    const double excess = split->most_useful - split->mean_useful;
    return split->busiest_peer != NO_RANK && excess > fmax(margin * split->mean_useful, by_chance);
}

static void find_peer_imbalance(const Advisor *advisor)
{
    const TimeSplit *split = advisor->split;
    const double excess = split->most_useful - split->mean_useful;
    if (!advice_finds_slow_peer(advisor->view, split) || !matters(advisor->view, excess, split->span))
        return;
    const char *text = table_keep(advisor->table, "Imbalance: peer %d computes %s more than the average.",
                                  split->busiest_peer, amount_in(advisor, excess).text);
    add(advisor, (Advice){.kind = "imbalance",
                          .share = excess / split->span,
                          .text = text,
                          .command = report_command(advisor, "--imbalance")});
}

/* The busiest peer's self time less the average's; 0 if sampling would give as much among so many peers. */
static double loss_in_routine(const View *view, const Summary *routines, Id item)
{
    const Tally *tally = summary_tally(routines, item);
    const Spread spread = summary_spread(routines, item, SLOT_SELF);
    if (!tally || !figure_known(spread.max))
        return 0;
    const double sigmas = 1 + sqrt(2 * log(view->peers));
    const double mean =
        (double)figure_or_zero(tally->sums[SLOT_SELF]) / view_compared_peers(view, routines, tally);
    const double loss = (double)spread.max - mean;
    return loss > sigmas * view_sampling_deviation(view, (double)spread.max / 2) ? loss : 0;
}

/* Peers that take turns at being slow have the same sum of computation, and wait for each other all the same.
 */
static bool find_imbalance_in_turns(const Advisor *advisor, GError **error)
{
    View *view = advisor->view;
    const TimeSplit *split = advisor->split;
    const double waiting = split->spent[RUNTIME_MPI_POINT_TO_POINT] + split->spent[RUNTIME_MPI_COLLECTIVE];
    if (!matters(view, waiting, split->whole))
        return true;
    const Summary *routines = view_summary(view, KIND_ROUTINE, error);
    if (!routines)
        return false;
    double lost = 0;
    double largest_loss = 0;
    const Routine *worst = NULL;
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        const Routine *routine =
            catalog_routine(view->catalog, catalog_item(view->catalog, KIND_ROUTINE, item)->key.routine);
        const double loss = loss_in_routine(view, routines, item);
        if (loss == 0 || routine_runtime(routine) != RUNTIME_NONE)
            continue;
        lost += loss;
        if (loss > largest_loss || (loss == largest_loss && routine_compare(routine, worst) < 0)) {
            largest_loss = loss;
            worst = routine;
        }
    }
    const double at_stake = fmin(lost, waiting);
    if (!worst || !matters(view, at_stake, split->whole))
        return true;
    g_autofree char *name = view_short_name(view, worst);
    /* Statistics over peers do not tell whether it is always the same one. */
    const char *what =
        view->run->flags & RUN_STATISTICS_ONLY ? "some peers are slow" : "peers take turns at being slow";
    const char *text = table_keep(advisor->table, "Imbalance: %s, for %s, most in %s.", what,
                                  amount_in(advisor, at_stake).text, name);
    add(advisor, (Advice){.kind = "routine_imbalance",
                          .share = at_stake / split->whole,
                          .text = text,
                          .command = report_command(advisor, "--imbalance")});
    return true;
}

static void find_thread_imbalance(const Advisor *advisor)
{
    const TimeSplit *split = advisor->split;
    if (!matters(advisor->view, split->region_imbalance, split->span))
        return;
    const char *text = table_keep(
        advisor->table, "Imbalance: in parallel regions the busiest thread has %s more than the average.",
        amount_in(advisor, split->region_imbalance).text);
    add(advisor, (Advice){.kind = "thread_imbalance",
                          .share = split->region_imbalance / split->span,
                          .text = text,
                          .command = report_command(advisor, "--imbalance")});
}

static void find_serial_time(const Advisor *advisor)
{
    const TimeSplit *split = advisor->split;
    const double at_stake = split->serial - split->serial / MAX(split->threads, 1);
    if (!split->heaviest_serial || !matters(advisor->view, at_stake, split->span))
        return;
    g_autofree char *name = view_short_name(advisor->view, split->heaviest_serial);
    const char *text = table_keep(advisor->table, "Serial time: %s is outside parallel regions, most in %s.",
                                  amount_in(advisor, split->serial).text, name);
    add(advisor, (Advice){.kind = "serial",
                          .share = at_stake / split->span,
                          .text = text,
                          .command = report_command(advisor, "--call-trace forward")});
}

/* ---- Messages ---- */

static bool find_tiny_messages(const Advisor *advisor, GError **error)
{
    View *view = advisor->view;
    const Summary *sites = view_summary(view, KIND_COMM_SITE, error);
    if (!sites)
        return false;
    double messages = 0;
    double bytes = 0;
    for (Id site = 1; site <= summary_last_item(sites); site++) {
        const Tally *tally = summary_tally(sites, site);
        const char *type =
            catalog_text(view->catalog, catalog_item(view->catalog, KIND_COMM_SITE, site)->key.label);
        if (!tally || event_of_comm_type(type) != EVENT_SEND || !figure_known(tally->sums[SLOT_BYTES]))
            continue;
        messages += (double)figure_or_zero(tally->sums[SLOT_CALLS]) / view->peers;
        bytes += (double)tally->sums[SLOT_BYTES] / view->peers;
    }
    const TimeSplit *split = advisor->split;
    const double time = split->spent[RUNTIME_MPI_POINT_TO_POINT];
    const bool are_many = messages >= MANY_MESSAGES_A_SECOND * split->elapsed / SECOND;
    if (!are_many || bytes >= TINY_MESSAGE_BYTES * messages || !matters(view, time, split->whole))
        return true;
    const char *text =
        table_keep(advisor->table, "Tiny messages: each peer sends %s of %s bytes on average, in %s.",
                   number_words(messages, 0).text, number_words(bytes / messages, 0).text,
                   amount_in(advisor, time).text);
    add(advisor, (Advice){.kind = "tiny_messages",
                          .share = time / split->whole,
                          .text = text,
                          .command = report_command(advisor, "--comm-statements")});
    return true;
}

/* ---- Missing time ---- */

static void find_missing_time(const Advisor *advisor)
{
    const TimeSplit *split = advisor->split;
    if (matters(advisor->view, split->unseen, split->whole)) {
        const bool is_recorded = !isnan(split->elapsed);
        const char *text = table_keep(advisor->table, "Missing time: %s passed that the profile did not see.",
                                      amount_in(advisor, split->unseen).text);
        add(advisor, (Advice){.kind = "missing_time",
                              .share = split->unseen / split->whole,
                              .text = text,
                              .command = is_recorded ? report_command(advisor, "--process-summary")
                                                     : SAMPLING_COMMAND});
    }
    if (matters(advisor->view, split->off_cpu, split->whole)) {
        const char *cause =
            split->starvation == STARVATION_SOME ? "waiting for a free core" : "asleep or blocked";
        const char *text = table_keep(advisor->table, "Missing time: %s is off the CPU, %s.",
                                      amount_in(advisor, split->off_cpu).text, cause);
        add(advisor, (Advice){.kind = "off_cpu",
                              .share = split->off_cpu / split->whole,
                              .text = text,
                              .command = report_command(advisor, "--process-summary")});
    }
}

/* ---- The profiler's cost ---- */

typedef struct {
    const Routine *routine;
    Figure calls;
} TinyRoutine;

static int most_called_first(const void *left, const void *right)
{
    const TinyRoutine *a = left;
    const TinyRoutine *b = right;
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : routine_compare(a->routine, b->routine);
}

/* Those that take less than a microsecond a call, by falling calls. */
static GArray *tiny_routines(View *view, GError **error)
{
    const Summary *routines = view_summary(view, KIND_ROUTINE, error);
    if (!routines)
        return NULL;
    GArray *tiny = g_array_new(FALSE, FALSE, sizeof(TinyRoutine));
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        const Tally *tally = summary_tally(routines, item);
        const Id id = catalog_item(view->catalog, KIND_ROUTINE, item)->key.routine;
        const TinyRoutine found = {catalog_routine(view->catalog, id), tally ? tally->sums[SLOT_CALLS] : 0};
        if (found.calls > 0 && tally->sums[SLOT_TOTAL] / found.calls < MICROSECOND &&
            routine_runtime(found.routine) == RUNTIME_NONE)
            g_array_append_val(tiny, found);
    }
    g_array_sort(tiny, most_called_first);
    return tiny;
}

/* gcc matches any part of a name or a path. An operator or a lambda has no name that it could be given. */
static char *exclusion_flags(const GArray *tiny)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool any_in_headers = false;
    for (guint i = 0; i < tiny->len && names->len < MOST_TINY_ROUTINES; i++) {
        const Routine *routine = g_array_index(tiny, TinyRoutine, i).routine;
        g_autofree char *name = bare_name(routine->name);
        if (g_str_has_prefix(name, "std::") || (routine->file && g_str_has_prefix(routine->file, "/usr/"))) {
            any_in_headers = true;
            continue;
        }
        if (!strstr(routine->name, "{lambda") && g_regex_match_simple("^[\\w:]+$", name, 0, 0) &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    GString *flags = g_string_new(any_in_headers ? "-finstrument-functions-exclude-file-list=/usr/" : "");
    for (guint i = 0; i < names->len; i++) {
        if (i == 0) {
            g_string_append_printf(flags, "%s-finstrument-functions-exclude-function-list",
                                   flags->len ? " " : "");
        }
        g_string_append_printf(flags, "%c%s", i == 0 ? '=' : ',', (const char *)names->pdata[i]);
    }
    return g_string_free(flags, FALSE);
}

static bool find_cost_of_timers(const Advisor *advisor, GError **error)
{
    const double cost = advisor->split->spent[RUNTIME_PROFILER];
    if (advisor->view->counter->method != METHOD_INTERVAL ||
        !matters(advisor->view, cost, advisor->split->whole))
        return true;
    g_autoptr(GArray) tiny = tiny_routines(advisor->view, error);
    if (!tiny)
        return false;
    g_autofree char *flags = exclusion_flags(tiny);
    const char *text = table_keep(advisor->table, "The profiler's own cost is %s, from timing tiny routines.",
                                  amount_in(advisor, cost).text);
    const char *remedy = *flags ? table_keep(advisor->table, "Build with %s", flags) : NULL;
    add(advisor, (Advice){.kind = "profiler",
                          .share = cost / advisor->split->whole,
                          .text = text,
                          .command = report_command(advisor, "--sort calls"),
                          .remedy = remedy});
    return true;
}

/* gmon.out shows only that time is missing, not how much, so these come last. */
static void find_limits_of_gmon(const Advisor *advisor)
{
    Dictionary *notes = advisor->view->run->notes;
    if (dictionary_get(notes, NOTE_MCOUNT)) {
        add(advisor, (Advice){.kind = "profiler",
                              .share = NAN,
                              .text = "The profiler's own cost is large: -pg counts many tiny calls. Build "
                                      "without it, and sample.",
                              .command = SAMPLING_COMMAND});
    } else if (dictionary_get(notes, NOTE_SHARED_LIBRARIES)) {
        add(advisor,
            (Advice){.kind = "missing_time",
                     .share = NAN,
                     .text = "Missing time: -pg does not see the shared libraries that the program calls.",
                     .command = SAMPLING_COMMAND});
    }
}

/* ---- The table ---- */

static int largest_first(const void *left, const void *right)
{
    const Advice *a = left;
    const Advice *b = right;
    return COMPARE(b->share, a->share);
}

static Cell print_share(const CellSource *source)
{
    const Advice *advice = source->row;
    return advice->kind ? real_cell(100 * advice->share) : BLANK_CELL;
}

static Cell print_kind(const CellSource *source)
{
    const Advice *advice = source->row;
    return text_cell(advice->kind);
}

static Cell print_text(const CellSource *source)
{
    const Advice *advice = source->row;
    return text_cell(advice->text);
}

static Cell print_command(const CellSource *source)
{
    const Advice *advice = source->row;
    return text_cell(advice->command);
}

static void add_line_under(Table *table, const char *text)
{
    table_add_row(table, &(Advice){.text = table_keep(table, "  %s", text)}, ROW_PLAIN);
}

static void add_rows(const Advisor *advisor)
{
    const bool for_people = advisor->view->selection->for_people;
    const Column columns[] = {
        {"percent", "%", COLUMN_PERCENT, SHOW_ALWAYS, print_share},
        {"kind", "", COLUMN_TEXT, SHOW_DATA, print_kind},
        {"text", "finding", COLUMN_TEXT, SHOW_ALWAYS, print_text},
        {"command", "", COLUMN_TEXT, SHOW_DATA, print_command},
    };
    table_add_columns(advisor->table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < MIN(advisor->found->len, MOST_FINDINGS); i++) {
        Advice advice = g_array_index(advisor->found, Advice, i);
        if (advice.remedy && !for_people)
            advice.text = table_keep(advisor->table, "%s %s", advice.text, advice.remedy);
        table_add_row(advisor->table, &advice, ROW_PLAIN);
        if (advice.remedy && for_people)
            add_line_under(advisor->table, advice.remedy);
        if (for_people)
            add_line_under(advisor->table, advice.command);
    }
}

bool add_advice(View *view, const TimeSplit *split, GError **error)
{
    g_autoptr(Table) table = table_create("advice", "Findings");
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Advice));
    const Advisor advisor = {.view = view, .split = split, .table = table, .found = found};
    find_peer_imbalance(&advisor);
    if (found->len == 0 && !find_imbalance_in_turns(&advisor, error))
        return false;
    find_thread_imbalance(&advisor);
    find_serial_time(&advisor);
    find_missing_time(&advisor);
    if (!find_tiny_messages(&advisor, error))
        return false;
    if (!find_cost_of_timers(&advisor, error))
        return false;
    g_array_sort(found, largest_first);
    find_limits_of_gmon(&advisor);
    add_rows(&advisor);
    if (found->len > 0 || !view->selection->for_people)
        g_ptr_array_add(view->document->tables, g_steal_pointer(&table));
    return true;
}
