/* Debug sections, rewritten where libbfd misreads them.
 *
 * Each sequence of a DWARF line program starts in file 1. For version 5, libbfd 2.40 starts in file 0, and so
 * puts lines of headers, and nearly all lines after link-time optimisation, in the wrong file. The repair
 * makes the file explicit without moving a byte: a sequence's opening "set address A" becomes "set file 1;
 * advance by A". */
#include "lib/binary/binary_private.h"
#include "lib/util/bytes.h"

#include <string.h>

enum { EXTENDED = 0, ADVANCE_PC = 2, SET_FILE = 4, FIXED_ADVANCE_PC = 9, END_SEQUENCE = 1, SET_ADDRESS = 2 };
enum { FAR_ABOVE = 0xf0 };
enum { COMPILE_UNIT = 1, SKELETON_UNIT = 4, UNIT_ID_BYTES = 8, END_OF_RANGES = 0, LAST_INDEXED_RANGE = 3 };

typedef struct {
    uint8_t *at;
    uint8_t *end;
    bool big_endian;
    uint64_t version;
    unsigned step; /* the unit of an advance */
    unsigned first_special;
    const uint8_t *operand_counts; /* from opcode 1 */
} Program;

static uint64_t take_integer(Program *program, unsigned width)
{
    const size_t available = (size_t)(program->end - program->at);
    const uint64_t value = width <= available ? bytes_to_integer(program->at, width, program->big_endian) : 0;
    program->at += MIN(width, available);
    return value;
}

static uint64_t take_varying(Program *program)
{
    uint64_t value = 0;
    for (unsigned shift = 0; program->at < program->end; shift += 7) {
        const uint8_t byte = *program->at++;
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (!(byte & 0x80))
            break;
    }
    return value;
}

/* The linker leaves the debug information of discarded code at address 0, from where it covers the first
 * routines of a position-independent program. Takes an address, and moves such a one far above any code. */
static bool banish_if_discarded(Program *program, unsigned width)
{
    uint8_t *address = program->at;
    if (take_integer(program, width) != 0 || program->at != address + width)
        return false;
    address[program->big_endian ? 0 : width - 1] = FAR_ABOVE;
    return true;
}

/* `code` is 0, the length, SET_ADDRESS and `width` bytes of address. */
static void name_first_file(const Program *program, uint8_t *code, unsigned width)
{
    const uint64_t address = bytes_to_integer(code + 3, width, program->big_endian),
                   advance = address / program->step;
    if (address % program->step != 0 || advance >> 7 * width != 0)
        return;
    code[0] = SET_FILE;
    code[1] = 1;
    code[2] = ADVANCE_PC;
    for (unsigned i = 0; i < width; i++)
        code[3 + i] = (uint8_t)((advance >> 7 * i & 0x7f) | (i + 1 < width ? 0x80 : 0));
}

static void repair_sequences(Program *program)
{
    bool opening = true;
    while (program->at < program->end) {
        uint8_t *code = program->at++;
        if (*code >= program->first_special) {
            opening = false;
        } else if (*code == FIXED_ADVANCE_PC) {
            take_integer(program, 2);
        } else if (*code != EXTENDED) {
            opening = opening && *code != SET_FILE && *code != ADVANCE_PC;
            for (unsigned i = 0; i < program->operand_counts[*code - 1]; i++)
                take_varying(program);
        } else {
            const uint64_t length = take_varying(program);
            if (length == 0 || length > (uint64_t)(program->end - program->at))
                return;
            const uint8_t operation = *program->at;
            if (operation == SET_ADDRESS && (length == 5 || length == 9)) {
                Program operand = {program->at + 1, program->end, program->big_endian};
                if (!banish_if_discarded(&operand, (unsigned)length - 1) && opening &&
                    program->version == 5 && program->at == code + 2)
                    name_first_file(program, code, (unsigned)length - 1);
            }
            opening = operation == END_SEQUENCE || (opening && operation != SET_ADDRESS);
            program->at += length;
        }
    }
}

static bool repair_line_unit(Program unit, unsigned offset_bytes)
{
    unit.version = take_integer(&unit, 2);
    if (unit.version < 2 || unit.version > 5)
        return false;
    if (unit.version == 5)
        take_integer(&unit, 2); /* sizes of an address and a segment */
    const uint64_t header_bytes = take_integer(&unit, offset_bytes);
    const uint8_t *header = unit.at;
    const bool counts_operations = unit.version >= 4;
    const unsigned fixed_bytes = 5U + counts_operations;
    if (header_bytes < fixed_bytes || header_bytes > (uint64_t)(unit.end - unit.at))
        return false;
    unit.step = header[0];
    unit.first_special = header[fixed_bytes - 1];
    unit.operand_counts = header + fixed_bytes;
    unit.at += header_bytes;
    if (unit.step > 0 && (!counts_operations || header[1] == 1) && unit.first_special > FIXED_ADVANCE_PC &&
        fixed_bytes - 1 + unit.first_special <= header_bytes)
        repair_sequences(&unit);
    return true;
}

/* A skeleton, all that -gsplit-dwarf leaves of a unit, still leads to the unit's lines. libbfd 2.40 stumbles
 * over the id in its header, so the id is taken out and padding added at the end. */
static bool repair_skeleton(Program unit, unsigned offset_bytes)
{
    const size_t before_id = 2 + offset_bytes; /* the type, the size of an address, the abbreviations */
    if (take_integer(&unit, 2) != 5 || (size_t)(unit.end - unit.at) < before_id + UNIT_ID_BYTES ||
        *unit.at != SKELETON_UNIT)
        return false;
    *unit.at = COMPILE_UNIT;
    uint8_t *id = unit.at + before_id;
    memmove(id, id + UNIT_ID_BYTES, (size_t)(unit.end - id) - UNIT_ID_BYTES);
    memset(unit.end - UNIT_ID_BYTES, 0, UNIT_ID_BYTES);
    return true;
}

/* The size of an address in a table of version 5, else 0. */
static unsigned take_table_header(Program *table)
{
    const uint64_t version = take_integer(table, 2), width = take_integer(table, 1);
    take_integer(table, 1); /* the size of a segment */
    return version == 5 && (width == 4 || width == 8) ? (unsigned)width : 0;
}

static bool repair_range_table(Program table, unsigned offset_bytes)
{
    /* The operands of each kind of entry: an address, or a number of varying length. */
    static const char *const operands[] = {"", "n", "nn", "nn", "nn", "a", "aa", "an"};
    const unsigned width = take_table_header(&table);
    const uint64_t offsets = take_integer(&table, 4);
    if (width == 0 || offsets * offset_bytes >= (uint64_t)(table.end - table.at))
        return false;
    /* gcc gives a skeleton's ranges by index, and libbfd drops such a unit. With none it goes by the lines.
     */
    if (offsets == 0 && *table.at != END_OF_RANGES && *table.at <= LAST_INDEXED_RANGE) {
        *table.at = END_OF_RANGES;
        return true;
    }
    bool repaired = false;
    for (table.at += offsets * offset_bytes; table.at < table.end && *table.at < G_N_ELEMENTS(operands);) {
        for (const char *operand = operands[*table.at++]; *operand; operand++) {
            if (*operand == 'a') {
                repaired |= banish_if_discarded(&table, width);
            } else {
                take_varying(&table);
            }
        }
    }
    return repaired;
}

static bool repair_address_table(Program table, unsigned offset_bytes G_GNUC_UNUSED)
{
    const unsigned width = take_table_header(&table);
    bool repaired = false;
    while (width > 0 && table.at < table.end)
        repaired |= banish_if_discarded(&table, width);
    return repaired;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the Program
bool repair_debug_section(DebugSection kind, uint8_t *section, size_t size, bool big_endian)
{
    static bool (*const repairs[DEBUG_SECTION_COUNT])(Program unit, unsigned offset_bytes) = {
        [DEBUG_LINES] = repair_line_unit,
        [DEBUG_RANGES] = repair_range_table,
        [DEBUG_ADDRESSES] = repair_address_table,
        [DEBUG_UNITS] = repair_skeleton};
    Program rest = {section, section + size, big_endian};
    bool repaired = false;
    while (rest.at < rest.end) {
        uint64_t length = take_integer(&rest, 4);
        const bool wide = length == UINT32_MAX;
        if (wide)
            length = take_integer(&rest, 8);
        if (length > (uint64_t)(rest.end - rest.at))
            break;
        repaired |= repairs[kind]((Program){rest.at, rest.at + length, big_endian}, wide ? 8 : 4);
        rest.at += length;
    }
    return repaired;
}
