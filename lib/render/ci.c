/* The findings of `check` for a CI service: a JUnit report, or GitHub Actions' annotations. */
#include "lib/render/render.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Table *table;
    guint row;
} Record;

static Cell field(Record record, const char *key)
{
    guint column = 0;
    while (strcmp(table_column(record.table, column)->key, key) != 0)
        column++;
    return table_cell(record.table, record.row, column);
}

static const char *text_field(Record record, const char *key)
{
    return field(record, key).type == CELL_TEXT ? field(record, key).text : NULL;
}

static bool has_verdict(Record record, const char *verdict)
{
    return strcmp(text_field(record, "verdict"), verdict) == 0;
}

static const char *verdict_of(const Document *document)
{
    return json_string_value(json_object_get(document->properties, "verdict"));
}

static bool is_within(const char *path, const char *folder)
{
    return folder && *folder && g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

/* Both services want a path from the repository's root. */
static const char *file_of(const Document *document, const Style *style, Record record)
{
    const char *file = text_field(record, "file");
    const char *root = json_string_value(json_object_get(document->properties, "source_root"));
    return file && is_within(file, style->workspace) ? file + strlen(style->workspace) + 1
           : file && is_within(file, root)           ? file + strlen(root) + 1
                                                     : file;
}

static char *message_of(Record record)
{
    if (text_field(record, "explanation"))
        return g_strdup(text_field(record, "explanation"));
    return g_strdup_printf("%s: %s %.15g to %.15g", text_field(record, "name"), text_field(record, "metric"),
                           cell_number(field(record, "base")), cell_number(field(record, "new")));
}

/* ---- JUnit ---- */

static void append_xml(GString *out, const char *text)
{
    g_autofree char *escaped = visible_markup(text);
    g_string_append(out, escaped);
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(out, " %s=\"", name);
    append_xml(out, value);
    g_string_append_c(out, '"');
}

/* Ends a test case, with a child unless `outcome` is NULL. */
static void end_case(GString *out, const char *outcome, const char *message)
{
    if (!outcome) {
        g_string_append(out, "/>\n");
        return;
    }
    g_string_append_printf(out, ">\n      <%s", outcome);
    append_attribute(out, "message", message);
    g_string_append_c(out, '>');
    append_xml(out, message);
    g_string_append_printf(out, "</%s>\n    </testcase>\n", outcome);
}

static const char *outcome_of(const char *verdict)
{
    return strcmp(verdict, "regression") == 0                                            ? "failure"
           : strcmp(verdict, "inconclusive") == 0 || strcmp(verdict, "no baseline") == 0 ? "skipped"
                                                                                         : NULL;
}

static void append_case(const Document *document, const Style *style, Record record, GString *out)
{
    const char *metric = text_field(record, "metric"), *outcome = outcome_of(text_field(record, "verdict"));
    const bool timed = unit_is_time(document->unit) &&
                       g_strv_contains((const char *const[]){"self", "total", "run", NULL}, metric);
    g_autofree char *group =
        g_strconcat("profkit.", field(record, "budget").integer ? "budget." : "", metric, NULL);
    g_autofree char *message = outcome ? message_of(record) : NULL;
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", group);
    append_attribute(out, "name", text_field(record, "label"));
    append_attribute(out, "file", file_of(document, style, record));
    if (timed)
        g_string_append_printf(out, " time=\"%.6f\"", cell_number(field(record, "new")));
    end_case(out, outcome, message);
}

void render_junit(const Document *document, const Style *style, FILE *out)
{
    const Table *table = document->tables->pdata[0];
    const bool compared = !json_is_null(json_object_get(document->properties, "baseline"));
    const bool needs_summary = !compared || table_rows(table) == 0; /* a report without cases is an error */
    g_autoptr(GString) cases = g_string_new(NULL);
    guint failures = 0, skipped = !compared;
    if (needs_summary) {
        g_string_append(cases, "    <testcase classname=\"profkit\" name=\"baseline\"");
        end_case(cases, compared ? NULL : "skipped", "There is no baseline, so nothing was compared.");
    }
    for (Record record = {table, 0}; record.row < table_rows(table); record.row++) {
        append_case(document, style, record, cases);
        failures += has_verdict(record, "regression");
        skipped += has_verdict(record, "inconclusive");
    }
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"profkit\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n%s"
            "  </testsuite>\n</testsuites>\n",
            table_rows(table) + needs_summary, failures, skipped, cases->str);
}

/* ---- GitHub Actions ---- */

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

static void annotate(const char *level, const char *file, Cell line, const char *title, const char *message,
                     FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "::%s ", level);
    if (file) {
        append_escaped(g_string_append(text, "file="), file, "%:,");
        g_string_append_c(text, ',');
    }
    if (file && line.type == CELL_INTEGER)
        g_string_append_printf(text, "line=%" G_GINT64_FORMAT ",", line.integer);
    append_escaped(g_string_append(text, "title="), title, "%:,");
    append_escaped(g_string_append(text, "::"), message, "%");
    fprintf(out, "%s\n", text->str);
}

/* The worst come first, since the runner keeps ten of each level. */
void render_github(const Document *document, const Style *style, FILE *out)
{
    const Table *table = document->tables->pdata[0];
    for (Record record = {table, 0}; record.row < table_rows(table); record.row++) {
        const bool regression = has_verdict(record, "regression");
        if (!regression && !has_verdict(record, "inconclusive"))
            continue;
        g_autofree char *title = g_strconcat(!regression                       ? "Inconclusive: "
                                             : field(record, "budget").integer ? "Over budget: "
                                                                               : "Regression: ",
                                             text_field(record, "label"), NULL);
        g_autofree char *message = message_of(record);
        annotate(regression ? "error" : "warning", file_of(document, style, record), field(record, "line"),
                 title, message, out);
    }
    for (guint i = 0; i < document->warnings->len; i++)
        annotate("warning", NULL, UNKNOWN_CELL, "profkit check", document->warnings->pdata[i], out);
    g_autoptr(GString) summary = g_string_new(NULL);
    for (guint i = 0; i < document->header->len; i++) {
        const char *line = document->header->pdata[i];
        g_string_append_printf(summary, "%s%s%s", i ? " " : "", line, g_str_has_suffix(line, ".") ? "" : ".");
    }
    annotate(strcmp(verdict_of(document), "no baseline") == 0 ? "warning" : "notice", NULL, UNKNOWN_CELL,
             "profkit check", summary->str, out);
}
