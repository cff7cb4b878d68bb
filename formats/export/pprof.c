/* pprof's gzipped protocol buffer. Messages written one after another read as one, with their lists joined,
 * so each string, routine and sample goes out as a small Profile of its own and memory stays flat.
 *
 * A routine's id numbers both its Function and the Location that has no line. Lines are further Locations. A
 * Function has one file, so a routine's lines in another file have a further Function of the same name. */
#include "formats/export/export.h"

#include "formats/export/pprof.pb-c.h"
#include "formats/export/pprof_samples.h"
#include "lib/util/visible.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

enum { THE_MAPPING = 1 };

typedef struct {
    ProtobufCBuffer buffer; /* first, so that append_bytes can find the rest */
    gzFile file;
    int64_t strings; /* written so far */
    const Picture *picture;
    CostTable other_files; /* these two only number their keys: routine and file */
    CostTable lines;       /* routine, file and line */
} PprofWriter;

static void append_bytes(ProtobufCBuffer *buffer, size_t length, const uint8_t *data)
{
    const PprofWriter *writer = (const PprofWriter *)buffer;
    gzfwrite(data, 1, length, writer->file);
}

/* Gives its index. */
static int64_t write_string(PprofWriter *writer, const char *text)
{
    g_autofree char *visible = visible_text(text);
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_strings = 1;
    profile.strings = &visible;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
    return writer->strings++;
}

/* Alone, a counter has the name that pprof's users know. */
static const char *measure_name(const Counter *counter, bool alone)
{
    if (!alone)
        return counter->name;
    if (!unit_is_time(counter->unit))
        return unit_name(counter->unit);
    if (counter->clock == RUN_CLOCK_CPU)
        return "cpu";
    return counter->clock == RUN_CLOCK_WALL ? "wall" : "time";
}

static char *measure_unit(Unit unit)
{
    static const char *const units[] = {
        [QUANTITY_TIME] = "nanoseconds",
        [QUANTITY_COUNT] = "count",
        [QUANTITY_BYTES] = "bytes",
    };
    return unit.scale > 1 ? g_strdup_printf("/%" PRId64, unit.scale) : g_strdup(units[unit.quantity]);
}

static void write_measure(PprofWriter *writer, const GArray *layers, guint index)
{
    const Counter *counter = layer_at(layers, index)->picture->counter;
    g_autofree char *unit = measure_unit(counter->unit);
    Pprof__Measure measure = PPROF__MEASURE__INIT;
    measure.name = write_string(writer, measure_name(counter, layer_stands_alone(layers, index)));
    measure.unit = write_string(writer, unit);

    Pprof__Measure *measures[] = {&measure};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_measures = G_N_ELEMENTS(measures);
    profile.measures = measures;
    if (index == 0)
        profile.default_measure = measure.name;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

/* A mapping that claims its symbols keeps pprof from looking for the executable. */
static void write_mapping(PprofWriter *writer, const Picture *picture)
{
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = THE_MAPPING;
    mapping.file = write_string(writer, export_program(picture));
    mapping.has_functions = true;
    mapping.has_files = true;
    mapping.has_lines = true;

    Pprof__Mapping *mappings[] = {&mapping};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_mappings = G_N_ELEMENTS(mappings);
    profile.mappings = mappings;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static void write_comments(PprofWriter *writer, const Picture *picture)
{
    g_autoptr(GPtrArray) captions = export_captions(picture);
    if (picture->lines->len > 0)
        g_ptr_array_add(captions, g_strdup(SHARED_LINES_REMARK));
    for (guint i = 0; i < captions->len; i++) {
        int64_t comment = write_string(writer, captions->pdata[i]);
        Pprof__Profile profile = PPROF__PROFILE__INIT;
        profile.n_comments = 1;
        profile.comments = &comment;
        pprof__profile__pack_to_buffer(&profile, &writer->buffer);
    }
}

/* With no system name, pprof shows the name as it is; with an equal one it strips <...> and (...). */
static void write_function(PprofWriter *writer, uint64_t id, Id routine, const char *file,
                           uint32_t first_line)
{
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = id;
    function.name = write_string(writer, picture_routine(writer->picture, routine)->label);
    if (file)
        function.file = write_string(writer, file);
    function.start_line = first_line;

    Pprof__Function *functions[] = {&function};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_functions = G_N_ELEMENTS(functions);
    profile.functions = functions;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static void write_location(PprofWriter *writer, uint64_t id, uint64_t function, uint32_t number)
{
    Pprof__Line line = PPROF__LINE__INIT;
    line.function = function;
    line.line = number;

    Pprof__Line *lines[] = {&line};
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = id;
    location.mapping = THE_MAPPING;
    location.n_lines = G_N_ELEMENTS(lines);
    location.lines = lines;

    Pprof__Location *locations[] = {&location};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_locations = G_N_ELEMENTS(locations);
    profile.locations = locations;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

/* These two write what they name on first use, and give its id. */
static uint64_t function_in_file(PprofWriter *writer, Id routine, Id file)
{
    const Picture *picture = writer->picture;
    const char *path = catalog_text(picture->catalog, file);
    if (g_strcmp0(path, catalog_routine(picture->catalog, routine)->file) == 0)
        return routine;
    const Id written = cost_table_last(&writer->other_files);
    const Id row = cost_table_add(&writer->other_files, (ItemKey){.routine = routine, .file = file});
    const uint64_t id = (uint64_t)picture->routines->len - 1 + row;
    if (row > written)
        write_function(writer, id, routine, path, 0);
    return id;
}

static uint64_t location_of_line(PprofWriter *writer, Id routine, Id file, uint32_t line)
{
    if (file == NO_ID)
        return routine;
    const Id written = cost_table_last(&writer->lines);
    const Id row = cost_table_add(&writer->lines, (ItemKey){.routine = routine, .file = file, .line = line});
    const uint64_t id = (uint64_t)writer->picture->routines->len - 1 + row;
    if (row > written)
        write_location(writer, id, function_in_file(writer, routine, file), line);
    return id;
}

/* `stack` is innermost first. */
static void write_sample(PprofWriter *writer, uint64_t *stack, size_t depth, Figure *values, size_t counters)
{
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_locations = depth;
    sample.locations = stack;
    sample.n_values = counters;
    sample.values = values;

    Pprof__Sample *samples[] = {&sample};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_samples = G_N_ELEMENTS(samples);
    profile.samples = samples;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static void write_samples(PprofWriter *writer, const GArray *layers)
{
    const Picture *picture = writer->picture;
    g_auto(CostTable) samples = cost_table_make(layers);
    add_pprof_samples(layers, &samples);
    g_autoptr(Graph) by_frame = cost_table_by_parent(&samples, picture->frames->len);

    /* Filled from the end. In preorder, what follows a frame's place is still its parent's stack. */
    const size_t room = picture->frames->len;
    g_autofree uint64_t *locations = g_new(uint64_t, room);
    for (Id id = tree_next(picture->tree, TREE_ROOT); id != NO_NODE; id = tree_next(picture->tree, id)) {
        const Frame *frame = picture_frame(picture, id);
        uint64_t *stack = &locations[room - frame->depth];
        EDGES_FROM (edge, by_frame, id) {
            const ItemKey *key = cost_table_key(&samples, edge + 1);
            stack[0] = location_of_line(writer, frame->routine, key->file, key->line);
            write_sample(writer, stack, frame->depth, cost_table_figures(&samples, edge + 1), layers->len);
        }
        stack[0] = frame->routine;
    }
}

static void write_profile(PprofWriter *writer, const GArray *layers)
{
    const Picture *picture = writer->picture;
    write_string(writer, ""); /* the format wants it first: index 0 means "none" */
    for (guint index = 0; index < layers->len; index++)
        write_measure(writer, layers, index);
    write_mapping(writer, picture);
    write_comments(writer, picture);
    for (Id id = 1; id < picture->routines->len; id++) {
        const Routine *routine = catalog_routine(picture->catalog, id);
        write_function(writer, id, id, routine->file, routine->line);
        write_location(writer, id, id, 0);
    }
    write_samples(writer, layers);
}

static bool fail_to_write(GError **error)
{
    return fail(error, ERROR_INPUT, "cannot write the output: %s", g_strerror(errno));
}

static bool write_pprof(const Export *export, GError **error)
{
    /* zlib closes the descriptor that it is given. */
    gzFile file =
        gzdopen(dup(fileno(export->out)), "wb1"); /* the fastest level, for a few percent more bytes */
    if (!file)
        return fail_to_write(error);
    PprofWriter writer = {.buffer.append = append_bytes,
                          .file = file,
                          .picture = export->picture,
                          .other_files = cost_table_make(export->layers),
                          .lines = cost_table_make(export->layers)};
    write_profile(&writer, export->layers);
    cost_table_clear(&writer.other_files);
    cost_table_clear(&writer.lines);
    if (gzclose(file) != Z_OK)
        return fail_to_write(error);
    return true;
}

const Exporter pprof_exporter = {
    .name = "pprof",
    .parts = PICTURE_STACKS | PICTURE_LINES,
    .binary = true,
    .takes_all_counters = true,
    .whole_numbers = true,
    .write = write_pprof,
};
