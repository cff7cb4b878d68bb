/* The lines that `perf script` prints, each taken by itself.
 *
 * A sample starts with a header. Its fields come in this order, and -F may leave out any of them:
 *
 *     command  pid/tid  [cpu]  misc  date  time:  period  event:  (what the event adds)
 *     sim 2    900/901  [001]  U           10.5:    5000  cycles:
 *
 * Without call chains, the sample's one frame follows on that line. With them, each frame has a line of its
 * own, innermost first, and a blank line ends the sample. A frame is
 *
 *     address  symbol+0xOFFSET  (object)
 *
 * Nothing is quoted, and a command is whatever 15 bytes a thread has named itself. Where words do not decide,
 * widths do: perf right-aligns a period in 10 columns and an address in 16, after a tab if it starts a line.
 */
#pragma once

#include "formats/odd_figure.h"

typedef struct {
    const char *start;
    size_t length;
} PerfWord;

/* Its texts point into the line. */
typedef struct {
    PerfWord command;
    Figure pid; /* unknown unless both it and the tid are printed */
    Figure tid; /* 0 if it is not printed */
    bool has_time;
    const char *time_end;
    bool has_period;
    Figure period;
    Oddity oddity;     /* of the period */
    PerfWord event;    /* empty if it is not printed */
    const char *rest;  /* what follows those fields */
    const char *frame; /* within the rest; NULL if it has none */
} PerfHeader;

/* Any line passes for a header, if only of a command: the caller judges by the fields. */
PerfHeader perf_parse_header(const char *line);

/* Whether the header starts a PERF_RECORD_ line, which tells of the recording and is no sample. */
bool perf_is_side_band(const PerfHeader *header);

/* Whether the line starts with an address in the very columns of a call chain's. */
bool perf_is_chain_line(const char *line);

/* Whether the text starts with an address, and has more after it. */
bool perf_is_frame(const char *text);

/* Whether an indented line that is no header is a frame that has lost its width, as in a mail. */
bool perf_is_loose_frame(const char *line, const PerfHeader *as_header);

/* What fields such as insn, iregs, brstack and srccode print under a call chain. */
bool perf_is_trailer(const char *line);

/* Its texts point into the text that was split. */
typedef struct {
    uint64_t address;
    const char *symbol; /* NULL if perf knew none */
    bool has_offset;
    uint64_t offset;
    const char *object; /* its name without folders; NULL if it is unknown or not printed */
    bool inlined;
} PerfFrame;

/* Cuts up a text for which perf_is_frame holds. */
PerfFrame perf_split_frame(char *text);

/* With -F +srcline each frame is followed by `  file:line`, which then has the mark of an inlined frame. */
typedef struct {
    PerfWord file;
    uint32_t line; /* 0 if perf knew none */
    bool inlined;
} PerfSourceLine;

bool perf_parse_source_line(const char *line, PerfSourceLine *source);
