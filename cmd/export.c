#include "formats/export/export.h"
#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/other_counters.h"
#include "cmd/common/output.h"
#include "lib/render/shown_names.h"
#include "lib/report/depict.h"
#include "lib/report/describe.h"
#include "lib/select/counter_list.h"
#include "lib/util/suggest.h"

#define USUAL_THRESHOLDS ((Thresholds){.node = 0.5, .edge = 0.1})

typedef struct {
    const Exporter *exporter;
    Thresholds thresholds;
    GPtrArray *pictures; /* the chosen counter's first */
    const GArray *layers;
    const ShortNames *names;
} ExportRequest;

/* "a, b or c" */
static char *name_exporters(bool only_with_thresholds)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Exporter *const *exporter = exporters_all(); *exporter; exporter++) {
        if ((*exporter)->has_thresholds || !only_with_thresholds)
            g_ptr_array_add(names, (gpointer)(*exporter)->name);
    }
    return alternatives_words(names);
}

static bool parse_percentage(const char *text, double *percent)
{
    char *end = NULL;
    *percent = g_ascii_strtod(text, &end);
    const bool is_number = end != text && (*end == '\0' || strcmp(end, "%") == 0);
    return is_number && *percent >= 0 && *percent <= 100;
}

/* Leaves *percent alone if the option is not given. */
static bool threshold_from(const Arguments *arguments, const char *name, const Exporter *exporter,
                           double *percent, GError **error)
{
    const char *text = value_of(arguments, name);
    if (!text)
        return true;
    if (!exporter->has_thresholds) {
        g_autofree char *names = name_exporters(true);
        return fail(error, ERROR_USAGE, "--%s is for --to %s; the other formats keep all of the time", name,
                    names);
    }
    if (!parse_percentage(text, percent))
        return fail(error, ERROR_USAGE, "--%s takes a percentage from 0 to 100, not '%s'", name, text);
    return true;
}

static bool request_from(const Arguments *arguments, ExportRequest *request, GError **error)
{
    if (!given(arguments, "to")) {
        g_autofree char *names = name_exporters(false);
        return fail(error, ERROR_USAGE, "export needs --to FORMAT: %s", names);
    }
    if (g_strcmp0(value_of(arguments, "threads"), "split") == 0)
        return fail(error, ERROR_USAGE, "an export has one figure for all threads; use --threads sum or max");
    const Exporter *exporter = exporters_all()[choice_of(arguments, "to")];
    if (exporter->binary && output_is_terminal(arguments))
        return fail(error, ERROR_USAGE, "%s is a binary format; name a file with -o", exporter->name);

    *request = (ExportRequest){.exporter = exporter, .thresholds = USUAL_THRESHOLDS};
    if (!threshold_from(arguments, "node-threshold", exporter, &request->thresholds.node, error))
        return false;
    return threshold_from(arguments, "edge-threshold", exporter, &request->thresholds.edge, error);
}

static bool require_self_times(const View *view, GError **error)
{
    if (dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF))
        return true;
    return fail(error, ERROR_NO_DATA,
                "this run (%s) has no self times of routines to export; they come from gmon.out, "
                "region timers, perf or `profkit record`",
                view->run->format);
}

static bool add_picture(View *view, void *context, GError **error)
{
    const ExportRequest *request = context;
    if (!require_self_times(view, error))
        return false;
    Picture *picture = depict(view, request->exporter->parts, error);
    if (!picture)
        return false;
    g_ptr_array_add(request->pictures, picture);
    char *remark = request->exporter->whole_numbers ? export_scale_remark(view->counter) : NULL;
    if (remark) {
        const Picture *first = request->pictures->pdata[0];
        g_ptr_array_add(first->path_remarks, remark);
    }
    return true;
}

static bool write_export(FILE *out, void *context, GError **error)
{
    const ExportRequest *request = context;
    const Export export = {.picture = request->pictures->pdata[0],
                           .layers = request->layers,
                           .thresholds = request->thresholds,
                           .names = request->names,
                           .out = out};
    return request->exporter->write(&export, error);
}

/* Most exports say these things too, but their viewers hide them. */
static void warn_of_estimates(const Picture *picture, Document *document)
{
    for (guint i = 0; i < picture->path_remarks->len; i++)
        document_warn(document, "%s", (const char *)picture->path_remarks->pdata[i]);
    if (picture->arc_remark)
        document_warn(document, "%s", picture->arc_remark);
    if (picture_total(picture) == 0) {
        document_warn(document, "the export holds no %s: %s", unit_wording(document->unit).noun,
                      picture->whole ? "the filters leave none" : "the run has none");
    }
}

static bool export_run(const Arguments *arguments, GError **error)
{
    ExportRequest request;
    if (!request_from(arguments, &request, error))
        return false;
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    selection.folds_runtimes = folds_runtimes(arguments, false);
    g_auto(OpenRun) run = {0};
    if (!open_run(arguments, arguments->operands, RESOLVE_ALL, &run, error))
        return false;

    Dataset *dataset = counter_list_parse_one(run.dataset, selection.counters, error);
    if (!dataset)
        return false;
    g_autoptr(Document) document = document_create();
    g_autoptr(View) view = view_create(dataset, &selection, document, error);
    if (!view)
        return false;
    if (!describe_run(view, error))
        return false;
    say_options(arguments, document);

    g_auto(OtherCounters) others = {0};
    g_autoptr(GPtrArray) pictures = g_ptr_array_new_with_free_func((GDestroyNotify)picture_destroy);
    request.pictures = pictures;
    if (!add_picture(view, &request, error))
        return false;
    g_autoptr(GArray) layers = NULL;
    if (request.exporter->takes_all_counters) {
        if (!visit_other_counters(arguments, view, add_picture, &request, &others, error))
            return false;
        layers = layers_create(pictures);
    }
    release_store(&run);

    request.layers = layers;
    g_autoptr(ShortNames) names = NULL;
    if (request.exporter->is_drawing && !selection.full_names)
        names = shown_names(document, &(Illustrations){.picture = pictures->pdata[0]});
    request.names = names;
    if (!write_output(arguments, write_export, &request, error))
        return false;
    warn_of_estimates(pictures->pdata[0], document);
    print_warnings(document);
    return true;
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return export_run(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static void list_exporters(GPtrArray *choices)
{
    for (const Exporter *const *exporter = exporters_all(); *exporter; exporter++)
        g_ptr_array_add(choices, (gpointer)(*exporter)->name);
}

static const Option export_options[] = {
    {"to", "FORMAT", "what to write", .list_choices = list_exporters},
    COUNTER_OPTION,
    {"node-threshold", "PERCENT", "dot: leave out routines with less of the time; 0.5 by default"},
    {"edge-threshold", "PERCENT", "dot: leave out calls with less of the time; 0.1 by default"},
    {"full-names", NULL, "flamegraph and dot: whole C++ names, with types and arguments"},
    {"statistics", "RULE", "how peers are combined; their average by default", CHOICES("average", "sum")},
    OUTPUT_OPTION,
    STORE_OPTION,
    {0},
};

static const Example examples[] = {
    {"profkit export --to flamegraph -o flame.svg", "a flame graph of the latest run"},
    {"profkit export --to dot --focus solve | dot -Tsvg -o calls.svg",
     "the calls that lead to solve and from it"},
    {"profkit export --to pprof --peer-ids 3 -o rank3.pb.gz", "one rank, for pprof"},
    {0},
};

const Command export_command = {
    .name = "export",
    .operands = "[RUN | PATH...] --to FORMAT",
    .summary = "write a run as a flame graph, a call graph or another tool's file",
    .description =
        "Writes a run as an SVG flame graph, a call graph for Graphviz, folded stacks, or a file for "
        "KCachegrind or pprof. Its times add up to those of `profkit report` with the same filters.",
    .groups =
        (const OptionGroup[]){
            {"Output", export_options}, {"Filters", filter_options}, {"Reading files", reading_options}, {0}},
    .examples = examples,
    .names = NAMES_RUN_OR_FILE,
    .run = run,
};
