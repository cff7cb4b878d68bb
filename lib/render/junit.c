/* The findings of `check` as a JUnit report, with a test case for each named benchmark and, unless there are
 * several of those, for each finding. */
#include "lib/render/ci_finding.h"

#include <string.h>

typedef struct {
    GString *cases;
    guint tests;
    guint failures;
    guint skipped;
} Suite;

static void append_xml(GString *out, const char *text)
{
    g_autofree char *escaped = visible_markup(text);
    g_string_append(out, escaped);
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    append_xml(out, value);
    g_string_append_c(out, '"');
}

/* Leaves the element open for more attributes. */
static void start_case(Suite *suite, const char *class_name, const char *name)
{
    suite->tests++;
    g_string_append(suite->cases, "    <testcase");
    append_attribute(suite->cases, "classname", class_name);
    append_attribute(suite->cases, "name", name);
}

static void end_case_with(Suite *suite, const char *element, const char *message)
{
    GString *out = suite->cases;
    g_string_append_printf(out, ">\n      <%s", element);
    append_attribute(out, "message", message);
    g_string_append_c(out, '>');
    append_xml(out, message);
    g_string_append_printf(out, "</%s>\n    </testcase>\n", element);
}

static void pass_case(Suite *suite)
{
    g_string_append(suite->cases, "/>\n");
}

static void fail_case(Suite *suite, const char *message)
{
    suite->failures++;
    end_case_with(suite, "failure", message);
}

static void skip_case(Suite *suite, const char *message)
{
    suite->skipped++;
    end_case_with(suite, "skipped", message);
}

static bool is_in_seconds(const Document *document, const CiFinding *finding)
{
    static const char *const times[] = {"self", "total", "run", NULL};
    return unit_is_time(document->unit) && g_strv_contains(times, finding->metric);
}

static void add_finding(Suite *suite, const Document *document, const CiFinding *finding)
{
    g_autofree char *class_name =
        g_strconcat(finding->is_budget ? "profkit.budget." : "profkit.", finding->metric, NULL);
    start_case(suite, class_name, finding->label);
    if (finding->file)
        append_attribute(suite->cases, "file", finding->file);
    if (is_in_seconds(document, finding))
        g_string_append_printf(suite->cases, " time=\"%.6f\"", finding->new);

    if (finding->is_regression) {
        fail_case(suite, finding->message);
    } else if (finding->is_inconclusive) {
        skip_case(suite, finding->message);
    } else {
        pass_case(suite);
    }
}

static void add_benchmark(Suite *suite, const json_t *benchmark)
{
    const char *name = json_string_value(json_object_get(benchmark, "name"));
    const char *verdict = json_string_value(json_object_get(benchmark, "verdict"));
    const char *explanation = json_string_value(json_object_get(benchmark, "explanation"));
    start_case(suite, "profkit.benchmark", name ? name : "(unnamed)");
    if (strcmp(verdict, "pass") == 0) {
        pass_case(suite);
    } else if (strcmp(verdict, "regression") == 0) {
        fail_case(suite, explanation);
    } else {
        skip_case(suite, explanation);
    }
}

static void add_findings(Suite *suite, const Document *document, const Style *style)
{
    if (!ci_has_baseline(document)) {
        start_case(suite, "profkit", "baseline");
        skip_case(suite, "There is no baseline, so nothing was compared.");
    } else if (ci_finding_count(document) == 0) {
        /* Services take a report without cases for an error. */
        start_case(suite, "profkit", "baseline");
        pass_case(suite);
    }
    for (guint row = 0; row < ci_finding_count(document); row++) {
        g_auto(CiFinding) finding = ci_finding_read(document, style, row);
        add_finding(suite, document, &finding);
    }
}

void render_junit(const Document *document, const Style *style, FILE *out)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite suite = {.cases = cases};
    const json_t *benchmarks = json_object_get(document->properties, "benchmarks");
    const bool has_several = json_array_size(benchmarks) > 1;
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        if (has_several || json_is_string(json_object_get(benchmark, "name")))
            add_benchmark(&suite, benchmark);
    }
    if (!has_several)
        add_findings(&suite, document, style);
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites>\n"
            "  <testsuite name=\"profkit\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n"
            "%s"
            "  </testsuite>\n"
            "</testsuites>\n",
            suite.tests, suite.failures, suite.skipped, cases->str);
}
