/* pprof's gzipped protocol buffer. Messages written one after another read as one, with their lists joined,
 * so each string, routine and sample goes out as a small Profile of its own and memory stays flat.
 *
 * A routine's id numbers both its Function and its one Location. */
#include "formats/export/export.h"

#include "formats/export/pprof.pb-c.h"
#include "lib/util/visible.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

enum { THE_MAPPING = 1 };

typedef struct {
    ProtobufCBuffer buffer; /* first, so that append_bytes can find the rest */
    gzFile file;
    int64_t strings; /* written so far */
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

static const char *measure_name(const Picture *picture)
{
    if (!unit_is_time(picture->document->unit))
        return unit_name(picture->document->unit);
    if (picture->counter->clock == RUN_CLOCK_CPU)
        return "cpu";
    return picture->counter->clock == RUN_CLOCK_WALL ? "wall" : "time";
}

static void write_measure(PprofWriter *writer, const Picture *picture)
{
    static const char *const units[] = {
        [QUANTITY_TIME] = "nanoseconds",
        [QUANTITY_COUNT] = "count",
        [QUANTITY_BYTES] = "bytes",
    };
    Pprof__Measure measure = PPROF__MEASURE__INIT;
    measure.name = write_string(writer, measure_name(picture));
    measure.unit = write_string(writer, units[picture->document->unit.quantity]);

    Pprof__Measure *measures[] = {&measure};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_measures = G_N_ELEMENTS(measures);
    profile.measures = measures;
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
    for (guint i = 0; i < captions->len; i++) {
        int64_t comment = write_string(writer, captions->pdata[i]);
        Pprof__Profile profile = PPROF__PROFILE__INIT;
        profile.n_comments = 1;
        profile.comments = &comment;
        pprof__profile__pack_to_buffer(&profile, &writer->buffer);
    }
}

/* With no system name, pprof shows the name as it is; with an equal one it strips <...> and (...). */
static void write_function(PprofWriter *writer, const Picture *picture, Id id)
{
    const Routine *routine = catalog_routine(picture->catalog, id);
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = id;
    function.name = write_string(writer, picture_routine(picture, id)->label);
    if (routine->file)
        function.file = write_string(writer, routine->file);
    function.start_line = routine->line;

    Pprof__Function *functions[] = {&function};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_functions = G_N_ELEMENTS(functions);
    profile.functions = functions;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static void write_location(PprofWriter *writer, Id routine)
{
    Pprof__Line line = PPROF__LINE__INIT;
    line.function = routine;

    Pprof__Line *lines[] = {&line};
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = routine;
    location.mapping = THE_MAPPING;
    location.n_lines = G_N_ELEMENTS(lines);
    location.lines = lines;

    Pprof__Location *locations[] = {&location};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_locations = G_N_ELEMENTS(locations);
    profile.locations = locations;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

/* `stack` is innermost first. */
static void write_sample(PprofWriter *writer, uint64_t *stack, size_t depth, Figure value)
{
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_locations = depth;
    sample.locations = stack;
    sample.n_values = 1;
    sample.values = &value;

    Pprof__Sample *samples[] = {&sample};
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_samples = G_N_ELEMENTS(samples);
    profile.samples = samples;
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static void write_samples(PprofWriter *writer, const Picture *picture)
{
    /* Filled from the end. In preorder, what follows a frame's place is still its parent's stack. */
    const size_t room = picture->frames->len;
    g_autofree uint64_t *routines = g_new(uint64_t, room);
    for (Id id = tree_next(picture->tree, TREE_ROOT); id != NO_NODE; id = tree_next(picture->tree, id)) {
        const Frame *frame = picture_frame(picture, id);
        uint64_t *stack = &routines[room - frame->depth];
        stack[0] = frame->routine;
        if (frame->self[SIDE_NEW] > 0)
            write_sample(writer, stack, frame->depth, frame->self[SIDE_NEW]);
    }
}

static void write_profile(PprofWriter *writer, const Picture *picture)
{
    write_string(writer, ""); /* the format wants it first: index 0 means "none" */
    write_measure(writer, picture);
    write_mapping(writer, picture);
    write_comments(writer, picture);
    for (Id id = 1; id < picture->routines->len; id++) {
        write_function(writer, picture, id);
        write_location(writer, id);
    }
    write_samples(writer, picture);
}

static bool fail_to_write(GError **error)
{
    return fail(error, ERROR_INPUT, "cannot write the output: %s", g_strerror(errno));
}

static bool write_pprof(const Export *export, GError **error)
{
    /* zlib closes the descriptor that it is given. */
    gzFile file = gzdopen(dup(fileno(export->out)), "wb");
    if (!file)
        return fail_to_write(error);
    PprofWriter writer = {.buffer.append = append_bytes, .file = file};
    write_profile(&writer, export->picture);
    if (gzclose(file) != Z_OK)
        return fail_to_write(error);
    return true;
}

const Exporter pprof_exporter = {
    .name = "pprof", .parts = PICTURE_STACKS, .binary = true, .write = write_pprof};
