#include "lib/binary/calls.h"

#include "lib/util/bytes.h"

#include <string.h>

enum {
    X86_CALL = 0xe8, /* this and the jump are followed by a 32-bit distance */
    X86_JUMP = 0xe9,
    X86_DIRECT_BYTES = 5,
    X86_INDIRECT = 0xff,
    X86_LONGEST_CALL = 7,
    X86_FIRST_SHORT_BRANCH = 0x70, /* conditional, and followed by an 8-bit distance */
    X86_LAST_SHORT_BRANCH = 0x7f,
    X86_SHORT_BRANCH_BYTES = 2,
    RISC_INSTRUCTION_BYTES = 4,
    POWERPC_LOCAL_ENTRY = 16, /* how far into a routine a call from the same module may enter */
};

/* An instruction is of this form if its bits under the mask are these. */
typedef struct {
    uint64_t mask;
    uint64_t bits;
} Encoding;

static const Encoding aarch64_bl = {.mask = 0xfc000000, .bits = 0x94000000};
static const Encoding aarch64_blr = {.mask = 0xfefff000, .bits = 0xd63f0000}; /* with authentication too */
static const Encoding powerpc_bl = {.mask = 0xfc000003, .bits = 0x48000001};
static const Encoding powerpc_bctrl_or_blrl = {.mask = 0xfc0003ff, .bits = 0x4c000021};
static const Encoding s390_brasl = {.mask = 0xff0f00000000, .bits = 0xc00500000000};
static const Encoding s390_basr = {.mask = 0xff00, .bits = 0x0d00};

static const Call no_call = {.found = false};
static const Call call_to_unknown = {.found = true};

enum { X86_LOAD_BYTES = 6 }; /* a lea, without its prefix */

static bool is_encoded(uint64_t instruction, Encoding encoding)
{
    return (instruction & encoding.mask) == encoding.bits;
}

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
    const uint64_t sign = (uint64_t)1 << (bits - 1);
    const uint64_t field = value & (2 * sign - 1);
    return (field ^ sign) - sign;
}

static Call direct_call(const Binary *binary, uint64_t target)
{
    if (binary->word_bytes == 4)
        target &= UINT32_MAX;
    const Symbol *symbol = symbol_table_at(binary->symbols, target);
    const uint64_t latest_entry = binary->machine == MACHINE_POWERPC ? POWERPC_LOCAL_ENTRY : 0;
    if (symbol && (symbol->stub || target - symbol->address <= latest_entry))
        return (Call){.found = true, .target = symbol};
    /* On x86, a target that is not the start of a routine shows that the bytes were no call. With
     * instructions of one length there is no such doubt: it is a stub without a name. */
    return binary->machine == MACHINE_X86 ? no_call : call_to_unknown;
}

/* Of the call or jump that ends at `address`, and whose bytes are `code`. */
static Call x86_direct_call(const Binary *binary, uint64_t address, const uint8_t *code)
{
    const uint64_t distance = sign_extend(bytes_to_integer(code + 1, sizeof(uint32_t), false), 32);
    return direct_call(binary, address + distance);
}

/* True if exactly these bytes are a call through a register or memory: the opcode, a ModRM byte, perhaps a
 * SIB byte, and perhaps a displacement. */
static bool x86_is_indirect_call(const uint8_t *code, unsigned length)
{
    enum { OPERATION_CALL = 2, BASE_IN_SIB = 4, NO_BASE = 5 };
    enum { MODE_MEMORY, MODE_DISPLACEMENT_8, MODE_DISPLACEMENT_32, MODE_REGISTER };
    if (code[0] != X86_INDIRECT)
        return false;
    const unsigned mode = code[1] >> 6;
    const unsigned operation = (code[1] >> 3) & 7;
    if (operation != OPERATION_CALL)
        return false;
    unsigned base = code[1] & 7;
    unsigned needed = 2;
    if (mode != MODE_REGISTER && base == BASE_IN_SIB) {
        needed++;
        if (length < needed)
            return false;
        base = code[2] & 7;
    }
    if (mode == MODE_DISPLACEMENT_8)
        needed += 1;
    if (mode == MODE_DISPLACEMENT_32 || (mode == MODE_MEMORY && base == NO_BASE))
        needed += 4;
    return length == needed;
}

static Call x86_call(const Binary *binary, uint64_t address)
{
    unsigned available = X86_LONGEST_CALL;
    const uint8_t *code = binary_code(binary, address - available, available);
    while (!code && available > 1) {
        available--;
        code = binary_code(binary, address - available, available);
    }
    if (!code)
        return no_call;
    const uint8_t *end = code + available;
    if (available >= X86_DIRECT_BYTES && *(end - X86_DIRECT_BYTES) == X86_CALL) {
        const Call call = x86_direct_call(binary, address, end - X86_DIRECT_BYTES);
        if (call.found)
            return call;
    }
    for (unsigned length = 2; length <= available; length++) {
        if (x86_is_indirect_call(end - length, length))
            return call_to_unknown;
    }
    return no_call;
}

/* 0, which is no call on any machine, if there is no code there. */
static uint64_t bytes_before(const Binary *binary, uint64_t address, unsigned length, bool big_endian)
{
    const uint8_t *code = binary_code(binary, address - length, length);
    return code ? bytes_to_integer(code, length, big_endian) : 0;
}

static Call aarch64_call(const Binary *binary, uint64_t address)
{
    enum { DISTANCE_BITS = 26 }; /* in instructions */
    if (address % RISC_INSTRUCTION_BYTES != 0)
        return no_call;
    const uint64_t instruction = bytes_before(binary, address, RISC_INSTRUCTION_BYTES, false);
    if (is_encoded(instruction, aarch64_bl)) {
        const uint64_t distance = RISC_INSTRUCTION_BYTES * sign_extend(instruction, DISTANCE_BITS);
        return direct_call(binary, address - RISC_INSTRUCTION_BYTES + distance);
    }
    return is_encoded(instruction, aarch64_blr) ? call_to_unknown : no_call;
}

static Call powerpc_call(const Binary *binary, uint64_t address)
{
    enum { DISTANCE_BITS = 26 }; /* in bytes */
    if (address % RISC_INSTRUCTION_BYTES != 0)
        return no_call;
    const uint64_t instruction = bytes_before(binary, address, RISC_INSTRUCTION_BYTES, binary->big_endian);
    if (is_encoded(instruction, powerpc_bl)) {
        const uint64_t distance = sign_extend(instruction & ~powerpc_bl.mask, DISTANCE_BITS);
        return direct_call(binary, address - RISC_INSTRUCTION_BYTES + distance);
    }
    return is_encoded(instruction, powerpc_bctrl_or_blrl) ? call_to_unknown : no_call;
}

static Call s390_call(const Binary *binary, uint64_t address)
{
    enum { HALFWORD_BYTES = 2, BRASL_BYTES = 6, DISTANCE_BITS = 32 }; /* in halfwords */
    if (address % HALFWORD_BYTES != 0)
        return no_call;
    const uint64_t bytes = bytes_before(binary, address, BRASL_BYTES, true);
    if (is_encoded(bytes, s390_brasl)) {
        const uint64_t distance = HALFWORD_BYTES * sign_extend(bytes, DISTANCE_BITS);
        return direct_call(binary, address - BRASL_BYTES + distance);
    }
    return is_encoded(bytes, s390_basr) ? call_to_unknown : no_call;
}

bool binary_knows_calls(const Binary *binary)
{
    return binary->machine != MACHINE_OTHER && binary->has_code;
}

Call binary_call_before(const Binary *binary, uint64_t address)
{
    switch (binary->machine) {
    case MACHINE_X86:
        return x86_call(binary, address);
    case MACHINE_AARCH64:
        return aarch64_call(binary, address);
    case MACHINE_POWERPC:
        return powerpc_call(binary, address);
    case MACHINE_S390:
        return s390_call(binary, address);
    default:
        return no_call;
    }
}

bool binary_calls_within(const Binary *binary, uint64_t start, uint64_t end, const Symbol *callee)
{
    /* On x86, one look at the opcode rules out most addresses. */
    const uint8_t *opcodes =
        binary->machine == MACHINE_X86 ? binary_code(binary, start - X86_DIRECT_BYTES, end - start) : NULL;
    for (uint64_t address = start; address != end; address++) {
        if (opcodes && opcodes[address - start] != X86_CALL)
            continue;
        if (binary_call_before(binary, address).target == callee)
            return true;
    }
    return false;
}

bool binary_find_loop_branch(const Binary *binary, const Symbol *symbol, uint64_t start, uint64_t end,
                             uint64_t *branch)
{
    const uint8_t *code = binary->machine == MACHINE_X86 ? binary_code(binary, start, end - start) : NULL;
    if (!code)
        return false;
    for (uint64_t address = start; address + X86_SHORT_BRANCH_BYTES < end; address++) {
        const uint8_t *instruction = &code[address - start];
        if (instruction[0] < X86_FIRST_SHORT_BRANCH || instruction[0] > X86_LAST_SHORT_BRANCH)
            continue;
        const uint64_t next = address + X86_SHORT_BRANCH_BYTES;
        const uint64_t target = next + sign_extend(instruction[1], 8);
        if (target < next && target >= symbol->address) {
            *branch = address;
            return true;
        }
    }
    return false;
}

static void add_if_stub(GPtrArray *stubs, Call call)
{
    if (call.target && call.target->stub && !g_ptr_array_find(stubs, call.target, NULL))
        g_ptr_array_add(stubs, (void *)call.target);
}

void binary_stubs_called(const Binary *binary, const Symbol *symbol, GPtrArray *stubs)
{
    const uint64_t size = symbol->end - symbol->address;
    const uint8_t *code = binary_code(binary, symbol->address, size);
    if (!code)
        return;
    if (binary->machine != MACHINE_X86) {
        for (uint64_t offset = 1; offset <= size; offset++)
            add_if_stub(stubs, binary_call_before(binary, symbol->address + offset));
        return;
    }
    static const uint8_t opcodes[] = {X86_CALL, X86_JUMP};
    const uint8_t *end = code + (size >= X86_DIRECT_BYTES ? size - X86_DIRECT_BYTES + 1 : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(opcodes); i++) {
        for (const uint8_t *at = code; (at = memchr(at, opcodes[i], (size_t)(end - at))); at++) {
            const uint64_t next = symbol->address + (uint64_t)(at - code) + X86_DIRECT_BYTES;
            add_if_stub(stubs, x86_direct_call(binary, next, at));
        }
    }
}

/* The address that the code at `at` loads, or 0. A compiler may move it to the argument's register later. */
static uint64_t x86_address_loaded(const uint8_t *code, uint64_t at)
{
    enum { LOAD_ADDRESS = 0x8d, OPERAND_MASK = 0xc7, RELATIVE_TO_NEXT = 0x05, MOVE_TO_EDI = 0xbf };
    if (code[0] == LOAD_ADDRESS && (code[1] & OPERAND_MASK) == RELATIVE_TO_NEXT)
        return at + X86_LOAD_BYTES + sign_extend(bytes_to_integer(code + 2, sizeof(uint32_t), false), 32);
    return code[0] == MOVE_TO_EDI ? bytes_to_integer(code + 1, sizeof(uint32_t), false) : 0;
}

void binary_routines_passed(const Binary *binary, const Symbol *symbol, GPtrArray *targets)
{
    const uint64_t size = symbol->end - symbol->address;
    const uint8_t *code = binary->machine == MACHINE_X86 ? binary_code(binary, symbol->address, size) : NULL;
    for (uint64_t offset = 0; code && offset + X86_LOAD_BYTES <= size; offset++) {
        const uint64_t address = x86_address_loaded(&code[offset], symbol->address + offset);
        const Symbol *target = address ? symbol_table_at(binary->symbols, address) : NULL;
        if (target && target->address == address)
            g_ptr_array_add(targets, (void *)target);
    }
}
