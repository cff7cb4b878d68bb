#include "tests/fuzz/targets.h"

#include "lib/compare/rules_file.h"
#include "lib/import/import.h"
#include "lib/model/derive.h"
#include "lib/model/pack.h"
#include "lib/render/render.h"
#include "lib/report/analysis.h"
#include "lib/report/describe.h"
#include "lib/util/limits.h"
#include "tests/fuzz/parts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* Names come from the input alone, so that a mutated path opens no file. */
typedef struct {
    CodeResolver resolver;
    Catalog *catalog;
} PlainResolver;

static Id plain_routine(CodeResolver *resolver, const char *symbol)
{
    return catalog_add_routine(((PlainResolver *)resolver)->catalog, &(Routine){.symbol = symbol});
}

static CodePlace plain_locate(CodeResolver *resolver, const CodeModule *module, uint64_t address)
{
    g_autofree char *symbol = g_strdup_printf("at_%" PRIx64, address / 256);
    const Id routine = plain_routine(resolver, symbol);
    return (CodePlace){routine, routine, catalog_add_text(((PlainResolver *)resolver)->catalog, module->path),
                       (uint32_t)(address % 256)};
}

static const char *plain_variable(CodeResolver *resolver, const char *symbol)
{
    return catalog_keep(((PlainResolver *)resolver)->catalog, symbol);
}

static void check_key(const Catalog *catalog, Kind kind, const Item *item)
{
    const Id last_parent[] = {[REFERS_TO_NOTHING] = NO_ID,
                              [REFERS_TO_ROUTINE] = catalog_last_routine(catalog),
                              [REFERS_TO_SAME_KIND] = item->id - 1,
                              [REFERS_TO_TEXT] = catalog_last_text(catalog)};
    g_assert_cmpuint(item->key.parent, <=, last_parent[kind_info(kind)->parent]);
    g_assert_cmpuint(item->key.routine, <=, catalog_last_routine(catalog));
    g_assert_true(item->key.routine || !kind_info(kind)->needs_routine);
    g_assert_cmpuint(item->key.file, <=, catalog_last_text(catalog));
    g_assert_cmpuint(item->key.label, <=, catalog_last_text(catalog));
}

static void check_round_trip(const Rows *rows, Id last_item)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_auto(Rows) back = {0};
    rows_pack(rows, NULL, packed);
    g_assert_true(rows_unpack(packed->data, packed->len, last_item, &back));
    g_assert_cmpuint(back.count, ==, rows->count);
    g_assert_true(rows->count == 0 || memcmp(back.rows, rows->rows, rows->count * sizeof(Row)) == 0);
}

static bool summarise(Summary *summary, int32_t rank, Rows *rows)
{
    if (!rows_fold_threads(rows, summary_kind(summary), THREADS_SUM, NULL))
        return false;
    return summary_add_peer(summary, rank, rows, NULL);
}

/* What the import does with a completed peer on its way to the store. */
static bool take_peer(Peer *peer)
{
    if (peer->rank < 0 || peer->rank >= LIMIT_PEERS)
        return false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        Rows *rows = &peer->rows[kind];
        if (rows->count == 0)
            continue;
        if (rows->rows[rows->count - 1].thread >= LIMIT_THREADS)
            return false;
        for (size_t i = 0; i < rows->count; i++)
            check_key(peer->catalog, kind, catalog_item(peer->catalog, kind, rows->rows[i].item));
        check_round_trip(rows, catalog_last_item(peer->catalog, kind));
        g_autoptr(Summary) summary = summary_create(kind);
        if (!summarise(summary, peer->rank, rows))
            return false;
    }
    return true;
}

/* Addresses are looked up in a real program, whose own gmon.out is among the seeds. */
static bool resolve(Reading *reading, Peer *peer, GError **error)
{
    g_autoptr(Executables) executables =
        executables_create(&(ResolveOptions){.executable = FUZZ_SUBJECT, .allow_mismatch = reading->alone});
    g_autoptr(Resolver) resolver = resolver_create(executables, reading->catalog);
    if (!resolver_resolve(resolver, reading, peer, error))
        return false;
    return peer_complete_dense(peer, error);
}

static bool take_peers(Reading *reading, GError **error)
{
    for (guint i = 0; i < reading->peers->len; i++) {
        Peer *peer = reading->peers->pdata[i];
        const bool completed = peer->raw ? resolve(reading, peer, error)
                                         : peer_complete_counters(peer, reading->counters->len, error);
        if (!completed)
            return false;
        for (guint counter = 0; counter < reading->counters->len; counter++) {
            if (!take_peer(peer_in_counter(peer, counter)))
                return fail(error, ERROR_INPUT, "the peer is refused");
        }
    }
    g_ptr_array_set_size(reading->peers, 0);
    return true;
}

/* The reader runs whatever the probes say, as it does under --input-format. */
static void probe(const Format *format, const Input *input)
{
    Input opening = *input;
    opening.size = MIN(input->size, (size_t)INPUT_OPENING_BYTES);
    opening.whole = input->size < INPUT_OPENING_BYTES;
    if (format->probe_opening)
        format->probe_opening(&opening);
    if (format->probe_whole)
        format->probe_whole(input);
    if (format->probe_folder && input->is_folder)
        format->probe_folder(input);
    Identity identity = {.rank = NO_RANK};
    if (format->identify)
        format->identify(&opening, &identity);
    g_assert_true(identity.rank == NO_RANK || (identity.rank >= 0 && identity.rank < LIMIT_PEERS));
    identity_clear(&identity);
}

static bool read_input(const Format *format, const Input *input)
{
    probe(format, input);
    g_autoptr(Catalog) catalog = catalog_create();
    PlainResolver resolver = {{.routine = plain_routine, .locate = plain_locate, .variable = plain_variable},
                              catalog};
    g_auto(Reading) reading;
    reading_init(&reading, catalog, &resolver.resolver, 0);
    reading.alone = input->size % 2 == 0;
    reading.hand_over = take_peers;
    g_autoptr(GError) error = NULL;
    bool read = format_read(format, &reading, input, &error);
    if (read && format->role != FILES_ARE_PEERS && !reading.alone) /* as a unit's second file */
        read = format_read(format, &reading, input, &error);
    if (read)
        read = format_finish(format, &reading, &error);
    if (read)
        read = take_peers(&reading, &error);
    g_assert_true(read == (error == NULL));
    return read;
}

static bool run_reader(const Format *format, GBytes *bytes)
{
    g_autoptr(Input) input = input_from_bytes("nowhere/profile.0.0.0", g_bytes_ref(bytes));
    return read_input(format, input);
}

static bool run_cube_members(GBytes *bytes)
{
    static const char *const names[] = {"anchor.xml", "0.index", "0.data", "1.index",
                                        "1.data",     "2.index", "2.data", NULL};
    g_autoptr(GBytes) archive = parts_as_tar(bytes, names);
    return run_reader(format_named("cube"), archive);
}

static bool run_hpctoolkit(GBytes *bytes)
{
    static const char *const names[] = {"meta.db", "profile.db", NULL};
    g_autofree char *path = parts_as_folder(bytes, names);
    g_autoptr(Input) folder = input_of_folder(path);
    const bool read = read_input(format_named("hpctoolkit"), folder);
    remove_folder_of_parts(path, names);
    return read;
}

/* The checksum is added here, or no mutation would get past it. */
static bool run_blob(GBytes *bytes)
{
    enum { LAST_ITEM = 1000 };
    g_autoptr(GByteArray) blob = g_bytes_unref_to_array(g_bytes_ref(bytes));
    g_auto(Rows) rows = {0};
    rows_unpack(blob->data, blob->len, LAST_ITEM, &rows);
    const uint32_t checksum = GUINT32_TO_LE((uint32_t)crc32_z(0, blob->data, blob->len));
    g_byte_array_append(blob, (const guint8 *)&checksum, sizeof checksum);
    g_autofree uint8_t *exact = g_memdup2(blob->data, blob->len);
    if (!rows_unpack(exact, blob->len, LAST_ITEM, &rows))
        return false;
    check_round_trip(&rows, LAST_ITEM);
    g_autoptr(Summary) summary = summary_create(KIND_ROUTINE);
    return summarise(summary, 0, &rows);
}

static bool run_rules(GBytes *bytes)
{
    g_autoptr(Input) input = input_from_bytes("rules.ini", g_bytes_ref(bytes));
    g_autoptr(GError) error = NULL;
    g_autoptr(Rules) rules = rules_parse(input->path, input->data, input->size, &error);
    g_assert_true((rules == NULL) == (error != NULL));
    if (!rules)
        return false;
    const Routine routine = {.symbol = "_ZN4mesh5solveEv", .name = "mesh::solve()", .file = "src/mesh.cc"};
    const Settings found[] = {rules_for(rules, &routine, NULL), rules_for(rules, NULL, routine.file),
                              rules_for_whole_run(rules)};
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++) {
        const Settings *settings = &found[i];
        const long double amounts[] = {
            settings->max_regression, settings->min_time.amount, settings->min_count, settings->max_self_time,
            settings->max_total_time, settings->max_share,       settings->max_calls};
        for (size_t j = 0; j < G_N_ELEMENTS(amounts); j++)
            g_assert_true(isfinite(amounts[j]) && amounts[j] >= 0);
    }
    return true;
}

static Dataset *import_bytes(GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    const int file = memfd_create("profile", MFD_CLOEXEC);
    g_assert_cmpint(write(file, data, size), ==, (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    const ImportOptions options = {.paths = (const char *const[]){path, NULL},
                                   .resolve = {.executable = FUZZ_SUBJECT, .allow_mismatch = true},
                                   .remarks = remarks};
    g_autoptr(GError) error = NULL;
    Dataset *dataset = import_files(&options, &error);
    close(file);
    return dataset;
}

static void report_all(Dataset *dataset, const Selection *selection)
{
    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = view_create(dataset, selection, document, NULL);
    if (!view || !describe_run(view, NULL))
        return;
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        g_autoptr(GError) error = NULL;
        (*analysis)->run(view, &error);
    }
    FILE *out = fopen("/dev/null", "w");
    g_assert_nonnull(out);
    const Style style = {.long_listing = true, .width = 80};
    if (selection->for_people) {
        render_text(document, &style, out);
    } else {
        render_json(document, &style, out);
    }
    fclose(out);
}

/* A whole `report FILE --all`: decoding, the choice of a reader, and the analyses on figures at their limits.
 */
static bool run_report(GBytes *bytes)
{
    const size_t size = g_bytes_get_size(bytes);
    if (size == 0)
        return false;
    g_autoptr(Dataset) dataset = import_bytes(bytes);
    if (!dataset)
        return false;
    /* The size chooses the controls, so that mutation reaches all of them. */
    Selection selection = {
        .items = {ITEMS_FIRST, 20}, .for_people = size % 2 == 1, .statistic = (Statistic)(size % 3)};
    if (size % 5 == 0)
        selection.threads = THREAD_VIEW_SPLIT;
    report_all(dataset, &selection);
    return true;
}

/* One that has a format's name takes the place of its plain target. */
static const struct {
    const char *name;
    bool (*run)(GBytes *bytes);
} parsers[] = {
    {"blob", run_blob},
    {"cube-members", run_cube_members},
    {"hpctoolkit", run_hpctoolkit},
    {"report", run_report},
    {"rules", run_rules},
};

GPtrArray *fuzz_target_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (const Format *const *format = formats_all(); *format; format++)
        g_ptr_array_add(names, (gpointer)(*format)->name);
    for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
        if (!format_named(parsers[i].name))
            g_ptr_array_add(names, (gpointer)parsers[i].name);
    }
    return names;
}

bool fuzz_target_run(const char *name, GBytes *bytes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(parsers); i++) {
        if (strcmp(name, parsers[i].name) == 0)
            return parsers[i].run(bytes);
    }
    g_assert_nonnull(format_named(name));
    return run_reader(format_named(name), bytes);
}
