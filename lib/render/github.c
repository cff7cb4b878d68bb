/* The findings of `check` as GitHub Actions' annotations. */
#include "lib/render/ci_finding.h"

#include <inttypes.h>
#include <string.h>

#define SPECIAL_IN_PROPERTY "%:,"
#define SPECIAL_IN_MESSAGE "%"
#define GENERAL_TITLE "profkit check"

typedef struct {
    const char *level; /* "error", "warning" or "notice" */
    const char *file;  /* may be NULL */
    int64_t line;      /* 0 if unknown */
    const char *title;
    const char *message;
} Annotation;

static void append_escaped(GString *out, const char *text, const char *special)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    append_visible(visible, text);
    for (const char *at = visible->str; *at; at++) {
        if (strchr(special, *at)) {
            g_string_append_printf(out, "%%%02X", *at);
        } else {
            g_string_append_c(out, *at);
        }
    }
}

static void print_annotation(const Annotation *annotation, FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "::%s ", annotation->level);
    if (annotation->file) {
        g_string_append(text, "file=");
        append_escaped(text, annotation->file, SPECIAL_IN_PROPERTY);
        g_string_append_c(text, ',');
        if (annotation->line)
            g_string_append_printf(text, "line=%" PRId64 ",", annotation->line);
    }
    g_string_append(text, "title=");
    append_escaped(text, annotation->title, SPECIAL_IN_PROPERTY);
    g_string_append(text, "::");
    append_escaped(text, annotation->message, SPECIAL_IN_MESSAGE);
    fprintf(out, "%s\n", text->str);
}

static const char *verdict_words(const CiFinding *finding)
{
    if (finding->is_inconclusive)
        return "Inconclusive";
    return finding->is_budget ? "Over budget" : "Regression";
}

static void print_finding(const CiFinding *finding, FILE *out)
{
    g_autofree char *title =
        g_strdup_printf("%s%s%s: %s", verdict_words(finding), finding->benchmark ? " in " : "",
                        finding->benchmark ? finding->benchmark : "", finding->label);
    const Annotation annotation = {.level = finding->is_regression ? "error" : "warning",
                                   .file = finding->file,
                                   .line = finding->line,
                                   .title = title,
                                   .message = finding->message};
    print_annotation(&annotation, out);
}

/* The header's lines, as sentences. */
static void print_summary(const Document *document, FILE *out)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    for (guint i = 0; i < document->header->len; i++) {
        const char *line = document->header->pdata[i];
        if (i > 0)
            g_string_append_c(summary, ' ');
        g_string_append(summary, line);
        if (!g_str_has_suffix(line, "."))
            g_string_append_c(summary, '.');
    }
    const char *verdict = json_string_value(json_object_get(document->properties, "verdict"));
    const Annotation annotation = {.level = strcmp(verdict, "no baseline") == 0 ? "warning" : "notice",
                                   .title = GENERAL_TITLE,
                                   .message = summary->str};
    print_annotation(&annotation, out);
}

/* The worst come first, since the runner keeps ten of each level. */
void render_github(const Document *document, const Style *style, FILE *out)
{
    for (guint row = 0; row < ci_finding_count(document); row++) {
        g_auto(CiFinding) finding = ci_finding_read(document, style, row);
        if (finding.is_regression || finding.is_inconclusive)
            print_finding(&finding, out);
    }
    for (guint i = 0; i < document->warnings->len; i++) {
        const Annotation warning = {
            .level = "warning", .title = GENERAL_TITLE, .message = document->warnings->pdata[i]};
        print_annotation(&warning, out);
    }
    print_summary(document, out);
}
