#include "lib/binary/disassembler.h"

#include "lib/binary/names.h"
#include "lib/binary/object_file.h"
#include "lib/model/kind.h"

#include <dis-asm.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { RISC_INSTRUCTION_BYTES = 4 };

struct Disassembler {
    const Binary *binary;
    disassembler_ftype decode; /* NULL if libopcodes does not know the machine */
    struct disassemble_info settings;
    GString *instruction; /* where libopcodes prints; NULL while instructions are only stepped over */
    uint64_t known_start; /* of some instruction, from which stepping can go on */
};

G_GNUC_PRINTF(2, 0) static void append(Disassembler *self, const char *format, va_list arguments)
{
    if (self->instruction)
        g_string_append_vprintf(self->instruction, format, arguments);
}

G_GNUC_PRINTF(2, 3) static int print_plain(void *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(self, format, arguments);
    va_end(arguments);
    return 0;
}

#ifndef UNSTYLED_DISASSEMBLER
G_GNUC_PRINTF(3, 4)
static int print_styled(void *self, enum disassembler_style style G_GNUC_UNUSED, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(self, format, arguments);
    va_end(arguments);
    return 0;
}
#endif

static void print_address(bfd_vma address, struct disassemble_info *settings)
{
    Disassembler *self = settings->stream;
    if (!self->instruction)
        return;
    const Symbol *symbol = symbol_table_at(self->binary->symbols, address);
    if (symbol && symbol->address == address) {
        g_autofree char *name = symbol_demangle(symbol->name);
        g_string_append(self->instruction, name ? name : symbol->name);
    } else {
        g_string_append_printf(self->instruction, "0x%" PRIx64, (uint64_t)address);
    }
}

Disassembler *disassembler_create(Binary *binary)
{
    bfd *handle = binary->file->handle;
    Disassembler *self = g_new0(Disassembler, 1);
    self->binary = binary;
    self->decode = disassembler(bfd_get_arch(handle), binary->big_endian, bfd_get_mach(handle), handle);

    struct disassemble_info *settings = &self->settings;
#ifndef UNSTYLED_DISASSEMBLER
    init_disassemble_info(settings, self, print_plain, print_styled);
#else
    init_disassemble_info(settings, self, print_plain);
#endif
    settings->arch = bfd_get_arch(handle);
    settings->mach = bfd_get_mach(handle);
    settings->flavour = bfd_get_flavour(handle);
    settings->endian = binary->big_endian ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
    settings->endian_code = settings->endian;
    settings->print_address_func = print_address;
    disassemble_init_for_target(settings);
    return self;
}

void disassembler_destroy(Disassembler *self)
{
    if (!self)
        return;
    disassemble_free_target(&self->settings);
    g_free(self);
}

/* False if the code at the address cannot be decoded. */
static bool select_section(Disassembler *self, uint64_t address)
{
    const CodeSection *section = object_file_code_at(self->binary->file, address);
    if (!self->decode || !section || !section->bytes)
        return false;
    self->settings.buffer = (bfd_byte *)section->bytes;
    self->settings.buffer_vma = section->address;
    self->settings.buffer_length = section->end - section->address;
    return true;
}

/* Gives where the next instruction starts, or `limit` if this one cannot be read. `text` may be NULL. */
static uint64_t decode_one(Disassembler *self, uint64_t address, uint64_t limit, GString *text)
{
    self->instruction = text;
    self->known_start = address;
    const int length = self->decode(address, &self->settings);
    self->instruction = NULL;
    if (length > 0)
        return address + (uint64_t)length;
    if (text)
        g_string_truncate(text, 0);
    return limit;
}

/* The start of the symbol's first instruction at or after the address. Where instructions differ in length,
 * only stepping through the routine shows where they begin. */
static uint64_t first_instruction_from(Disassembler *self, const Symbol *symbol, uint64_t address)
{
    const Machine machine = self->binary->machine;
    uint64_t start = symbol->address;
    if (machine == MACHINE_AARCH64 || machine == MACHINE_POWERPC)
        start = address - address % RISC_INSTRUCTION_BYTES;
    if (self->known_start > start && self->known_start <= address)
        start = self->known_start;
    while (start < address)
        start = decode_one(self, start, symbol->end, NULL);
    return start;
}

/* With one blank between words, and without the comment that repeats an x86 address. */
static void append_instruction(GString *text, char *instruction)
{
    char *comment = strstr(instruction, "  # ");
    if (comment)
        *comment = '\0';
    g_strdelimit(instruction, "\t;", ' ');
    if (text->len > 0)
        g_string_append(text, INSTRUCTION_SEPARATOR);
    for (const char *at = g_strstrip(instruction); *at; at++) {
        if (at[0] != ' ' || at[1] != ' ')
            g_string_append_c(text, *at);
    }
}

char *disassembler_text(Disassembler *self, uint64_t start, uint64_t end)
{
    const Symbol *symbol = symbol_table_at(self->binary->symbols, start);
    const bool exact = end == start + 1;
    if (end <= start || !select_section(self, start) || (!symbol && !exact))
        return NULL;
    const uint64_t limit = symbol ? MIN(end, symbol->end) : end;
    GString *text = g_string_new(NULL);
    uint64_t address = exact ? start : first_instruction_from(self, symbol, start);
    while (address < limit) {
        g_autoptr(GString) instruction = g_string_new(NULL);
        address = decode_one(self, address, limit, instruction);
        if (instruction->len > 0)
            append_instruction(text, instruction->str);
    }
    return g_string_free(text, FALSE);
}

bool disassembler_starts_instruction(Disassembler *self, uint64_t address, uint64_t earlier_start)
{
    if (self->known_start < earlier_start || self->known_start > address)
        self->known_start = earlier_start;
    const Symbol *symbol = symbol_table_at(self->binary->symbols, address);
    return symbol && select_section(self, address) &&
           first_instruction_from(self, symbol, address) == address;
}
