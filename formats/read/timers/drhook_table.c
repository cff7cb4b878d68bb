#include "formats/read/timers/drhook_table.h"

#include "formats/stack.h"
#include "lib/util/limits.h"

enum { STRING_BLOCK_BYTES = 16 * 1024 };

void drhook_table_init(DrHookTable *table)
{
    *table = (DrHookTable){.rows = g_array_new(FALSE, FALSE, sizeof(DrHookRow)),
                           .callers = g_ptr_array_new(),
                           .strings = g_string_chunk_new(STRING_BLOCK_BYTES)};
}

void drhook_table_clear(DrHookTable *table)
{
    g_array_unref(table->rows);
    g_ptr_array_unref(table->callers);
    g_string_chunk_free(table->strings);
}

typedef struct {
    char *start; /* the @ */
    const char *end;
    Figure thread;
} ThreadMark;

/* Names and files may hold an @ too. The thread's is the last whose number is followed by the end, the file
 * or the cluster. */
static bool find_thread_mark(char *text, const char *cluster, ThreadMark *mark)
{
    for (mark->start = strrchr(text, '@'); mark->start;
         mark->start = memrchr(text, '@', (size_t)(mark->start - text))) {
        mark->end = mark->start + 1;
        if (!g_ascii_isdigit(*mark->end) || !scan_count(&mark->end, &mark->thread))
            continue;
        if (*mark->end == '\0' || *mark->end == ':' || mark->end == cluster)
            return true;
    }
    return false;
}

bool drhook_table_add_row(DrHookTable *table, const HookRow *row, bool has_clusters)
{
    const bool slowest_thread = row->name[0] == '*';
    char *name = g_string_chunk_insert(table->strings, slowest_thread ? row->name + 1 : row->name);
    char *cluster = has_clusters ? g_strrstr(name, " [") : NULL;
    ThreadMark mark;
    if (!find_thread_mark(name, cluster, &mark))
        return false;
    if (mark.start == name || mark.thread < 1 || mark.thread > LIMIT_THREADS)
        return false;
    if (cluster && cluster >= mark.end)
        *cluster = '\0';
    *mark.start = '\0';

    const bool has_file = mark.end[0] == ':' && mark.end[1] != '\0';
    const DrHookRow added = {.name = name,
                             .file = has_file ? mark.end + 1 : NULL,
                             .thread = (uint32_t)(mark.thread - 1),
                             .figures = row->figures,
                             .first_caller = table->callers->len,
                             .size = FIGURE_UNKNOWN,
                             .smallest_size = FIGURE_UNKNOWN,
                             .largest_size = FIGURE_UNKNOWN};
    g_array_append_val(table->rows, added);
    return true;
}

void drhook_table_add_caller(DrHookTable *table, const char *name)
{
    g_ptr_array_add(table->callers, g_string_chunk_insert(table->strings, name));
    drhook_row_at(table, table->rows->len - 1)->caller_count++;
}

static GHashTable *collect_names(const DrHookTable *table)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < table->rows->len; i++)
        g_hash_table_add(names, drhook_row_at(table, i)->name);
    return names;
}

/* Packed paths read MAIN/STEP/FLUX, but a plain name may hold a slash too. In a table of paths most such
 * names extend another row's. */
static bool has_packed_paths(const DrHookTable *table)
{
    g_autoptr(GHashTable) names = NULL;
    guint with_slash = 0;
    guint extending = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        const char *name = drhook_row_at(table, i)->name;
        const char *slash = strrchr(name, '/');
        if (!slash)
            continue;
        if (!names)
            names = collect_names(table);
        g_autofree char *callers = g_strndup(name, (size_t)(slash - name));
        with_slash++;
        if (g_hash_table_contains(names, callers))
            extending++;
    }
    return extending > 0 && extending * 2 >= with_slash;
}

static Id add_routine(Catalog *catalog, const char *name, const char *file)
{
    return catalog_add_routine(catalog,
                               &(Routine){.symbol = name, .file = file, .flags = region_flags(name)});
}

static bool push_name(Stack *stack, const char *name, const char *file, GError **error)
{
    return stack_push(stack, add_routine(stack->reading->catalog, name, file), error);
}

static bool push_listed_path(Stack *stack, const DrHookTable *table, const DrHookRow *row, GError **error)
{
    for (guint distance = row->caller_count; distance > 0; distance--) {
        if (!push_name(stack, table->callers->pdata[row->first_caller + distance - 1], NULL, error))
            return false;
    }
    return push_name(stack, row->name, row->file, error);
}

/* A slash at either end of a name is part of it. */
static bool push_packed_path(Stack *stack, const DrHookRow *row, GError **error)
{
    char *name = row->name;
    char *slash = strchr(name + 1, '/');
    while (slash && slash[1] != '\0') {
        *slash = '\0';
        if (!push_name(stack, name, NULL, error))
            return false;
        name = slash + 1;
        slash = strchr(name + 1, '/');
    }
    return push_name(stack, name, row->file, error);
}

/* A worker thread's paths omit the callers on the master thread. */
static void mark_workers_paths(Peer *peer)
{
    const Rows *rows = &peer->rows[KIND_PATH];
    g_autoptr(GHashTable) on_master = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->rows[i].thread == 0)
            g_hash_table_add(on_master, GUINT_TO_POINTER(rows->rows[i].item));
    }
    for (size_t i = 0; i < rows->count; i++) {
        if (!g_hash_table_contains(on_master, GUINT_TO_POINTER(rows->rows[i].item)))
            catalog_item(peer->catalog, KIND_PATH, rows->rows[i].item)->flags |= ITEM_PARTIAL;
    }
}

static bool add_paths(const DrHookTable *table, Reading *reading, Peer *peer, GError **error)
{
    const bool listed = table->callers->len > 0;
    g_auto(Stack) stack;
    stack_init(&stack, reading);
    for (guint i = 0; i < table->rows->len; i++) {
        DrHookRow *row = drhook_row_at(table, i);
        stack_pop_to(&stack, 0);
        const bool pushed =
            listed ? push_listed_path(&stack, table, row, error) : push_packed_path(&stack, row, error);
        if (!pushed)
            return false;
        row->item = stack_path(&stack);
        set_region_figures(stack_add_row(&stack, peer, row->thread), row->figures);
    }
    peer->derive = DERIVE_ALL_FROM_PATHS;
    mark_workers_paths(peer);
    return true;
}

bool drhook_table_fill_peer(DrHookTable *table, Reading *reading, Peer *peer, GError **error)
{
    table->kind = table->callers->len > 0 || has_packed_paths(table) ? KIND_PATH : KIND_ROUTINE;
    if (table->kind == KIND_PATH)
        return add_paths(table, reading, peer, error);
    for (guint i = 0; i < table->rows->len; i++) {
        DrHookRow *row = drhook_row_at(table, i);
        const ItemKey key = {.routine = add_routine(peer->catalog, row->name, row->file)};
        row->item = catalog_add_item(peer->catalog, KIND_ROUTINE, key);
        set_region_figures(rows_add(&peer->rows[KIND_ROUTINE], row->item, row->thread), row->figures);
    }
    return true;
}
