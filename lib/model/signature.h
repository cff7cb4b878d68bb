/* A C++ routine's name taken apart. It works on the demangled text, since that is all that perf, Callgrind,
 * TAU and stored runs give:
 *
 *     void  std::vector<int>::  emplace_back  <int>(int&&) const  [omp a.cc:7]
 *           ^start              ^own_start    ^own_end          ^end
 *
 * What follows `end` is a note, such as a clone's suffix or "(inlined)", and is no part of the signature. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A text with none of these is no signature. */
#define SIGNATURE_SIGNS "(<[:"

/* A stretch of the text: [start, end). */
typedef struct {
    size_t start;
    size_t end;
} Span;

typedef struct {
    const char *text; /* borrowed */
    size_t *closers;  /* by offset: where the bracket that opens there closes; 0 if none opens */
    size_t start;     /* past the return type */
    size_t own_start; /* the routine's own name, without scopes or arguments */
    size_t own_end;
    size_t end;
    GArray *details; /* Span, in order: what a short name leaves out between `start` and `end` */
    GArray *scopes;  /* size_t: where each scope starts, and then `own_start` */
} Signature;

/* False if the text is no such name, as a timer's label or a placeholder is not. Clear it either way. */
bool signature_parse(const char *text, Signature *signature);
void signature_clear(Signature *signature);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Signature, signature_clear)

/* The length of "(anonymous namespace)::", of an inline namespace such as "__cxx11::" or of an ABI tag, if
 * one starts at the offset; else 0. */
size_t signature_noise_length(const Signature *signature, size_t at);
