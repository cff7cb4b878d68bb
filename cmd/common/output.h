/* Printing a command's document in the form that --format names. */
#pragma once

#include "cmd/common/destination.h"
#include "cmd/common/say.h"
#include "cmd/common/style.h"
#include "lib/render/html.h"

/* --format, with the five forms that every document has and any that are named here. */
#define FORMAT_OPTION(...)                                                                 \
    {                                                                                      \
        "format", "FORMAT", "the form of the output; a table by default",                  \
            CHOICES("table", "csv", "json", "markdown", "html" __VA_OPT__(, ) __VA_ARGS__) \
    }

const char *format_of(const Arguments *arguments); /* "table" unless given */
bool format_is_for_people(const Arguments *arguments);
bool format_is_page(const Arguments *arguments); /* html */

void print_warnings(const Document *document);

/* Renders the document, then gives its warnings on standard error. */
bool print_document(const Arguments *arguments, const Document *document, GError **error);

/* The same, with pictures if the format is a page. */
bool print_illustrated(const Arguments *arguments, const Document *document,
                       const Illustrations *illustrations, GError **error);
