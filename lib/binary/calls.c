#include "lib/binary/calls.h"

#include "lib/util/bytes.h"

enum { X86_CALL = 0xe8, X86_JUMP = 0xe9, X86_SHORT_BRANCH = 0x70, X86_INDIRECT = 0xff, X86_LONGEST_CALL = 7 };
enum { POWERPC_LOCAL_ENTRY = 16 };

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    const uint64_t sign = (uint64_t)1 << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* A target that is not the start of a routine shows that the bytes were no call. */
static Call direct_call(const Binary *binary, uint64_t target)
{
    const BinaryInfo *info = binary_info(binary);
    if (info->word_bytes == 4)
        target &= UINT32_MAX;
    const Symbol *symbol = binary_symbol_at(binary, target);
    const uint64_t slack = info->machine == MACHINE_POWERPC ? POWERPC_LOCAL_ENTRY : 0;
    if (symbol && (symbol->stub || target - symbol->address <= slack))
        return (Call){true, symbol};
    /* With instructions of one length there is no such doubt: it is a stub without a name. */
    return (Call){info->machine != MACHINE_X86, NULL};
}

static Call x86_relative(const Binary *binary, uint64_t address, uint8_t opcode)
{
    const uint8_t *code = binary_code(binary, address - 5, 5);
    if (!code || code[0] != opcode)
        return (Call){0};
    return direct_call(binary, address + sign_extend(bytes_to_integer(code + 1, 4, false), 32));
}

/* Of opcode FF /2, given the bytes from its ModRM on. */
static unsigned x86_indirect_length(const uint8_t *operand, unsigned available)
{
    const unsigned mode = operand[0] >> 6, base = operand[0] & 7;
    const bool indexed = mode != 3 && base == 4;
    if ((operand[0] >> 3 & 7) != 2 || (indexed && available < 2))
        return 0;
    const bool absolute = mode == 0 && (indexed ? (operand[1] & 7) == 5 : base == 5);
    return 2U + indexed + (mode == 2 || absolute ? 4U : mode == 1);
}

static Call x86_call(const Binary *binary, uint64_t address)
{
    unsigned available = X86_LONGEST_CALL;
    const uint8_t *code = NULL;
    while (available > 0 && !(code = binary_code(binary, address - available, available)))
        available--;
    if (!code)
        return (Call){0};
    const uint8_t *end = code + available;
    const Call call =
        available >= 5 && end[-5] == X86_CALL ? x86_relative(binary, address, X86_CALL) : (Call){0};
    for (unsigned length = 2; !call.found && length <= available; length++) {
        if (*(end - length) == X86_INDIRECT && x86_indirect_length(end - length + 1, length - 1) == length)
            return (Call){true, NULL};
    }
    return call;
}

static uint64_t instruction_before(const Binary *binary, uint64_t address, unsigned length, bool big_endian)
{
    const uint8_t *code = binary_code(binary, address - length, length);
    return code ? bytes_to_integer(code, length, big_endian) : 0;
}

static Call aarch64_call(const Binary *binary, uint64_t address)
{
    const uint64_t word = address % 4 ? 0 : instruction_before(binary, address, 4, false);
    if ((word & 0xfc000000) == 0x94000000) /* bl */
        return direct_call(binary, address - 4 + sign_extend(word << 2, 28));
    return (Call){(word & 0xfefff000) == 0xd63f0000, NULL}; /* blr, with or without authentication */
}

static Call powerpc_call(const Binary *binary, uint64_t address)
{
    const uint64_t word =
        address % 4 ? 0 : instruction_before(binary, address, 4, binary_info(binary)->big_endian);
    if ((word & 0xfc000003) == 0x48000001) /* bl */
        return direct_call(binary, address - 4 + sign_extend(word & ~(uint64_t)3, 26));
    return (Call){(word & 0xfc0003ff) == 0x4c000021, NULL}; /* bctrl, blrl */
}

static Call s390_call(const Binary *binary, uint64_t address)
{
    if (address % 2)
        return (Call){0};
    const uint64_t bits = instruction_before(binary, address, 6, true);
    if ((bits >> 32 & 0xff0f) == 0xc005) /* brasl */
        return direct_call(binary, address - 6 + 2 * sign_extend(bits, 32));
    return (Call){(bits & 0xff00) == 0x0d00, NULL}; /* basr */
}

bool binary_knows_calls(const Binary *binary)
{
    return binary_info(binary)->machine != MACHINE_OTHER && binary_info(binary)->has_code;
}

Call binary_call_before(const Binary *binary, uint64_t address)
{
    switch (binary_info(binary)->machine) {
    case MACHINE_X86:
        return x86_call(binary, address);
    case MACHINE_AARCH64:
        return aarch64_call(binary, address);
    case MACHINE_POWERPC:
        return powerpc_call(binary, address);
    case MACHINE_S390:
        return s390_call(binary, address);
    default:
        return (Call){0};
    }
}

bool binary_calls_within(const Binary *binary, uint64_t start, uint64_t end, const Symbol *callee)
{
    const uint8_t *code =
        binary_info(binary)->machine == MACHINE_X86 ? binary_code(binary, start - 5, end - start) : NULL;
    for (uint64_t address = start; address != end; address++) {
        if ((!code || code[address - start] == X86_CALL) &&
            binary_call_before(binary, address).target == callee)
            return true;
    }
    return false;
}

uint64_t binary_loop_branch(const Binary *binary, const Symbol *symbol, uint64_t start, uint64_t end)
{
    const uint8_t *code =
        binary_info(binary)->machine == MACHINE_X86 ? binary_code(binary, start, end - start) : NULL;
    for (uint64_t at = start; code && at + 2 < end; at++, code++) {
        if ((code[0] & 0xf0) == X86_SHORT_BRANCH && code[1] >= 0x80 &&
            0x100U - code[1] <= at + 2 - symbol->address)
            return at;
    }
    return end;
}

void binary_stubs_called(const Binary *binary, const Symbol *symbol, GPtrArray *stubs)
{
    const bool x86 = binary_info(binary)->machine == MACHINE_X86;
    const uint8_t *code = binary_code(binary, symbol->address, symbol->end - symbol->address);
    for (uint64_t at = symbol->address; code && at < symbol->end; at++, code++) {
        if (x86 && *code != X86_CALL && *code != X86_JUMP)
            continue;
        const Call call = x86 ? x86_relative(binary, at + 5, *code) : binary_call_before(binary, at + 1);
        if (call.target && call.target->stub && !g_ptr_array_find(stubs, call.target, NULL))
            g_ptr_array_add(stubs, (void *)call.target);
    }
}
