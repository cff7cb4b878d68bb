/* A document as text, CSV, JSON or Markdown. Renderers do not check for write errors: the caller does,
 * once.
 */
#pragma once

#include "lib/document/table.h"
#include "lib/util/visible.h"

#include <stdio.h>

typedef struct {
    bool long_listing;
    bool file_path;
    TimeUnit time_unit;
    unsigned width; /* cut names so that rows fit this many columns; 0: never cut */
    bool colour;
    bool bars;             /* the output is a terminal that shows block characters */
    const char *filler;    /* stands for an unknown value; NULL: "--" */
    const char *workspace; /* the folder to which CI annotations' paths are relative, or NULL */
} Style;

void render_text(const Document *document, const Style *style, FILE *out);
void render_markdown(const Document *document, const Style *style, FILE *out);
void render_csv(const Document *document, const Style *style, FILE *out);
void render_json(const Document *document, const Style *style, FILE *out);

/* Only for the document of `check`. */
void render_junit(const Document *document, const Style *style, FILE *out);
void render_github(const Document *document, const Style *style, FILE *out);

/* Appends text as Markdown prose: visible, with markup escaped. */
void append_markdown_text(GString *out, const char *text);

/* A cell as JSON, times in seconds. */
json_t *cell_to_json(const Document *document, const Column *column, Cell cell);
