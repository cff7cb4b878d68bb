#include "lib/render/ci_finding.h"

#include "lib/document/estimate.h"

#include <string.h>

static const Table *findings_table(const Document *document)
{
    return document->tables->pdata[0];
}

guint ci_finding_count(const Document *document)
{
    return table_rows(findings_table(document));
}

bool ci_has_baseline(const Document *document)
{
    return !json_is_null(json_object_get(document->properties, "baseline"));
}

static Cell cell_by_key(const Table *table, guint row, const char *key)
{
    for (guint column = 0; column < table->columns->len; column++) {
        if (strcmp(table_column(table, column)->key, key) == 0)
            return table_cell(table, row, column);
    }
    g_assert_not_reached();
}

static const char *text_by_key(const Table *table, guint row, const char *key)
{
    const Cell cell = cell_by_key(table, row, key);
    return cell.type == CELL_TEXT ? cell.text : NULL;
}

/* NULL unless the path is within the folder. */
static const char *path_within(const char *path, const char *folder)
{
    if (!folder || !*folder || !g_str_has_prefix(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return rest[0] == '/' ? rest + 1 : NULL;
}

static const char *repository_path(const Document *document, const Style *style, const char *path)
{
    if (!path)
        return NULL;
    const char *relative = path_within(path, style->workspace);
    if (!relative)
        relative = path_within(path, json_string_value(json_object_get(document->properties, "source_root")));
    return relative ? relative : path;
}

/* Only the worst findings have an explanation. */
static char *make_message(const Table *table, guint row)
{
    const char *explanation = text_by_key(table, row, "explanation");
    GString *message = g_string_new(explanation);
    if (!explanation) {
        g_string_printf(message, "%s: %s %.15g to %.15g", text_by_key(table, row, "name"),
                        text_by_key(table, row, "metric"), cell_number(cell_by_key(table, row, "base")),
                        cell_number(cell_by_key(table, row, "new")));
    }
    if (cell_by_key(table, row, "estimated").integer)
        g_string_append(message, ESTIMATE_REMARK(" These figures are"));
    return g_string_free(message, FALSE);
}

CiFinding ci_finding_read(const Document *document, const Style *style, guint row)
{
    const Table *table = findings_table(document);
    const char *verdict = text_by_key(table, row, "verdict");
    const Cell line = cell_by_key(table, row, "line");
    CiFinding finding = {.label = text_by_key(table, row, "label"),
                         .benchmark = text_by_key(table, row, "benchmark"),
                         .metric = text_by_key(table, row, "metric"),
                         .is_regression = strcmp(verdict, "regression") == 0,
                         .is_inconclusive = strcmp(verdict, "inconclusive") == 0,
                         .is_budget = cell_by_key(table, row, "budget").integer != 0,
                         .new = cell_number(cell_by_key(table, row, "new")),
                         .file = repository_path(document, style, text_by_key(table, row, "file")),
                         .line = line.type == CELL_INTEGER ? line.integer : 0};
    if (finding.is_regression || finding.is_inconclusive)
        finding.message = make_message(table, row);
    return finding;
}

void ci_finding_clear(CiFinding *finding)
{
    g_clear_pointer(&finding->message, g_free);
}
