/* What analyses give and renderers take: tables of typed columns, gathered in a document. */
#pragma once

#include "lib/document/amount.h"
#include "lib/document/trace.h"
#include "lib/model/routine.h"

#include <glib.h>
#include <jansson.h>
#include <math.h>

typedef enum {
    COLUMN_TEXT,
    COLUMN_NAME, /* text that may be cut to fit the terminal */
    /* A routine's whole name, perhaps with a note after it, or a trace. People see short names. JSON has a
     * name's short form as well, under short_KEY. */
    COLUMN_ROUTINE,
    COLUMN_PATH,     /* a file, perhaps with ":line"; people see its last part unless they ask for all */
    COLUMN_ID,       /* a line, peer or thread number */
    COLUMN_COUNT,    /* an integer, or a real average */
    COLUMN_TIME,     /* amounts of a counter, in column_unit; CSV and JSON give times in seconds */
    COLUMN_DURATION, /* the same, but each cell picks its own unit: for times per call */
    COLUMN_SHARE,    /* a percentage that gets a bar on a terminal */
    COLUMN_PERCENT,
    COLUMN_CHANGE, /* a percentage with its sign */
    COLUMN_NUMBER,
    COLUMN_RATIO, /* of two counters: three digits, however small it is */
} ColumnType;

typedef enum {
    SHOW_ALWAYS,
    SHOW_LONG,   /* in CSV and JSON; for people only with --long */
    SHOW_DATA,   /* only in CSV and JSON */
    SHOW_PEOPLE, /* never in CSV and JSON */
    SHOW_NEVER,  /* the table does not get the column */
} Visibility;

typedef enum {
    CELL_UNKNOWN,
    CELL_BLANK,
    CELL_INTEGER,
    CELL_REAL,
    CELL_TEXT,
    CELL_FLAG,
    CELL_LIST,
    CELL_CONTAINED,
    CELL_TRACE
} CellType;

/* A contained Fortran procedure, which people see with its host. */
typedef struct {
    const char *name;
    const char *with_host;
} ContainedName;

typedef struct {
    CellType type;
    union {
        int64_t integer; /* also a flag */
        double real;
        const char *text; /* borrowed from a catalog, or see table_keep */
        /* NULL-terminated; see table_own. Of numerals in a COLUMN_COUNT or COLUMN_NUMBER, "" if unknown. */
        const char *const *list;
        const ContainedName *contained; /* these two are for a COLUMN_ROUTINE */
        const Trace *trace;
    };
} Cell;

#define UNKNOWN_CELL ((Cell){.type = CELL_UNKNOWN})
#define BLANK_CELL ((Cell){.type = CELL_BLANK}) /* does not apply: empty for people, null in data */

Cell integer_cell(int64_t integer);
Cell real_cell(double real);            /* unknown unless finite */
Cell text_cell(const char *text);       /* unknown for NULL */
Cell unindented_cell(const char *text); /* the same, without its leading blanks */
Cell flag_cell(bool flag);
Cell list_cell(const char *const *list);
Cell line_cell(uint32_t line);                  /* unknown for 0 */
Cell figure_cell(Figure sum, uint32_t divisor); /* exact if it divides; unknown if the sum is */
Cell ratio_cell(Figure part, Figure whole, double scale);

/* NAN unless it is a number. */
static inline double cell_number(Cell cell)
{
    if (cell.type == CELL_INTEGER)
        return (double)cell.integer;
    return cell.type == CELL_REAL ? cell.real : (double)NAN;
}

typedef struct Table Table;

/* What a column's printer is given. */
typedef struct {
    const void *row; /* the object that table_add_row was given */
    int argument;    /* the column's */
    Table *table;    /* keeps the texts that the printer makes: see table_keep */
} CellSource;

typedef Cell (*CellPrinter)(const CellSource *source);

/* What a column measures, where that is not the document's own counter. */
typedef struct {
    char *name; /* as the user spelt it: "Dr", "D1mr/Dr" */
    Unit unit;
    double resolution; /* as in Document */
} ColumnCounter;

/* Columns are listed one to a line, as {key, heading, type, visibility, printer}. Both strings must outlive
 * the table. People are not shown a column whose cells are all unknown. */
typedef struct {
    const char *key;     /* in CSV and JSON */
    const char *heading; /* for people */
    ColumnType type;
    Visibility visibility;
    CellPrinter print;
    int argument; /* tells apart the columns that share a printer: a slot, a side, an index */
    /* Borrowed; NULL for the document's own. JSON has such a column's key under `counters` and the counter's
     * name, and CSV has it last, as NAME.KEY. */
    const ColumnCounter *counter;
} Column;

typedef enum {
    ROW_PLAIN = 0,
    ROW_RULE_ABOVE = 1 << 0,
    ROW_GAP_ABOVE = 1 << 1,
    ROW_MINOR = 1 << 2,
    ROW_INDENTED = 1 << 3
} RowStyle;

struct Table {
    const char *key; /* in JSON; NULL for a table that only people see */
    char *title;
    GArray *columns;    /* Column */
    GArray *cells;      /* Cell, row after row */
    GByteArray *styles; /* RowStyle, one for each row */
    GPtrArray *remarks; /* lines under the table: what was left out, what is estimated */
    char *left_out;     /* the remark on cut rows, which CSV and JSON users get as a warning */
    bool is_brief;      /* its texts are cut to fit a page, even off a terminal */
    GStringChunk *strings;
    GPtrArray *owned;
};

Table *table_create(const char *key, const char *title);
void table_destroy(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_destroy)

/* All columns come before any row. */
void table_add_columns(Table *table, const Column *columns, size_t count);

/* Adds a row of what each column's printer makes of `row`, which need not outlast the call. `style` holds
 * RowStyle bits. */
void table_add_row(Table *table, const void *row, unsigned style);

/* The same in two steps. The first gives the index of the first new row. Threads may fill rows side by side,
 * if the printers keep nothing in the table. */
guint table_extend(Table *table, guint rows);
void table_fill_row(Table *table, guint index, const void *row, unsigned style);

const char *table_keep(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *table_own(Table *table, void *memory); /* g_free'd with the table */
void table_remark(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Of a copy that the table keeps; unknown for NULL. */
Cell table_copy_cell(Table *table, const char *text);

/* For a COLUMN_ROUTINE; unknown for NULL. */
Cell table_routine_cell(Table *table, const Routine *routine);

/* What people would see of that cell with --full-names: for a label that adds a note to it. */
const char *table_routine_name(Table *table, const Routine *routine);

/* "file:line", "file", or unknown. */
Cell table_place_cell(Table *table, const char *file, uint32_t line);

/* "3 more lines are left out; --item all shows every one.", with `detail` before the semicolon. The caller
 * frees it. */
char *left_out_remark(size_t count, const char *noun, const char *detail);

static inline guint table_rows(const Table *table)
{
    return table->styles->len;
}

static inline Column *table_column(const Table *table, guint column)
{
    return &g_array_index(table->columns, Column, column);
}

static inline Cell *table_row(const Table *table, guint row)
{
    return &g_array_index(table->cells, Cell, (size_t)row * table->columns->len);
}

static inline Cell table_cell(const Table *table, guint row, guint column)
{
    return table_row(table, row)[column];
}

/* A command's whole result. */
typedef struct {
    json_t *properties;  /* what JSON has before the tables, such as `run` */
    GPtrArray *header;   /* lines for people; the first is the title */
    GPtrArray *tables;   /* Table */
    GPtrArray *warnings; /* for standard error, and for a page that stands alone */
    GHashTable *warned;  /* private: every text that document_warn was given */
    double resolution;   /* the amount below which digits would be false precision; 0 if exact */
    Unit unit;           /* of the amounts in columns that name no counter */
} Document;

static inline Unit column_unit(const Document *document, const Column *column)
{
    const bool holds_amounts = column->type == COLUMN_TIME || column->type == COLUMN_DURATION;
    if (!holds_amounts)
        return UNIT_NUMBER;
    return column->counter ? column->counter->unit : document->unit;
}

static inline double column_resolution(const Document *document, const Column *column)
{
    return column->counter ? column->counter->resolution : document->resolution;
}

Document *document_create(void);
void document_destroy(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_destroy)

/* A new table at the end of the document, which owns it. */
Table *document_add_table(Document *document, const char *key, const char *title);

void document_say(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_warn(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3); /* once for each text */

/* Gives JSON all warnings so far, as `warnings`. */
void document_list_warnings(Document *document);

/* A JSON string from any bytes; null for NULL. */
json_t *json_text(const char *text);
