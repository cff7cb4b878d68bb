#include "cmd/common/output.h"

#include "lib/render/shown_names.h"

#include <string.h>

/* A value of --format. It has one of the two functions. */
typedef struct {
    const char *name;
    bool for_people;
    bool has_short_names; /* beside the whole ones, in a form for programs */
    void (*render)(const Document *document, const Style *style, FILE *out);
    void (*render_illustrated)(const Document *document, const Illustrations *illustrations,
                               const Style *style, FILE *out);
} Renderer;

static const Renderer renderers[] = {
    {.name = "table", .for_people = true, .render = render_text},
    {.name = "markdown", .for_people = true, .render = render_markdown},
    {.name = "html", .for_people = true, .render_illustrated = render_page},
    {.name = "csv", .has_short_names = true, .render = render_csv},
    {.name = "json", .has_short_names = true, .render = render_json},
    {.name = "junit", .render = render_junit},
    {.name = "github", .render = render_github},
};

const char *format_of(const Arguments *arguments)
{
    return given(arguments, "format") ? value_of(arguments, "format") : "table";
}

static const Renderer *renderer_of(const Arguments *arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        if (strcmp(renderers[i].name, format_of(arguments)) == 0)
            return &renderers[i];
    }
    g_error("--format %s has no renderer", format_of(arguments));
}

bool format_is_for_people(const Arguments *arguments)
{
    return renderer_of(arguments)->for_people;
}

bool format_is_page(const Arguments *arguments)
{
    return renderer_of(arguments)->render_illustrated != NULL;
}

void print_warnings(const Document *document)
{
    for (guint i = 0; i < document->warnings->len; i++)
        say("%s", (const char *)document->warnings->pdata[i]);
}

/* People read these under the tables; a form for programs has no place for them. */
static void warn_of_rows_left_out(const Document *document)
{
    for (guint i = 0; i < document->tables->len; i++) {
        const Table *table = document->tables->pdata[i];
        if (table->left_out)
            say("%s", table->left_out);
    }
}

typedef struct {
    const Renderer *renderer;
    const Document *document;
    const Illustrations *illustrations;
    Style style;
} Rendering;

static bool write_document(FILE *out, void *context, GError **error)
{
    (void)error;
    const Rendering *rendering = context;
    const Renderer *renderer = rendering->renderer;
    if (renderer->render_illustrated) {
        renderer->render_illustrated(rendering->document, rendering->illustrations, &rendering->style, out);
    } else {
        renderer->render(rendering->document, &rendering->style, out);
    }
    return true;
}

bool print_illustrated(const Arguments *arguments, const Document *document,
                       const Illustrations *illustrations, GError **error)
{
    Rendering rendering = {
        .renderer = renderer_of(arguments),
        .document = document,
        .illustrations = illustrations,
    };
    if (!style_from(arguments, &rendering.style, error))
        return false;
    g_autoptr(ShortNames) names = NULL;
    if (rendering.renderer->for_people ? !given(arguments, "full-names")
                                       : rendering.renderer->has_short_names)
        names = shown_names(document, illustrations);
    rendering.style.names = names;
    if (!write_output(arguments, write_document, &rendering, error))
        return false;
    if (!rendering.renderer->for_people)
        warn_of_rows_left_out(document);
    print_warnings(document);
    return true;
}

bool print_document(const Arguments *arguments, const Document *document, GError **error)
{
    const Illustrations none = {0};
    return print_illustrated(arguments, document, &none, error);
}
