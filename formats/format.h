/* What a reader is. All that the import must know of a format is a field of its Format; it never asks which
 * one it has. A simple format sets a name, a description, one probe and `read`, and leaves the rest 0. */
#pragma once

#include "formats/reading.h"

/* How sure a probe is that an input has its format. The surest probe wins. */
typedef enum {
    CONFIDENCE_NONE,
    CONFIDENCE_POSSIBLE, /* it has the format's shape, as other files might by chance */
    CONFIDENCE_LIKELY,   /* it holds the format's headings or keys, as a log or a listing of a source might */
    CONFIDENCE_CERTAIN,  /* it starts with the format's magic number or header */
} Confidence;

static inline Confidence confidence_if(bool found, Confidence confidence)
{
    return found ? confidence : CONFIDENCE_NONE;
}

/* When a process ran, in seconds since 1970; each is 0 if unknown. */
typedef struct {
    int64_t start;
    int64_t end;
} Lifetime;

/* What a file's name and opening say of where it belongs. */
typedef struct {
    int32_t rank;       /* NO_RANK if they do not say */
    bool of_one_thread; /* the file holds one thread of `process` */
    char *job;          /* NULL, or words for the user; files that differ in it are from different runs */
    /* Files are from different runs too if they name different programs, or their times do not overlap. */
    char *program; /* or NULL */
    Lifetime lifetime;
    /* If not 0: what its figures must be multiplied by to be whole. All files of a counter get the largest.
     */
    Figure scale;
    /* NULL, or the path after which all files of its process are named: they add numbers to it, and share a
     * pid. Then `rank` is only a guess, which stands if the guesses for all processes could be a job's. */
    char *process;
    const char *counter; /* interned, where each counter has files of its own; else NULL */

    /* For Format.choose_run; 0 where they do not say. Dates are in nanoseconds since 1970. */
    int64_t pid;
    int64_t started;  /* the process */
    int64_t launched; /* the command that it came from, which its children share */
    int32_t ranks;
    bool job_recurs; /* other runs have the same job */

    /* What Format.choose_run finds. */
    bool stale;        /* it was left by an earlier run */
    bool repeats_rank; /* it is one more process of the run, but its rank is another's */
} Identity;

static inline void identity_clear(Identity *identity)
{
    g_free(identity->job);
    g_free(identity->program);
    g_free(identity->process);
}

/* Which files are read together, as one unit. */
typedef enum {
    FILES_ARE_PEERS,   /* each file holds one or more whole peers */
    FILES_ARE_THREADS, /* the files of one rank make a peer */
    FILES_ARE_PARTS,   /* all the files make one peer */
} FileRole;

/* For a reader that must know something of all the run's files before it reads any. It finds that in
 * Reading.preview, if there are several files. */
typedef struct {
    void *(*create)(void);
    void (*add_file)(void *preview, const Input *input); /* called on several threads at once */
    GDestroyNotify destroy;
} Preview;

typedef struct {
    const char *name; /* for --input-format and run.format */
    const char *description;

    /* Recognising it. Each of these may be NULL. */

    /* Judges a file by its first INPUT_OPENING_BYTES. */
    Confidence (*probe_opening)(const Input *opening);
    /* Judges the whole file, if no format knew its opening. */
    Confidence (*probe_whole)(const Input *input);
    /* Judges a folder, given as an Input with a path and no bytes. A folder that it claims is not searched:
     * it takes the place of a file, and `read` opens what it needs in it. */
    Confidence (*probe_folder)(const Input *folder);
    /* Given what the successful probe saw. */
    void (*identify)(const Input *input, Identity *identity);
    bool identify_needs_whole; /* then it is given the whole file in any case */
    /* For a shape so common that a file found in a folder must also have a name that ends so, before any .gz.
     */
    const char *suffix_in_folders;
    /* NULL, or a glob. A file named so that no probe knows is called a damaged one, and not "no profile". */
    const char *usual_name;

    /* Finding its files. */

    bool
        in_subfolders; /* they lie all over a build tree, so the folders below a named one are searched too */
    /* NULL, or what a program calls the file that it leaves in its working folder. */
    const char *default_file_name;
    /* Whether a file of that name holds a recording of the program, and by which method. May be NULL. */
    bool (*is_recording_of)(const char *file_name, const char *program_name, Method *method);
    /* The files of a run share a pattern: their name with each number as '#'. This hook removes any other
     * difference between them. It sees the patterns of all files, of any format. May be NULL. */
    void (*unify_name_pattern)(GString *pattern);

    /* Making a run of them. */

    /* For files that pile up in a folder, run after run. It is given those that share a name pattern, if all
     * say when they started, and may change their jobs. May be NULL. */
    void (*choose_run)(Identity *const *files, size_t count);
    FileRole role;
    bool unranked; /* its files carry pids or nothing, so that numbering one needs the list of all */
    /* NULL, or what formats whose files may be mixed in one run hold, such as "line counts". */
    const char *family;
    /* NULL, or the format whose files lie beside this one's statistics over Identity.ranks ranks. The two are
     * never added: those files are read if every rank has one, and else the statistics. */
    const char *summarises;
    bool joins_stored_runs;     /* `import --into` takes it from a folder */
    bool needs_figures;         /* a run without any is refused, although each of its files may be empty */
    bool overhead_on_all_peers; /* every file lists the profiler's own cost, or none does */
    bool one_executable;   /* all files of a run are read against one build, so its shards must agree on it */
    bool gives_addresses;  /* its reader sets Peer.raw, and leaves the catalog alone */
    bool misses_libraries; /* time in shared libraries and the kernel is in none of its figures */
    /* NULL, or the topic of a note that is judged from the samples: of several shards, the heaviest gives it.
     */
    const char *sampled_note;
    /* NULL, or a counter that every peer declares, and that a run keeps only if some peer has figures in it.
     */
    const char *optional_counter;
    bool files_are_labels; /* a routine's file is what the program passed to the profiler beside its name */

    /* Reading it. */

    const Preview *preview; /* or NULL */
    /* Reads reading->input into reading_peer()s. */
    bool (*read)(Reading *reading, GError **error);
    /* Adds the rows that need all files of the unit. It is called if `read` left a peer. May be NULL. */
    bool (*finish)(Reading *reading, GError **error);
    bool declined; /* recognised, but `read` only explains why it is of no use; skipped among other files */
} Format;

const Format *const *formats_all(void);       /* NULL-terminated */
const Format *format_named(const char *name); /* NULL if there is none */

/* Runs the reader over one file of the reading's unit. */
bool format_read(const Format *format, Reading *reading, const Input *input, GError **error);

/* Call it once, after the unit's last file. */
bool format_finish(const Format *format, Reading *reading, GError **error);

/* The number that ends a file's name, before any .gz, .json, .txt or .out; NO_RANK if there is none. */
int32_t rank_in_name(const Input *input);
