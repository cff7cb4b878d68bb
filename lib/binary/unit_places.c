#include "lib/binary/unit_places.h"

#include <dwarf.h>
#include <string.h>

/* It holds from its address up to the next row's. */
typedef struct {
    uint64_t address;
    uint32_t line; /* 0 for code of no line, and for the gap after a sequence of code */
    uint32_t file; /* an index into the unit's paths */
} LineRow;

struct UnitPlaces {
    LineRow *rows; /* by address */
    size_t row_count;
    size_t latest_row;  /* that was found */
    const char **paths; /* filled for the files that rows and calls name */
    GPtrArray *calls;   /* owns each InlinedCall */
    AddressMap *inlined;
};

typedef struct {
    UnitPlaces *places;
    const UnitContext *context;
    Dwarf_Die *unit;
    size_t file_count;
    GHashTable *routines; /* InlinedRoutine, by the address of the entry that describes it */
} UnitReader;

/* A debugging information entry that is still to be read, with its younger siblings. */
typedef struct {
    Dwarf_Die entry;
    InlinedCall *within; /* the innermost call around it, or NULL */
    bool in_routine;     /* it is part of a routine whose code is in the program */
} PendingEntry;

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_attribute(Dwarf_Die *entry, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

/* Whether to put the compiler's folder before a path. Up to DWARF 4, libdw has done so for the files that lie
 * directly in it. In DWARF 5 a relative folder then stands twice, as it does for addr2line, and in the
 * identities of stored routines. */
static bool needs_folder(Dwarf_Die *unit, const char *path, const char *folder)
{
    if (!folder || !*folder || g_path_is_absolute(path))
        return false;
    Dwarf_Half version = 0;
    dwarf_cu_info(unit->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    const bool starts_with_folder = g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
    return version >= 5 || !starts_with_folder;
}

static const char *read_path(Dwarf_Die *unit, size_t index, DebugTexts *texts)
{
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return NULL;
    const char *path = dwarf_filesrc(files, index, NULL, NULL);
    if (!path || strcmp(path, "???") == 0) /* libdw's name for file 0, which before DWARF 5 is no file */
        return NULL;
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    g_autofree char *whole =
        needs_folder(unit, path, folder) ? g_strconcat(folder, "/", path, NULL) : g_strdup(path);
    return debug_texts_keep_path(texts, whole);
}

static const char *path_of(UnitReader *reader, size_t index)
{
    if (index >= reader->file_count)
        return NULL;
    const char **path = &reader->places->paths[index];
    if (!*path)
        *path = read_path(reader->unit, index, reader->context->texts);
    return *path;
}

static LineRow read_row(UnitReader *reader, Dwarf_Line *line)
{
    Dwarf_Addr address = 0;
    bool ends_sequence = false;
    int number = 0;
    Dwarf_Files *files = NULL;
    size_t file = 0;
    dwarf_lineaddr(line, &address);
    dwarf_lineendsequence(line, &ends_sequence);
    dwarf_lineno(line, &number);
    if (ends_sequence || dwarf_line_file(line, &files, &file) != 0 || !path_of(reader, file))
        return (LineRow){.address = address};
    return (LineRow){.address = address, .line = (uint32_t)number, .file = (uint32_t)file};
}

/* Of rows with one address, the last describes the instruction. Most rows change only the column. */
static void read_lines(UnitReader *reader)
{
    Dwarf_Lines *lines = NULL;
    size_t line_count = 0;
    if (dwarf_getsrclines(reader->unit, &lines, &line_count) != 0)
        return;
    LineRow *rows = g_new(LineRow, line_count);
    size_t count = 0;
    for (size_t i = 0; i < line_count; i++) {
        const LineRow row = read_row(reader, dwarf_onesrcline(lines, i));
        if (count > 0 && rows[count - 1].address == row.address)
            count--;
        if (count == 0 || rows[count - 1].line != row.line || rows[count - 1].file != row.file)
            rows[count++] = row;
    }
    reader->places->rows = g_renew(LineRow, rows, count);
    reader->places->row_count = count;
}

/* Code that the linker discarded is left at an address outside the program's, mostly 0. Gives whether the
 * entry has any other code, and with a map, maps that to `value`. */
static bool map_code(Dwarf_Die *entry, const ObjectFile *file, AddressMap *map, void *value)
{
    bool has_code = false;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = dwarf_ranges(entry, 0, &base, &start, &end); next > 0;
         next = dwarf_ranges(entry, next, &base, &start, &end)) {
        if (start >= end || !object_file_code_at(file, start))
            continue;
        has_code = true;
        if (map)
            address_map_add(map, start, end, value);
    }
    return has_code;
}

static const char *linker_name(Dwarf_Die *routine)
{
    const char *name = text_attribute(routine, DW_AT_linkage_name);
    if (!name)
        name = text_attribute(routine, DW_AT_MIPS_linkage_name);
    return name ? name : text_attribute(routine, DW_AT_name);
}

/* After link-time optimisation the declaration may be in another unit, with files of its own. */
static const char *declaring_file(UnitReader *reader, Dwarf_Die *routine, const Dwarf_CU *calling_unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    if (dwarf_formudata(dwarf_attr_integrate(routine, DW_AT_decl_file, &attribute), &index) != 0)
        return NULL;
    if (attribute.cu == calling_unit)
        return path_of(reader, index);
    Dwarf_Die unit;
    if (!dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    return read_path(&unit, index, reader->context->texts);
}

static InlinedRoutine called_routine(UnitReader *reader, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die entry;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &entry))
        entry = *call;
    InlinedRoutine *routine = g_hash_table_lookup(reader->routines, entry.addr);
    if (!routine) {
        routine = g_new(InlinedRoutine, 1);
        *routine = (InlinedRoutine){.name = debug_texts_keep(reader->context->texts, linker_name(&entry)),
                                    .file = declaring_file(reader, &entry, call->cu)};
        g_hash_table_insert(reader->routines, entry.addr, routine);
    }
    return *routine;
}

static InlinedCall *read_inlined_call(UnitReader *reader, Dwarf_Die *entry, const InlinedCall *outer)
{
    InlinedCall *call = g_new(InlinedCall, 1);
    *call = (InlinedCall){.outer = outer};
    if (reader->context->detail == INLINES_ALL)
        call->routine = called_routine(reader, entry);
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    if (number_attribute(entry, DW_AT_call_file, &file))
        call->call_file = path_of(reader, file);
    if (number_attribute(entry, DW_AT_call_line, &line))
        call->call_line = (uint32_t)line;
    g_ptr_array_add(reader->places->calls, call);
    map_code(entry, reader->context->file, reader->places->inlined, call);
    return call;
}

/* Gives whether the entry has children to read, and if so the first. Routines can be found at any depth: a
 * lambda is in a type, and a contained procedure in its host, even where the host itself has no code. */
static bool read_entry(UnitReader *reader, PendingEntry *pending, PendingEntry *child)
{
    Dwarf_Die *entry = &pending->entry;
    child->within = pending->within;
    child->in_routine = pending->in_routine;
    const int tag = dwarf_tag(entry);
    if (tag == DW_TAG_inlined_subroutine && pending->in_routine)
        child->within = read_inlined_call(reader, entry, pending->within);
    if (dwarf_haschildren(entry) <= 0)
        return false;
    switch (tag) {
    case DW_TAG_subprogram:
        if (dwarf_hasattr(entry, DW_AT_declaration))
            return false;
        child->within = NULL;
        child->in_routine = map_code(entry, reader->context->file, NULL, NULL);
        break;
    case DW_TAG_inlined_subroutine:
        if (reader->context->detail == INLINES_OUTERMOST)
            return false;
        break;
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site:
    case DW_TAG_enumeration_type:
        return false;
    default:
        break;
    }
    return dwarf_child(entry, &child->entry) == 0;
}

/* A unit's abbreviations name every kind of entry that it has. */
static bool may_have_inlined_calls(Dwarf_Die *unit)
{
    size_t length = 0;
    for (Dwarf_Off offset = 0;; offset += length) {
        Dwarf_Abbrev *abbreviation = dwarf_getabbrev(unit, offset, &length);
        if (abbreviation == DWARF_END_ABBREV)
            return false;
        if (!abbreviation || dwarf_getabbrevtag(abbreviation) == DW_TAG_inlined_subroutine)
            return true;
    }
}

/* Depth first, so that a call is mapped before those within it. */
static void read_inlined_calls(UnitReader *reader, Dwarf_Die *unit)
{
    PendingEntry current = {0};
    if (!may_have_inlined_calls(unit) || dwarf_child(unit, &current.entry) != 0)
        return;
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(PendingEntry));
    for (;;) {
        PendingEntry child;
        if (read_entry(reader, &current, &child)) {
            g_array_append_val(parents, current);
            current = child;
            continue;
        }
        while (dwarf_siblingof(&current.entry, &current.entry) != 0) {
            if (parents->len == 0)
                return;
            current = g_array_index(parents, PendingEntry, parents->len - 1);
            g_array_set_size(parents, parents->len - 1);
        }
    }
}

UnitPlaces *unit_places_read(Dwarf_Die *unit, const UnitContext *context)
{
    UnitPlaces *places = g_new(UnitPlaces, 1);
    *places = (UnitPlaces){.calls = g_ptr_array_new_with_free_func(g_free), .inlined = address_map_create()};
    g_autoptr(GHashTable) routines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    UnitReader reader = {.places = places, .context = context, .unit = unit, .routines = routines};
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, &reader.file_count) == 0) {
        places->paths = g_new0(const char *, reader.file_count);
        read_lines(&reader);
    }
    /* -gsplit-dwarf leaves the lines in the program, and the rest in a file that may be gone. */
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    read_inlined_calls(&reader, type == DW_UT_skeleton && split.addr ? &split : unit);
    address_map_finish(places->inlined);
    return places;
}

void unit_places_destroy(UnitPlaces *places)
{
    if (!places)
        return;
    address_map_destroy(places->inlined);
    g_ptr_array_unref(places->calls);
    g_free(places->paths);
    g_free(places->rows);
    g_free(places);
}

/* Addresses mostly come in order, so the rows just after the latest are tried first. */
static const LineRow *find_row(UnitPlaces *places, uint64_t address)
{
    enum { ROWS_TRIED = 8 };
    const LineRow *first = places->rows;
    size_t count = places->row_count;
    const size_t latest = places->latest_row;
    if (latest + ROWS_TRIED < count && first[latest].address <= address &&
        address < first[latest + ROWS_TRIED].address) {
        first += latest;
        count = ROWS_TRIED;
    }
    const LineRow *row = last_starting_by(address, first, count, sizeof *row);
    if (row)
        places->latest_row = (size_t)(row - places->rows);
    return row;
}

DebugPlace unit_places_find(UnitPlaces *places, uint64_t address)
{
    DebugPlace place = {.inlined = address_map_find(places->inlined, address)};
    const LineRow *row = find_row(places, address);
    if (row && row->line != 0) {
        place.file = places->paths[row->file];
        place.line = row->line;
        place.line_start = row->address;
    }
    return place;
}

static void map_line_sequences(Dwarf_Die *unit, AddressMap *map, void *value)
{
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return;
    bool in_sequence = false;
    Dwarf_Addr start = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = 0;
        bool ends_sequence = false;
        dwarf_lineaddr(line, &address);
        dwarf_lineendsequence(line, &ends_sequence);
        if (!in_sequence) {
            start = address;
        } else if (ends_sequence) {
            address_map_add(map, start, address, value);
        }
        in_sequence = !ends_sequence;
    }
}

/* Not by .debug_aranges, which clang leaves out. */
void map_unit_code(Dwarf_Die *unit, const ObjectFile *file, AddressMap *map, void *value)
{
    if (dwarf_hasattr(unit, DW_AT_high_pc) || dwarf_hasattr(unit, DW_AT_ranges)) {
        map_code(unit, file, map, value);
    } else {
        map_line_sequences(unit, map, value);
    }
}
