/* Where results and messages go, and in what form. */
#pragma once

#include "cmd/common/options.h"
#include "lib/render/html.h"

/* A line on standard error, after "profkit: ". Users' text in it cannot steer the terminal. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* --format for the five forms that every document has. A command with more declares its own. */
#define FORMAT_OPTION(...)                                                                 \
    {                                                                                      \
        "format", "FORMAT", "the form of the output; a table by default",                  \
            CHOICES("table", "csv", "json", "markdown", "html" __VA_OPT__(, ) __VA_ARGS__) \
    }
#define OUTPUT_OPTION                                                                                       \
    {                                                                                                       \
        "output", "FILE", "write to FILE, replacing it only on success", .names = NAMES_FILE, .letter = 'o' \
    }

extern const Option style_options[]; /* --long, --time-unit, --[no-]truncate, --[no-]file-path */

const char *format_of(const Arguments *arguments); /* "table" unless given */
bool format_is_for_people(const Arguments *arguments);
bool format_is_page(const Arguments *arguments); /* html */
bool output_is_terminal(const Arguments *arguments);
bool style_from(const Arguments *arguments, Style *style, GError **error);

/* Calls `write` with standard output, or with a new file that replaces -o only if all goes well. */
typedef bool (*Writer)(FILE *out, void *context, GError **error);
bool write_output(const Arguments *arguments, Writer write, void *context, GError **error);

bool write_text(FILE *out, void *text, GError **error); /* a Writer of a GString */

void print_warnings(const Document *document);

/* Renders the document as --format asks, then gives its warnings on standard error. */
bool print_document(const Arguments *arguments, const Document *document, GError **error);

/* The same, with pictures if the format is html. */
bool print_illustrated(const Arguments *arguments, const Document *document,
                       const Illustrations *illustrations, GError **error);
