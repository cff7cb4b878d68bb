#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "cmd/common/page.h"
#include "lib/report/analysis.h"
#include "lib/report/layout.h"

static bool run_analysis(const Analysis *analysis, View *view, bool optional, GError **error)
{
    if (view->selection->focus && !analysis->follows_focus) {
        return optional ||
               fail(error, ERROR_USAGE,
                    "--focus follows call paths, which --%s does not have; --match filters by name",
                    analysis->option);
    }
    g_autoptr(GError) cause = NULL;
    if (analysis->run(view, &cause) || (optional && cause->code == ERROR_NO_DATA))
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&cause), "--%s: ", analysis->option);
    return false;
}

static bool names_analyses(const Arguments *arguments)
{
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        if (given(arguments, (*analysis)->option))
            return true;
    }
    return false;
}

/* `selection` is the view's. A page lists every routine, so that its search finds any. */
static bool run_analyses(const Arguments *arguments, View *view, Selection *selection, GError **error)
{
    static const char *const on_a_page[] = {"routines",  "statements",      "loops",
                                            "imbalance", "comm-statements", NULL};
    const bool any = names_analyses(arguments), page = format_is_page(arguments);
    const bool every_routine =
        page && !given(arguments, "item") && selection->statistic != STATISTIC_PER_PEER;
    const ItemLimit items = selection->items;
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        const char *option = (*analysis)->option;
        const bool named = given(arguments, option),
                   usual = page && !any && g_strv_contains(on_a_page, option);
        selection->items =
            every_routine && strcmp(option, "routines") == 0 ? (ItemLimit){ITEMS_ALL, 0} : items;
        if ((named || usual || given(arguments, "all")) && !run_analysis(*analysis, view, !named, error))
            return false;
    }
    if (any || view->document->tables->len)
        return true;
    for (const Analysis *const *analysis = analyses_default(view->dataset); *analysis; analysis++) {
        if (!run_analysis(*analysis, view, false, error))
            return false;
    }
    return true;
}

static bool print_layout(const Arguments *arguments, View *view, OpenRun *run, GError **error)
{
    if (given(arguments, "format"))
        return fail(error, ERROR_USAGE, "--layout is a form of its own, and does not go with --format");
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        if (given(arguments, (*analysis)->option) &&
            !g_strv_contains((const char *const[]){"routines", "call-graph", "loops", NULL},
                             (*analysis)->option))
            return fail(error, ERROR_USAGE, "no --layout has a table for --%s", (*analysis)->option);
    }
    const bool flat = given(arguments, "routines"), graph = given(arguments, "call-graph");
    g_autoptr(GString) text = g_string_new(NULL);
    if (!lay_out_view(view, layouts_all()[choice_of(arguments, "layout")],
                      (LayoutPage){.flat = flat || !graph, .graph = graph || !flat}, text, error))
        return false;
    release_store(run);
    if (!write_output(arguments, write_text, text, error))
        return false;
    print_warnings(view->document);
    return true;
}

static ResolveDepth depth_needed(const Arguments *arguments, const Selection *selection)
{
    static const char *const by_routine[] = {"routines", "call-graph", "call-trace", NULL};
    if (given(arguments, "all") || selection->inlines || format_is_page(arguments))
        return RESOLVE_ALL;
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        if (given(arguments, (*analysis)->option) && !g_strv_contains(by_routine, (*analysis)->option))
            return RESOLVE_ALL;
    }
    const bool shows_places = !selection->for_people || selection->long_listing || selection->file_path ||
                              selection->file_list || given(arguments, "call-trace");
    return shows_places ? RESOLVE_ROUTINES : RESOLVE_NAMES;
}

static bool report(const Arguments *arguments, GError **error)
{
    g_auto(Selection) selection = {0};
    g_auto(OpenRun) run = {0};
    if (!selection_from(arguments, &selection, error) ||
        !open_run(arguments, arguments->operands, depth_needed(arguments, &selection), &run, error))
        return false;
    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = view_create(run.dataset, &selection, document, error);
    if (!view || !describe_run(view, error))
        return false;
    if (given(arguments, "layout"))
        return print_layout(arguments, view, &run, error);
    say_options(arguments, document);
    if (!run_analyses(arguments, view, &selection, error)) {
        print_warnings(document); /* they often say why the data is missing */
        return false;
    }
    g_auto(Illustrations) illustrations = {0};
    if (format_is_page(arguments) && !illustrate_run(arguments, view, &illustrations, error))
        return false;
    release_store(&run);
    return print_illustrated(arguments, document, &illustrations, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return report(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static void list_analyses(GArray *options)
{
    static const char *const directions[] = {"forward", "backward", NULL};
    for (const Analysis *const *analysis = analyses_all(); *analysis; analysis++) {
        Option option = {(*analysis)->option, NULL, (*analysis)->summary};
        if (strcmp(option.name, "call-trace") == 0)
            option = (Option){option.name, "DIRECTION", option.help, directions, .value_optional = true};
        g_array_append_val(options, option);
    }
}

static void list_layouts(GPtrArray *choices)
{
    for (const Layout *const *layout = layouts_all(); *layout; layout++)
        g_ptr_array_add(choices, (gpointer)(*layout)->name);
}

static const Option analysis_options[] = {
    {"inlines", NULL, "in the flat profile, give inlined routines rows of their own"},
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
    .examples =
        (const char *const[]){
            "profkit report", "the flat profile of the latest run", "profkit report gmon.out --statements",
            "the hot lines of a profile, without a store", "profkit report --call-trace forward --depth 5",
            "the heaviest call paths", "profkit report --peer-ids 0-3 --statistics per-peer --format csv",
            "four ranks, each on its own", "profkit report --format html -o profile.html",
            "one page with a flame graph, callers and source", NULL},
    .names = NAMES_RUN_OR_FILE,
    .run = run,
};
