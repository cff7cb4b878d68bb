#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "cmd/common/page.h"
#include "lib/report/analysis.h"
#include "lib/report/describe.h"
#include "lib/report/layout.h"
#include "lib/report/summary.h"
#include "lib/select/further.h"

static unsigned analyses_named(const Arguments *arguments)
{
    unsigned count = 0;
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++)
        count += given(arguments, (*analysis)->option);
    return count;
}

static bool names_analyses(const Arguments *arguments)
{
    return analyses_named(arguments) > 0;
}

/* ---- Analyses ---- */

static bool run_analysis(const Analysis *analysis, View *view, GError **error)
{
    if (view->selection->focus && !analysis->follows_focus) {
        return fail(error, ERROR_USAGE,
                    "--focus follows call paths, which --%s does not have; --match filters by name",
                    analysis->option);
    }
    if (!analysis->run(view, error)) {
        g_prefix_error(error, "--%s: ", analysis->option);
        return false;
    }
    if (further_count(view) > 0 && !analysis->shows_further)
        document_warn(view->document, "--%s shows only the first counter", analysis->option);
    return true;
}

/* Passes over an analysis that cannot follow --focus, or that the run has no data for. */
static bool run_analysis_if_possible(const Analysis *analysis, View *view, GError **error)
{
    if (view->selection->focus && !analysis->follows_focus)
        return true;
    g_autoptr(GError) cause = NULL;
    if (run_analysis(analysis, view, &cause) || cause->code == ERROR_NO_DATA)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* Whether the report has the analysis though the user did not name it. */
static bool is_implied(const Arguments *arguments, const Analysis *analysis)
{
    if (given(arguments, "all"))
        return !analysis->is_digest || format_is_for_people(arguments);
    return format_is_page(arguments) && analysis->on_page != PAGE_IF_NAMED && !names_analyses(arguments);
}

static bool is_uncut(const Arguments *arguments, const Analysis *analysis, const Selection *selection)
{
    return format_is_page(arguments) && analysis->on_page == PAGE_USUALLY_UNCUT &&
           !given(arguments, "item") && selection->statistic != STATISTIC_PER_PEER;
}

/* `selection` is the view's. */
static bool run_chosen_analyses(const Arguments *arguments, View *view, Selection *selection, GError **error)
{
    const ItemLimit items = selection->items;
    for (const Analysis *const *next = analyses_all(); *next; next++) {
        const Analysis *analysis = *next;
        if (is_uncut(arguments, analysis, selection))
            selection->items = ALL_ITEMS;
        selection->is_implied = !given(arguments, analysis->option);
        bool succeeded = true;
        if (given(arguments, analysis->option)) {
            succeeded = run_analysis(analysis, view, error);
        } else if (is_implied(arguments, analysis)) {
            succeeded = run_analysis_if_possible(analysis, view, error);
        }
        selection->items = items;
        if (!succeeded)
            return false;
    }
    return true;
}

static bool run_default_analyses(View *view, GError **error)
{
    if (view->selection->for_people && !say_time_split(view, error))
        return false;
    for (const Analysis *const *next = analyses_all(); *next; next++) {
        const Analysis *analysis = *next;
        if (!analysis->is_default || !analysis->is_default(view->dataset))
            continue;
        if (!run_analysis(analysis, view, error))
            return false;
    }
    return true;
}

static bool run_analyses(const Arguments *arguments, View *view, Selection *selection, GError **error)
{
    if (!run_chosen_analyses(arguments, view, selection, error))
        return false;
    if (names_analyses(arguments) || view->document->tables->len > 0)
        return true;
    return run_default_analyses(view, error);
}

/* ---- Another tool's layout ---- */

static bool choose_layout_parts(const Arguments *arguments, LayoutPage *page, GError **error)
{
    for (const Analysis *const *next = analyses_all(); *next; next++) {
        const Analysis *analysis = *next;
        if (!given(arguments, analysis->option))
            continue;
        if (analysis->layout_part == LAYOUT_PART_NONE)
            return fail(error, ERROR_USAGE, "no --layout has a table for --%s", analysis->option);
        page->flat |= analysis->layout_part == LAYOUT_PART_FLAT;
        page->graph |= analysis->layout_part == LAYOUT_PART_GRAPH;
    }
    if (!page->flat && !page->graph) {
        page->flat = true;
        page->graph = true;
    }
    return true;
}

static bool print_layout(const Arguments *arguments, View *view, OpenRun *run, GError **error)
{
    if (given(arguments, "format"))
        return fail(error, ERROR_USAGE, "--layout is a form of its own, and does not go with --format");
    if (further_count(view) > 0)
        return fail(error, ERROR_USAGE, "--layout has room for one counter; give --counter one name");
    LayoutPage page = {0};
    if (!choose_layout_parts(arguments, &page, error))
        return false;
    const Layout *layout = layouts_all()[choice_of(arguments, "layout")];
    g_autoptr(GString) text = g_string_new(NULL);
    if (!lay_out_view(view, layout, page, text, error))
        return false;
    release_store(run);
    if (!write_output(arguments, write_text, text, error))
        return false;
    print_warnings(view->document);
    return true;
}

/* ---- The command ---- */

typedef struct {
    const Arguments *arguments;
    Selection *selection;
} TableRequest;

static bool add_tables(View *view, void *context, GError **error)
{
    const TableRequest *request = context;
    return run_analyses(request->arguments, view, request->selection, error);
}

static bool print_tables(const Arguments *arguments, View *view, Selection *selection, OpenRun *run,
                         GError **error)
{
    say_options(arguments, view->document);
    if (!run_analyses(arguments, view, selection, error)) {
        print_warnings(view->document); /* they often say why the data is missing */
        return false;
    }
    TableRequest request = {.arguments = arguments, .selection = selection};
    g_auto(OtherCounters) others = {0};
    g_auto(Illustrations) illustrations = {0};
    if (format_is_page(arguments) &&
        !illustrate_run(arguments, view, add_tables, &request, &others, &illustrations, error))
        return false;
    release_store(run);
    return print_illustrated(arguments, view->document, &illustrations, error);
}

static void apply_analyses(const Arguments *arguments, Selection *selection)
{
    for (const Analysis *const *next = analyses_all(); *next; next++) {
        const Analysis *analysis = *next;
        const char *value = value_of(arguments, analysis->option);
        if (analysis->value.apply && value)
            analysis->value.apply(value, selection);
        if (analysis->is_digest && given(arguments, analysis->option))
            selection->folds_runtimes = folds_runtimes(arguments, true);
    }
    selection->has_one_analysis = analyses_named(arguments) == 1 && !given(arguments, "all");
}

static ResolveDepth depth_needed(const Arguments *arguments, const Selection *selection)
{
    if (given(arguments, "all") || selection->inlines || format_is_page(arguments))
        return RESOLVE_ALL;
    const bool uses_places =
        !selection->for_people || selection->long_listing || selection->file_path || selection->file_list;
    ResolveDepth depth = uses_places ? RESOLVE_ROUTINES : RESOLVE_NAMES;
    for (const Analysis *const *next = analyses_all(); *next; next++) {
        const Analysis *analysis = *next;
        if (given(arguments, analysis->option))
            depth = MIN(depth, analysis->needs); /* the depths are listed from the deepest */
    }
    return depth;
}

static bool report(const Arguments *arguments, GError **error)
{
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    apply_analyses(arguments, &selection);
    selection.run_words = words_for_run(arguments);
    if (given(arguments, "layout"))
        selection.folds_runtimes = folds_runtimes(arguments, false);
    g_auto(OpenRun) run = {0};
    if (!open_run(arguments, arguments->operands, depth_needed(arguments, &selection), &run, error))
        return false;
    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = view_create_side_by_side(run.dataset, &selection, document, error);
    if (!view)
        return false;
    if (!describe_run(view, error))
        return false;
    if (given(arguments, "layout"))
        return print_layout(arguments, view, &run, error);
    return print_tables(arguments, view, &selection, &run, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return report(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static void list_analyses(GArray *options)
{
    for (const Analysis *const *next = analyses_all(); *next; next++) {
        const Analysis *analysis = *next;
        const Option option = {.name = analysis->option,
                               .value = analysis->value.name,
                               .help = analysis->summary,
                               .choices = analysis->value.choices,
                               .value_optional = analysis->value.name != NULL};
        g_array_append_val(options, option);
    }
}

static void list_layouts(GPtrArray *choices)
{
    for (const Layout *const *layout = layouts_all(); *layout; layout++)
        g_ptr_array_add(choices, (gpointer)(*layout)->name);
}

static const Option analysis_options[] = {
    COUNTERS_OPTION,
    {"inlines", NULL, "in the flat profile, give inlined routines rows of their own"},
    {"own-code", NULL, "in --statements, give the time of library code to the nearest line of your own"},
    {"all", NULL, "every analysis that the run has data for"},
    {0},
};

static const Option output_options[] = {
    FORMAT_OPTION(),
    {"layout", "TOOL", "print the table as another tool does", .list_choices = list_layouts},
    OUTPUT_OPTION,
    STORE_OPTION,
    {0},
};

static const Example examples[] = {
    {"profkit report", "the flat profile of the latest run"},
    {"profkit report gmon.out --statements", "the hot lines of a profile, without a store"},
    {"profkit report --call-trace forward --depth 5", "the heaviest call paths"},
    {"profkit report --counter Ir,D1mr,D1mr/Dr", "instructions beside cache misses and their rate"},
    {"profkit report --peer-ids 0-3 --statistics per-peer --format csv", "four ranks, each on its own"},
    {"profkit report --format html -o profile.html", "one page with a flame graph, callers and source"},
    {0},
};

const Command report_command = {
    .name = "report",
    .operands = "[RUN | PATH...]",
    .summary = "show where a run's time goes",
    .description =
        "Shows where a run's time goes. RUN is an id, a name, latest (the default), latest~N or "
        "tag:KEY=VALUE. "
        "Given profile files instead, it reads them and leaves nothing behind. Analyses may be combined.",
    .groups = (const OptionGroup[]){{"Analyses", analysis_options, list_analyses},
                                    {"Rows", order_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {"Reading files", reading_options},
                                    {0}},
    .examples = examples,
    .names = NAMES_RUN_OR_FILE,
    .run = run,
};
