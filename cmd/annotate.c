#include "lib/report/annotate.h"
#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/render/listing.h"
#include "lib/report/describe.h"
#include "lib/report/listing_table.h"
#include "lib/select/further.h"
#include "lib/util/visible.h"

#include <string.h>

enum { USUAL_CONTEXT = 3, SHORT_LISTING_LINES = 50, USUAL_TOP_BLOCKS = 10 };

/* Without --context, only a long listing for people is folded. */
static bool fold_cold_lines(const Arguments *arguments, const GPtrArray *listings, GError **error)
{
    if (g_strcmp0(value_of(arguments, "context"), "all") == 0)
        return true;
    gint64 context = USUAL_CONTEXT;
    if (!number_of(arguments, "context", 0, INT32_MAX, &context, error))
        return false;
    for (guint i = 0; i < listings->len; i++) {
        Listing *listing = listings->pdata[i];
        const bool too_long = format_is_for_people(arguments) && listing->lines->len > SHORT_LISTING_LINES;
        if (given(arguments, "context") || too_long)
            listing_fold(listing, (uint32_t)context);
    }
    return true;
}

static bool lay_out_as_tcov(const Arguments *arguments, const GPtrArray *listings, GString *text,
                            GError **error)
{
    gint64 top = USUAL_TOP_BLOCKS;
    if (!number_of(arguments, "top", 1, INT32_MAX, &top, error))
        return false;
    for (guint i = 0; i < listings->len; i++) {
        if (!render_tcov(listings->pdata[i], (guint)top, text, error))
            return false;
    }
    return true;
}

static bool lay_out_with_margin(const Arguments *arguments, const Document *document,
                                const GPtrArray *listings, GString *text, GError **error)
{
    Style style;
    if (!style_from(arguments, &style, error))
        return false;
    for (guint i = 0; i < document->header->len; i++) {
        append_visible(text, document->header->pdata[i]);
        g_string_append_c(text, '\n');
    }
    for (guint i = 0; i < listings->len; i++) {
        g_string_append_c(text, '\n');
        render_listing(listings->pdata[i], document, &style, text);
    }
    return true;
}

static bool print_as_text(const Arguments *arguments, const Document *document, const GPtrArray *listings,
                          GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const bool laid_out = given(arguments, "layout")
                              ? lay_out_as_tcov(arguments, listings, text, error)
                              : lay_out_with_margin(arguments, document, listings, text, error);
    if (!laid_out)
        return false;
    if (!write_output(arguments, write_text, text, error))
        return false;
    print_warnings(document);
    return true;
}

static bool print_listings(const Arguments *arguments, Document *document, const GPtrArray *listings,
                           GError **error)
{
    if (!fold_cold_lines(arguments, listings, error))
        return false;
    if (strcmp(format_of(arguments), "table") == 0)
        return print_as_text(arguments, document, listings, error);
    if (format_is_for_people(arguments)) {
        for (guint i = 0; i < listings->len; i++)
            g_ptr_array_add(document->tables, listing_table_titled(listings->pdata[i], document->unit));
        return print_document(arguments, document, error);
    }
    Table *table = listing_table_create("Annotated source", listings->pdata[0]);
    g_ptr_array_add(document->tables, table);
    for (guint i = 0; i < listings->len; i++)
        listing_table_add(table, listings->pdata[i]);
    return print_document(arguments, document, error);
}

/* All operands but the last name the run. */
static bool open_annotated_run(const Arguments *arguments, OpenRun *run, GError **error)
{
    const guint count = arguments->operand_count - 1;
    g_autofree const char **operands = g_new0(const char *, count + 1);
    memcpy(operands, arguments->operands, count * sizeof *operands);
    return open_run(arguments, operands, RESOLVE_ALL, run, error);
}

static bool annotate(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count == 0) {
        return fail(error, ERROR_USAGE,
                    "annotate needs a source file or a routine, as in `profkit annotate main`");
    }
    if (given(arguments, "layout") && given(arguments, "format"))
        return fail(error, ERROR_USAGE, "--layout is a form of its own, and does not go with --format");
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    g_auto(SourcePlaces) places = {0};
    if (!places_from(arguments, &places, error))
        return false;
    g_auto(OpenRun) run = {0};
    if (!open_annotated_run(arguments, &run, error))
        return false;

    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = view_create_side_by_side(run.dataset, &selection, document, error);
    if (!view)
        return false;
    if (!describe_run(view, error))
        return false;
    const char *name = arguments->operands[arguments->operand_count - 1];
    g_autoptr(GPtrArray) listings = annotate_named(view, name, &places, error);
    if (!listings)
        return false;
    release_store(&run);
    return print_listings(arguments, document, listings, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return annotate(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option listing_options[] = {
    COUNTERS_OPTION,
    {"context", "N",
     "fold cold lines that are more than N from a hot one, or `all` to fold none; 3 in a long listing"},
    {"own-code", NULL, "give the time of library code to the nearest line of your own"},
    {"peer-ids", "1-3,5", "only the time of these peers (ranks)"},
    {"statistics", "RULE", "how the peers' times are combined; their average by default",
     CHOICES("average", "sum")},
    {"time-base", "BASE", "what shares are of; elapsed time where a timed run records it",
     CHOICES("elapsed", "profiled")},
    {0},
};

static const Option output_options[] = {
    FORMAT_OPTION(),
    {"layout", "TOOL", "print the counts as Sun's tcov does", CHOICES("tcov")},
    {"top", "N", "blocks in the table of --layout tcov; 10 by default"},
    {"time-unit", "UNIT", "the unit of times; also $PROFKIT_TIME_UNIT",
     CHOICES("second", "msecond", "usecond")},
    OUTPUT_OPTION,
    STORE_OPTION,
    {0},
};

static const Example examples[] = {
    {"profkit annotate solve", "a routine of the latest run"},
    {"profkit annotate gmon.out solver.f90 --context 1", "the hot lines of a file, without a store"},
    {"profkit annotate solver.f90 --layout tcov", "the classic listing of counts"},
    {0},
};

const Command annotate_command = {
    .name = "annotate",
    .operands = "[RUN | PATH...] FILE|ROUTINE",
    .summary = "show source with the time and count of each line",
    .description =
        "Prints a source file or a routine with each line's share, time and execution count in the "
        "margin. ##### marks a line that never ran. FILE is any tail of the source's path.",
    .groups =
        (const OptionGroup[]){
            {"Lines", listing_options}, {"Output", output_options}, {"Reading files", reading_options}, {0}},
    .examples = examples,
    .names = NAMES_CODE_OF_RUN,
    .run = run,
};
