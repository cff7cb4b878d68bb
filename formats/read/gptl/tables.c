/*     ************ PROCESS      3 (     3) ************       only in CESM and E3SM
 *     Stats for thread 0:
 *                  Called  Recurse     Wall      max      min
 *       model           1     -       4.000    4.000    4.000
 *     *   halo         20     -       3.000    0.400    0.100
 *     Total calls  = 21
 *
 *     Multiple parent info for thread 0:
 *           12 model
 *            8 output
 *           20   halo
 *
 * Times are inclusive. A timer with a `*` has several parents, and nothing says how its time divides among
 * them. So none of them has a self time, whether it is listed under them or not. */
#include "formats/read/gptl/tables.h"

#include "formats/read/gptl/row.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <string.h>

enum { CHILD_GAP = 3 }; /* blanks before the child's name in the list of parents */

typedef enum { IN_PROSE, BEFORE_HEADING, IN_TABLE, IN_PARENTS } Section;

typedef struct {
    guint count;
    int running; /* these may be NO_COLUMN */
    int recursions;
    int calls;
    int time;
} Columns;

/* A table, with what is needed only while the file is parsed. */
typedef struct {
    ThreadTable table;
    GHashTable *index_of_name; /* plus 1 */
    bool lists_parents;
} OpenTable;

typedef struct {
    Reading *reading;
    GptlFile *file;
    Section section;
    int32_t rank;
    GHashTable *ranks;           /* those met so far */
    GHashTable *table_of_thread; /* of the current rank */
    bool imperfect_nesting;
    bool lists_under_all_parents; /* GPTL's "full_tree" */
    bool finished;

    OpenTable *open;
    Columns columns;
    GPtrArray *fields;
    unsigned row_line;    /* of the last row or heading */
    size_t root_column;   /* where the first row's name starts */
    size_t indent_step;   /* of one level; 0 until a row is indented */
    GArray *ancestors;    /* int: by depth, the last row and those that it is under */
    guint repeat_depth;   /* while in a repeated subtree, that of its top plus 1; else 0 */
    guint first_of_group; /* in the table's shared_calls */
} Parser;

static void table_destroy(void *data)
{
    OpenTable *open = data;
    g_array_unref(open->table.timers);
    g_array_unref(open->table.shared_calls);
    g_hash_table_unref(open->index_of_name);
    g_free(open);
}

void gptl_file_clear(GptlFile *file)
{
    g_clear_pointer(&file->tables, g_ptr_array_unref);
    g_clear_pointer(&file->names, g_string_chunk_free);
}

static void parser_clear(Parser *parser)
{
    g_hash_table_unref(parser->ranks);
    g_hash_table_unref(parser->table_of_thread);
    g_ptr_array_unref(parser->fields);
    g_array_unref(parser->ancestors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static int index_of(const OpenTable *open, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(open->index_of_name, name)) - 1;
}

/* ---- The heading ---- */

/* Makes one word of each column's title. */
static GStrv column_titles(const char *heading)
{
    g_autoptr(GRegex) several_words = g_regex_new(
        "UTR +Overhead|OH \\(cyc\\)|%[_ ]of[_ ].{1,5}|Percent of .*|e6 / sec", G_REGEX_RAW, 0, NULL);
    g_autofree char *joined = g_regex_replace_literal(several_words, heading, -1, 0, " - ", 0, NULL);
    g_autoptr(GString) parted = g_string_new(joined);
    g_string_replace(parted, "Recurse", "Recurse ", 1); /* CESM's next title may touch it */
    const char *titles = parted->str;
    scan_word(&titles, "Name ");
    return gptl_heading_words(titles);
}

static void note_unread_columns(Reading *reading, GStrv titles, int time)
{
    static const char *const usual[] = {"-",      "On",       "Called",   "Recurse", "max",
                                        "min",    "Max",      "Min",      "self_OH", "parent_OH",
                                        "selfOH", "parentOH", "Overhead", NULL};
    g_autoptr(GString) unread = g_string_new(NULL);
    for (int column = 0; titles[column]; column++) {
        if (column != time && !g_strv_contains(usual, titles[column]))
            g_string_append_printf(unread, "%s%s", unread->len ? ", " : "", titles[column]);
    }
    if (unread->len > 0)
        gptl_note_unread(reading, unread->str);
}

static bool read_heading(Parser *parser, const char *line, GError **error)
{
    g_auto(GStrv) titles = column_titles(line);
    Columns columns = {.count = g_strv_length(titles),
                       .running = gptl_column_named(titles, "On"),
                       .recursions = gptl_column_named(titles, "Recurse"),
                       .calls = gptl_column_named(titles, "Called"),
                       .time =
                           MAX(gptl_column_named(titles, "Wall"), gptl_column_named(titles, "Wallclock"))};
    RunClock clock = RUN_CLOCK_WALL;
    if (columns.time == NO_COLUMN) {
        clock = RUN_CLOCK_CPU;
        columns.time = MAX(gptl_column_named(titles, "usr+sys"), gptl_column_named(titles, "Usr+Sys"));
    }
    if (columns.calls == NO_COLUMN || columns.time == NO_COLUMN) {
        return reading_fail(parser->reading, error,
                            "expected a heading with Called, and Wallclock or usr+sys");
    }
    if (parser->file->clock != RUN_CLOCK_NONE && parser->file->clock != clock)
        return reading_fail(parser->reading, error, "this table is on another clock than those above");
    note_unread_columns(parser->reading, titles, columns.time);
    parser->file->clock = clock;
    parser->columns = columns;
    parser->row_line = parser->reading->lines.number;
    parser->section = IN_TABLE;
    /* The oldest layout aligns names to the right. */
    parser->open->table.flat = parser->imperfect_nesting || scan_word(&line, "Name ");
    return true;
}

/* ---- Rows ---- */

static void note_rounding(GptlFile *file, const char *time)
{
    const char *point = strchr(time, '.');
    if (!point || strchr(time, 'e'))
        return;
    Figure step = SECOND;
    for (size_t place = strlen(point + 1); place > 0; place--)
        step /= 10;
    file->rounding = MAX(file->rounding, step);
}

static bool parse_figures(const Parser *parser, Timer *timer)
{
    const Columns *columns = &parser->columns;
    const GPtrArray *fields = parser->fields;
    Oddity oddity = ODD_NONE;
    if (!gptl_figure(fields, columns->calls, 1, &timer->calls, &oddity))
        return false;
    if (!gptl_figure(fields, columns->time, SECOND, &timer->total, &oddity))
        return false;
    reading_warn_odd(parser->reading, oddity);
    note_rounding(parser->file, fields->pdata[columns->time]);
    timer->rounded_calls = gptl_count_is_rounded(fields->pdata[columns->calls]);
    timer->running |= columns->running != NO_COLUMN && g_str_equal(fields->pdata[columns->running], "y");
    timer->recursive =
        columns->recursions != NO_COLUMN && strpbrk(fields->pdata[columns->recursions], "123456789");
    return true;
}

/* Sets *column to where the name starts. */
static bool parse_row(const Parser *parser, char *line, Timer *timer, size_t *column)
{
    char *start = writable_at(line, skip_blanks(line));
    *timer = (Timer){.parent = NO_TIMER,
                     .shared = g_str_has_prefix(start, "* "),
                     .running = g_str_has_prefix(start, "! "),
                     .calls = FIGURE_UNKNOWN,
                     .total = FIGURE_UNKNOWN};
    if (timer->shared || timer->running)
        start = writable_at(line, skip_blanks(start + 1));
    *column = (size_t)(start - line);
    timer->name = gptl_name_not_printed(start);
    if (timer->name) {
        timer->running = true;
        return true;
    }
    timer->name = gptl_split_row(start, parser->columns.count, parser->fields);
    return timer->name && parse_figures(parser, timer);
}

static bool find_depth(Parser *parser, size_t column, guint *depth, GError **error)
{
    ThreadTable *table = &parser->open->table;
    if (table->timers->len == 0) {
        parser->root_column = column;
        table->flat |= column == 0;
    }
    *depth = 0;
    if (table->flat)
        return true;
    if (parser->indent_step == 0 && column > parser->root_column)
        parser->indent_step = column - parser->root_column;
    const size_t step = MAX(parser->indent_step, 1);
    const size_t indent = column - parser->root_column;
    if (column < parser->root_column || indent % step != 0 || indent / step > parser->ancestors->len) {
        return reading_fail(parser->reading, error,
                            "this row's indentation does not fit those above; use the file as GPTL wrote it");
    }
    *depth = (guint)(indent / step);
    return true;
}

/* Until they are worked out, self times are 0 where they can be. */
static void forget_self(const ThreadTable *table, int index)
{
    if (index != NO_TIMER)
        timer_at(table, index)->self = FIGURE_UNKNOWN;
}

static bool add_row(Parser *parser, Timer timer, size_t column, GError **error)
{
    OpenTable *open = parser->open;
    guint depth = 0;
    if (!find_depth(parser, column, &depth, error))
        return false;
    g_array_set_size(parser->ancestors, depth + 1);
    if (parser->repeat_depth > 0 && depth >= parser->repeat_depth)
        return true;
    parser->repeat_depth = 0;
    if (depth > 0)
        timer.parent = g_array_index(parser->ancestors, int, depth - 1);
    if (timer.shared || timer.running)
        forget_self(&open->table, timer.parent);

    /* The mark of a running timer takes the place of a shared one's. */
    int index = timer.shared || timer.running ? index_of(open, timer.name) : NO_TIMER;
    if (index != NO_TIMER) {
        timer_at(&open->table, index)->shared = true;
        parser->repeat_depth = depth + 1;
    } else {
        index = (int)open->table.timers->len;
        timer.name = g_string_chunk_insert_const(parser->file->names, timer.name);
        g_array_append_val(open->table.timers, timer);
        g_hash_table_insert(open->index_of_name, (gpointer)timer.name, GINT_TO_POINTER(index + 1));
    }
    g_array_index(parser->ancestors, int, depth) = index;
    return true;
}

static bool ends_table(const char *line)
{
    static const char *const endings[] = {"Overhead sum", "Total calls ", "TIMER OVERHEAD",
                                          "Same stats sorted"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        const char *at = line;
        if (scan_word(&at, endings[i]) && !is_row_like(at))
            return true;
    }
    return false;
}

static bool read_table_line(Parser *parser, const char *line, GError **error)
{
    if (ends_table(line)) {
        parser->section = IN_PROSE;
        return true;
    }
    g_autofree char *copy = g_strdup(line);
    Timer timer;
    size_t column = 0;
    if (!parse_row(parser, copy, &timer, &column)) {
        return table_pass_over(parser->reading, line, parser->row_line,
                               "a timer's name and a figure for each column of the heading", error);
    }
    parser->row_line = parser->reading->lines.number;
    return add_row(parser, timer, column, error);
}

/* ---- The list of parents ---- */

static bool parse_parents_line(const char *line, Figure *thread)
{
    if (!scan_word(&line, "Multiple parent info"))
        return false;
    scan_word(&line, "(if any)");
    return scan_word(&line, "for thread") && scan_count(&line, thread);
}

/* Parents whose child was never named are dropped. */
static void end_group(Parser *parser)
{
    if (parser->section == IN_PARENTS)
        g_array_set_size(parser->open->table.shared_calls, parser->first_of_group);
    parser->section = IN_PROSE;
}

static void start_parents(Parser *parser, Figure thread)
{
    end_group(parser);
    parser->open = g_hash_table_lookup(parser->table_of_thread, GINT_TO_POINTER(MIN(thread, LIMIT_THREADS)));
    if (!parser->open)
        return;
    parser->open->lists_parents = true;
    parser->first_of_group = parser->open->table.shared_calls->len;
    parser->section = IN_PARENTS;
}

static void read_parents_line(Parser *parser, const char *line)
{
    const ThreadTable *table = &parser->open->table;
    Figure calls = 0;
    if (!scan_scaled(&line, 1, &calls) || *line != ' ')
        return;
    const int index = index_of(parser->open, skip_blanks(line));
    if (index == NO_TIMER)
        return;
    if (strspn(line, " ") < CHILD_GAP) {
        const SharedCalls shared = {.parent = index, .calls = calls};
        g_array_append_val(table->shared_calls, shared);
        forget_self(table, index);
        return;
    }
    for (guint i = parser->first_of_group; i < table->shared_calls->len; i++)
        g_array_index(table->shared_calls, SharedCalls, i).child = index;
    parser->first_of_group = table->shared_calls->len;
    timer_at(table, index)->shared = true;
}

/* ---- Self times ---- */

static void subtract_children(const ThreadTable *table, Figure rounding)
{
    const guint count = table->timers->len;
    g_autofree Figure *in_children = g_new0(Figure, count + 1);
    g_autofree Figure *children = g_new0(Figure, count + 1);
    for (int index = (int)count - 1; index >= 0; index--) {
        Timer *timer = timer_at(table, index);
        /* GPTL prints times from a float, with 24 bits. */
        const Figure slack = (children[index] + 1) * rounding + figure_or_zero(timer->total) / (1 << 22);
        const bool fits = figure_known(timer->total) && in_children[index] - slack <= timer->total;
        const bool is_sound = fits && figure_known(timer->self) && !timer->running && !table->flat;
        timer->self = is_sound ? MAX(0, timer->total - in_children[index]) : FIGURE_UNKNOWN;
        if (timer->parent == NO_TIMER)
            continue;
        if (!figure_known(timer->total))
            forget_self(table, timer->parent);
        figure_add(&in_children[timer->parent], timer->total);
        children[timer->parent]++;
    }
}

/* Without the list, a shared timer's other parents cannot be told. */
static void doubt_shared_timers(const Parser *parser, const OpenTable *open)
{
    if (open->lists_parents || parser->lists_under_all_parents)
        return;
    for (int index = 0; index < (int)open->table.timers->len; index++) {
        if (!timer_at(&open->table, index)->shared)
            continue;
        forget_self(&open->table, index);
        run_note(parser->reading->run, "unlisted parents",
                 "the \"Multiple parent info\" is missing, so a self time may hold that of a timer marked * "
                 "elsewhere");
    }
}

/* ---- The file ---- */

bool gptl_parse_rank_line(const char *line, Figure *rank)
{
    if (scan_word(&line, "Procid ="))
        return scan_count(&line, rank);
    if (!scan_word(&line, "****"))
        return false;
    line += strspn(line, "*");
    return scan_word(&line, "PROCESS") && scan_count(&line, rank);
}

bool gptl_parse_thread_line(const char *line, Figure *thread)
{
    return scan_word(&line, "Stats for thread") && scan_count(&line, thread) && g_str_equal(line, ":");
}

static void stop_at_second_report(Parser *parser)
{
    table_note_second_report(parser->reading, parser->reading->lines.number);
    parser->finished = true;
}

static bool start_rank(Parser *parser, Figure rank, GError **error)
{
    end_group(parser);
    if (rank >= LIMIT_PEERS)
        return reading_fail(parser->reading, error, "the rank must be below %d", LIMIT_PEERS);
    if (!g_hash_table_add(parser->ranks, GINT_TO_POINTER(rank)))
        stop_at_second_report(parser);
    parser->rank = (int32_t)rank;
    parser->imperfect_nesting = false;
    g_hash_table_remove_all(parser->table_of_thread);
    return true;
}

static bool start_thread(Parser *parser, Figure thread, GError **error)
{
    end_group(parser);
    if (thread >= LIMIT_THREADS)
        return reading_fail(parser->reading, error, "the thread's number must be below %d", LIMIT_THREADS);
    if (g_hash_table_contains(parser->table_of_thread, GINT_TO_POINTER(thread))) {
        stop_at_second_report(parser);
        return true;
    }
    parser->open = g_new(OpenTable, 1);
    *parser->open = (OpenTable){.table = {.rank = parser->rank,
                                          .thread = (uint32_t)thread,
                                          .timers = g_array_new(FALSE, FALSE, sizeof(Timer)),
                                          .shared_calls = g_array_new(FALSE, FALSE, sizeof(SharedCalls))},
                                .index_of_name = g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(parser->file->tables, parser->open);
    g_hash_table_insert(parser->table_of_thread, GINT_TO_POINTER(thread), parser->open);
    g_array_set_size(parser->ancestors, 0);
    parser->repeat_depth = 0;
    parser->section = BEFORE_HEADING;
    return true;
}

static bool read_line(Parser *parser, const char *line, GError **error)
{
    Figure number = 0;
    if (gptl_parse_rank_line(line, &number))
        return start_rank(parser, number, error);
    if (gptl_parse_thread_line(line, &number))
        return start_thread(parser, number, error);
    if (parse_parents_line(line, &number)) {
        start_parents(parser, number);
        return true;
    }
    if (parser->section == BEFORE_HEADING)
        return read_heading(parser, line, error);
    if (parser->section == IN_TABLE)
        return read_table_line(parser, line, error);
    if (parser->section == IN_PARENTS)
        read_parents_line(parser, line);
    parser->imperfect_nesting |= strstr(line, "IMPERFECT NESTING") != NULL;
    parser->lists_under_all_parents |= strstr(line, "Print method was full_tree") != NULL;
    return true;
}

/* The rows that are lost may be children of the last ones. */
static void note_cut_table(const Parser *parser)
{
    reading_warn(parser->reading, "the file ends within a table; if it was cut short, timers are missing");
    const guint open_rows = parser->repeat_depth > 0 ? parser->repeat_depth - 1 : parser->ancestors->len;
    for (guint depth = 0; depth < open_rows; depth++)
        forget_self(&parser->open->table, g_array_index(parser->ancestors, int, depth));
}

static bool has_timers(const GptlFile *file)
{
    for (guint i = 0; i < file->tables->len; i++) {
        const ThreadTable *table = file->tables->pdata[i];
        if (table->timers->len > 0)
            return true;
    }
    return false;
}

bool gptl_parse_tables(Reading *reading, GptlFile *file, GError **error)
{
    *file = (GptlFile){.tables = g_ptr_array_new_with_free_func(table_destroy),
                       .names = g_string_chunk_new(4096)};
    g_auto(Parser) parser = {.reading = reading,
                             .file = file,
                             .rank = NO_RANK,
                             .ranks = g_hash_table_new(NULL, NULL),
                             .table_of_thread = g_hash_table_new(NULL, NULL),
                             .fields = g_ptr_array_new(),
                             .ancestors = g_array_new(FALSE, TRUE, sizeof(int))};
    for (const char *line; !parser.finished && (line = gptl_next_line(&reading->lines));) {
        if (!read_line(&parser, line, error))
            return false;
    }
    if (!has_timers(file)) {
        return reading_fail(
            reading, error,
            "the file ends before any row of GPTL's table; check that the run finished and the "
            "file was copied whole");
    }
    if (parser.section == IN_TABLE || parser.section == BEFORE_HEADING)
        note_cut_table(&parser);
    end_group(&parser);
    for (guint i = 0; i < file->tables->len; i++) {
        const OpenTable *open = file->tables->pdata[i];
        doubt_shared_timers(&parser, open);
        subtract_children(&open->table, file->rounding);
    }
    return true;
}
