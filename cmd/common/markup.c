#include "cmd/common/markup.h"

typedef struct {
    char character; /* '\0' ends a list */
    const char *written;
} Escape;

static void put_escaped(const char *text, const Escape *escapes)
{
    for (const char *at = text; *at; at++) {
        const Escape *escape = escapes;
        while (escape->character && escape->character != *at)
            escape++;
        if (escape->character) {
            fputs(escape->written, stdout);
        } else {
            putchar(*at);
        }
    }
}

/* ---- Markdown ---- */

static const Escape markdown_escapes[] = {
    {'\\', "\\\\"}, {'|', "\\|"}, {'<', "&lt;"}, {'*', "\\*"}, {'~', "\\~"}, {'$', "\\$"}, {0},
};

static const Escape markdown_code_escapes[] = {{'|', "\\|"}, {0}};

static void markdown_text(const char *text)
{
    putchar('\n');
    put_escaped(text, markdown_escapes);
    putchar('\n');
}

static void markdown_verbatim(const char *text)
{
    printf("\n```\n%s\n```\n", text);
}

static void markdown_begin_list(const char *term_heading, const char *meaning_heading)
{
    printf("\n| %s | %s |\n|---|---|\n", term_heading, meaning_heading);
}

static void markdown_begin_options(const char *group_title, bool only_group)
{
    (void)only_group;
    markdown_begin_list(group_title, "Meaning");
}

static void markdown_entry(const char *term, const char *meaning)
{
    fputs("| `", stdout);
    put_escaped(term, markdown_code_escapes);
    fputs("` | ", stdout);
    put_escaped(meaning, markdown_escapes);
    puts(" |");
}

static void markdown_examples(const Example *examples)
{
    puts("\n```sh");
    for (const Example *example = examples; example->line; example++)
        printf("# %s\n%s\n", example->purpose, example->line);
    puts("```");
}

const Markup markdown_markup = {
    .text = markdown_text,
    .verbatim = markdown_verbatim,
    .begin_list = markdown_begin_list,
    .begin_options = markdown_begin_options,
    .entry = markdown_entry,
    .examples = markdown_examples,
};

/* ---- roff ---- */

/* Prints nothing, but keeps a line that starts with a dot from being a request. */
#define ROFF_LINE_START "\\&"

/* Dashes and quotes stay the ASCII ones, so that examples can be pasted. */
static const Escape roff_escapes[] = {
    {'\\', "\\e"},
    {'-', "\\-"},
    {'\'', "\\(aq"},
    {'`', "\\(ga"},
    {'~', "\\(ti"},
    {'^', "\\(ha"},
    {'\n', "\n" ROFF_LINE_START},
    {0},
};

static void put_roff(const char *text)
{
    fputs(ROFF_LINE_START, stdout);
    put_escaped(text, roff_escapes);
}

static void roff_text(const char *text)
{
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        puts(".PP");
        put_roff(*paragraph);
        putchar('\n');
    }
}

static void roff_verbatim(const char *text)
{
    puts(".PP\n.nf");
    put_roff(text);
    puts("\n.fi");
}

/* A man page's lists have no headings. */
static void roff_begin_list(const char *term_heading, const char *meaning_heading)
{
    (void)term_heading;
    (void)meaning_heading;
}

/* The section's own title serves for a single group. */
static void roff_begin_options(const char *group_title, bool only_group)
{
    if (!only_group)
        printf(".SS \"%s\"\n", group_title);
}

static void roff_entry(const char *term, const char *meaning)
{
    fputs(".TP\n\\fB", stdout);
    put_roff(term);
    puts("\\fR");
    put_roff(meaning);
    putchar('\n');
}

static void roff_examples(const Example *examples)
{
    puts(".SH EXAMPLES");
    for (const Example *example = examples; example->line; example++)
        roff_entry(example->line, example->purpose);
}

const Markup roff_markup = {
    .text = roff_text,
    .verbatim = roff_verbatim,
    .begin_list = roff_begin_list,
    .begin_options = roff_begin_options,
    .entry = roff_entry,
    .examples = roff_examples,
};
