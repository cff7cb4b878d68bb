/* Instructions as text, through libopcodes. */
#include "lib/binary/binary_private.h"
#include "lib/binary/names.h"
#include "lib/model/kind.h"

#include <dis-asm.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

typedef struct {
    const Binary *binary;
    GString *text; /* NULL while instructions are only being stepped over */
} Disassembly;

G_GNUC_PRINTF(2, 0) static void append(Disassembly *listing, const char *format, va_list arguments)
{
    if (listing->text)
        g_string_append_vprintf(listing->text, format, arguments);
}

G_GNUC_PRINTF(2, 3) static int print_plain(void *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(listing, format, arguments);
    va_end(arguments);
    return 0;
}

#ifndef UNSTYLED_DISASSEMBLER
G_GNUC_PRINTF(3, 4)
static int print_styled(void *listing, enum disassembler_style style G_GNUC_UNUSED, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(listing, format, arguments);
    va_end(arguments);
    return 0;
}
#endif

static void print_address(bfd_vma address, struct disassemble_info *info)
{
    Disassembly *listing = info->stream;
    if (!listing->text)
        return;
    const Symbol *symbol = binary_symbol_at(listing->binary, address);
    g_autofree char *name = symbol && symbol->address == address ? symbol_demangle(symbol->name) : NULL;
    if (symbol && symbol->address == address) {
        g_string_append(listing->text, name ? name : symbol->name);
    } else {
        g_string_append_printf(listing->text, "0x%" PRIx64, (uint64_t)address);
    }
}

static void start_disassembler(struct disassemble_info *info, const Binary *binary,
                               const CodeSection *section, Disassembly *listing)
{
#ifndef UNSTYLED_DISASSEMBLER
    init_disassemble_info(info, listing, print_plain, print_styled);
#else
    init_disassemble_info(info, listing, print_plain);
#endif
    info->arch = bfd_get_arch(binary->file);
    info->mach = bfd_get_mach(binary->file);
    info->flavour = bfd_get_flavour(binary->file);
    info->endian = info->endian_code = binary->info.big_endian ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
    info->buffer = (bfd_byte *)section->bytes;
    info->buffer_vma = section->address;
    info->buffer_length = section->end - section->address;
    info->print_address_func = print_address;
    disassemble_init_for_target(info);
}

/* With one blank between words, and without the comment that repeats an x86 address. */
static void append_tidily(GString *text, char *instruction)
{
    char *comment = strstr(instruction, "  # ");
    if (comment)
        *comment = '\0';
    g_strdelimit(instruction, "\t;", ' ');
    for (const char *at = g_strstrip(instruction); *at; at++) {
        if (*at != ' ' || at[1] != ' ')
            g_string_append_c(text, *at);
    }
}

/* Where instructions differ in length, only stepping from the routine's start shows where they begin. */
static uint64_t first_instruction(const Binary *binary, const Symbol *symbol, uint64_t start, uint64_t end)
{
    const Machine machine = binary->info.machine;
    if (end == start + 1)
        return start;
    if (machine == MACHINE_AARCH64 || machine == MACHINE_POWERPC)
        return start - start % 4;
    return symbol->address;
}

char *binary_disassemble(Binary *binary, uint64_t start, uint64_t end)
{
    const CodeSection *section = code_section_at(binary, start);
    const Symbol *symbol = binary_symbol_at(binary, start);
    const disassembler_ftype decode = disassembler(bfd_get_arch(binary->file), binary->info.big_endian,
                                                   bfd_get_mach(binary->file), binary->file);
    if (!decode || !section || !section->bytes || (!symbol && end != start + 1) || end <= start)
        return NULL;
    uint64_t at = first_instruction(binary, symbol, start, end);
    if (binary->last_decoded > at && binary->last_decoded <= start)
        at = binary->last_decoded;
    g_autoptr(GString) instruction = g_string_new(NULL);
    GString *text = g_string_new(NULL);
    Disassembly listing = {binary, NULL};
    struct disassemble_info info;
    start_disassembler(&info, binary, section, &listing);
    for (int length = 1; at < MIN(end, symbol ? symbol->end : end) && length > 0; at += (uint64_t)length) {
        listing.text = at >= start ? g_string_truncate(instruction, 0) : NULL;
        binary->last_decoded = at;
        length = decode(at, &info);
        if (listing.text && length > 0)
            append_tidily(g_string_append(text, text->len ? INSTRUCTION_SEPARATOR : ""), instruction->str);
    }
    disassemble_free_target(&info);
    return g_string_free(text, FALSE);
}

bool binary_starts_instruction(Binary *binary, uint64_t address)
{
    g_autofree char *text = binary_disassemble(binary, address, address + 2);
    return text && binary->last_decoded == address;
}
