/* pprof's gzipped protocol buffer. Messages written one after another read as one, with their lists joined,
 * so each routine and each sample goes out as a small Profile of its own and memory stays flat. */
#include "formats/export/export.h"

#include "formats/export/pprof.pb-c.h"
#include "lib/util/visible.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

enum { THE_MAPPING = 1 };

typedef struct {
    ProtobufCBuffer buffer;
    gzFile file;
    int64_t strings;
} Stream;

static void append_bytes(ProtobufCBuffer *buffer, size_t length, const uint8_t *data)
{
    gzfwrite(data, 1, length, ((Stream *)buffer)->file);
}

#define SEND(stream, ...) \
    pprof__profile__pack_to_buffer(&(Pprof__Profile){MESSAGE(profile), __VA_ARGS__}, &(stream)->buffer)
#define MESSAGE(type) PROTOBUF_C_MESSAGE_INIT(&pprof__##type##__descriptor)
#define ONE(field, Type, ...)          \
    .n_##field = 1, .field = &(Type *) \
    {                                  \
        &(Type)                        \
        {                              \
            __VA_ARGS__                \
        }                              \
    }

/* Gives its index. */
static int64_t send_string(Stream *stream, const char *text)
{
    g_autofree char *visible = visible_text(text);
    SEND(stream, .n_strings = 1, .strings = &visible);
    return stream->strings++;
}

static void send_header(Stream *stream, const Picture *picture)
{
    const Run *run = picture->run;
    const char *unit = picture->document->unit.counted;
    send_string(stream, "");
    const int64_t name = send_string(stream, unit                           ? unit
                                             : run->clock == RUN_CLOCK_CPU  ? "cpu"
                                             : run->clock == RUN_CLOCK_WALL ? "wall"
                                                                            : "time");
    const int64_t counted_in = send_string(stream, unit ? "count" : "nanoseconds");
    const int64_t program = send_string(stream, run->program ? run->program : run->name);
    SEND(stream, ONE(measures, Pprof__Measure, MESSAGE(measure), name, counted_in));
    /* A mapping that claims its symbols keeps pprof from looking for the executable. */
    SEND(stream, ONE(mappings, Pprof__Mapping, MESSAGE(mapping), THE_MAPPING, program, true, true, true));
    g_autoptr(GPtrArray) captions = export_captions(picture);
    for (guint i = 0; i < captions->len; i++) {
        int64_t comment = send_string(stream, captions->pdata[i]);
        SEND(stream, .n_comments = 1, .comments = &comment);
    }
}

/* With no system name, pprof shows the name as it is; with an equal one it strips <...> and (...). */
static void send_routine(Stream *stream, const Picture *picture, Id id)
{
    const Routine *routine = catalog_routine(picture->catalog, id);
    const int64_t name = send_string(stream, picture_box(picture, id)->label);
    const int64_t file = routine->file ? send_string(stream, routine->file) : 0;
    SEND(stream, ONE(functions, Pprof__Function, MESSAGE(function), id, name, file, routine->line));
    SEND(stream, ONE(locations, Pprof__Location, MESSAGE(location), id, THE_MAPPING,
                     ONE(lines, Pprof__Line, MESSAGE(line), id)));
}

static void send_samples(Stream *stream, const Picture *picture)
{
    /* Filled from the end, so that a frame's stack is the tail that starts with it. */
    g_autofree uint64_t *stack = g_new(uint64_t, picture->frames->len);
    for (Id id = 0; (id = picture_next_frame(picture, id, true));) {
        Frame *frame = picture_frame(picture, id);
        uint64_t *leaf = stack + picture->frames->len - frame->depth;
        *leaf = frame->routine;
        if (frame->self[SIDE_NEW]) {
            SEND(stream,
                 ONE(samples, Pprof__Sample, MESSAGE(sample), frame->depth, leaf, 1, &frame->self[SIDE_NEW]));
        }
    }
}

static bool write_pprof(const Picture *picture, Thresholds thresholds, FILE *out, GError **error)
{
    (void)thresholds;
    Stream stream = {{append_bytes}, gzdopen(dup(fileno(out)), "wb")};
    if (stream.file) {
        send_header(&stream, picture);
        for (Id id = 1; id < picture->boxes->len; id++)
            send_routine(&stream, picture, id);
        send_samples(&stream, picture);
    }
    return gzclose(stream.file) == Z_OK ||
           fail(error, ERROR_INPUT, "cannot write the output: %s", g_strerror(errno));
}

const Exporter pprof_exporter = {"pprof", PICTURE_STACKS, .binary = true, .write = write_pprof};
