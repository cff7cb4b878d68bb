/* A document as text, CSV, JSON or Markdown. Renderers do not check for write errors; their caller does. */
#pragma once

#include "lib/document/table.h"
#include "lib/util/visible.h"

#include <stdio.h>

enum { WIDTH_UNLIMITED = 0 };

/* The user's choices, and what the terminal can show. A zeroed Style is plain. */
enum { PAGE_WIDTH = 100 };

typedef struct {
    bool long_listing;       /* show the SHOW_LONG columns */
    bool file_path;          /* show paths whole */
    const ShortNames *names; /* of the routines in the document; NULL to show them whole */
    TimeUnit time_unit;
    unsigned width; /* names are cut so that rows fit this many characters */
    bool fits_page; /* with no such width, short names still lose what they can spare to fit PAGE_WIDTH */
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
