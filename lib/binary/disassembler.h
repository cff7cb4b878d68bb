/* Instructions as text, through libopcodes. Rising addresses are fastest. */
#pragma once

#include "lib/binary/binary.h"

typedef struct Disassembler Disassembler;

Disassembler *disassembler_create(Binary *binary); /* borrows it; its symbols are loaded */
void disassembler_destroy(Disassembler *disassembler);

/* The instructions that start in [start, end), separated by INSTRUCTION_SEPARATOR. NULL if libopcodes does
 * not know the machine. A range of one byte must be an instruction's start. The caller frees the text. */
char *disassembler_text(Disassembler *disassembler, uint64_t start, uint64_t end);

/* False if unknown. It steps there from `earlier_start`, where an instruction starts; for 0, from the start
 * of the routine. */
bool disassembler_starts_instruction(Disassembler *disassembler, uint64_t address, uint64_t earlier_start);
