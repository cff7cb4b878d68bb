/* The parts of a manual's page in Markdown and in roff, on standard output. */
#pragma once

#include "cmd/common/options.h"

/* A list is begin_list or begin_options, and then its entries. */
typedef struct {
    void (*text)(const char *text);
    void (*verbatim)(const char *text);
    void (*begin_list)(const char *term_heading, const char *meaning_heading);
    void (*begin_options)(const char *group_title, bool only_group);
    void (*entry)(const char *term, const char *meaning);
    void (*examples)(const Example *examples);
} Markup;

extern const Markup markdown_markup;
extern const Markup roff_markup;
