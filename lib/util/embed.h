/* EMBED(name, "path/from/the/root") makes a file's text the NUL-terminated array `name`.
 * The compiler's dependency lists miss the file, so name it in the Makefile too. */
#pragma once

#define EMBED(name, path)                                                         \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n.incbin \"" path \
            "\"\n.byte 0\n.popsection\n");                                        \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */
