#include "lib/document/picture.h"

#include "lib/model/contained.h"
#include "lib/model/namesakes.h"
#include "lib/util/visible.h"

Picture *picture_create(const Run *run, const Counter *counter, const Document *document)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){
        .run = run,
        .counter = counter,
        .document = document,
        .catalog = catalog_create(),
        .routines = g_array_new(FALSE, TRUE, sizeof(PictureRoutine)),
        .arcs = g_array_new(FALSE, FALSE, sizeof(PictureArc)),
        .lines = g_array_new(FALSE, FALSE, sizeof(PictureLine)),
        .frames = g_array_new(FALSE, TRUE, sizeof(Frame)),
        .tree = tree_create(),
        .runs[SIDE_NEW] = 1,
        .path_remarks = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_size(picture->routines, NO_ID + 1);
    g_array_set_size(picture->frames, TREE_ROOT + 1);
    return picture;
}

void picture_destroy(Picture *picture)
{
    if (!picture)
        return;
    catalog_destroy(picture->catalog);
    g_array_unref(picture->routines);
    g_array_unref(picture->arcs);
    g_array_unref(picture->lines);
    g_array_unref(picture->frames);
    tree_destroy(picture->tree);
    g_ptr_array_unref(picture->path_remarks);
    g_free(picture);
}

void picture_follow_catalog(Picture *picture)
{
    const PictureRoutine unmeasured = {
        .self = FIGURE_UNKNOWN, .total = FIGURE_UNKNOWN, .calls = FIGURE_UNKNOWN};
    for (Id id = picture->routines->len; id <= catalog_last_routine(picture->catalog); id++)
        g_array_append_val(picture->routines, unmeasured);
    for (Id id = picture->frames->len; id <= catalog_last_item(picture->catalog, KIND_PATH); id++) {
        const ItemKey *key = &catalog_item(picture->catalog, KIND_PATH, id)->key;
        const Frame frame = {
            .parent = key->parent,
            .routine = key->routine,
            .depth = picture_frame(picture, key->parent)->depth + 1,
        };
        g_array_append_val(picture->frames, frame);
    }
}

Id picture_add_routine(Picture *picture, const Routine *routine)
{
    const Id id = catalog_add_routine(picture->catalog, routine);
    picture_follow_catalog(picture);
    return id;
}

Id picture_add_frame(Picture *picture, Id parent, Id routine)
{
    const ItemKey key = {.parent = parent, .routine = routine};
    const Id id = catalog_add_item(picture->catalog, KIND_PATH, key);
    picture_follow_catalog(picture);
    return id;
}

/* "solve", or "DO solve" for a statement. The catalog keeps it. */
static const char *plain_label(Catalog *catalog, const Routine *routine)
{
    g_autoptr(GString) label = g_string_new(NULL);
    if (event_is_statement(routine->type)) {
        g_autofree char *type = g_ascii_strup(event_type_name(routine->type), -1);
        g_string_append_printf(label, "%s ", type);
    }
    append_visible(label, routine->name);
    return catalog_keep(catalog, label->str);
}

/* A namesake's label, with its id as well if even that is `taken`. The catalog keeps it. */
static const char *unique_label(Catalog *catalog, const char *plain, const Routine *routine,
                                GHashTable *taken)
{
    g_autofree char *marked = namesake_label(plain, routine);
    g_autoptr(GString) label = g_string_new(NULL);
    append_visible(label, marked);
    if (g_hash_table_contains(taken, label->str))
        g_string_append_printf(label, " #%u", routine->id);
    return catalog_keep(catalog, label->str);
}

/* Other tools go by names alone, and would add namesakes together. */
static void label_routines(Picture *picture)
{
    g_autoptr(Namesakes) namesakes = namesakes_create();
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (Id id = 1; id < picture->routines->len; id++) {
        const Routine *routine = catalog_routine(picture->catalog, id);
        const char *label = plain_label(picture->catalog, routine);
        picture_routine(picture, id)->label = label;
        namesakes_add(namesakes, label, routine);
        g_hash_table_add(taken, (gpointer)label);
    }
    for (Id id = 1; id < picture->routines->len; id++) {
        const char *plain = picture_routine(picture, id)->label;
        if (!namesakes_share(namesakes, plain))
            continue;
        const char *label =
            unique_label(picture->catalog, plain, catalog_routine(picture->catalog, id), taken);
        picture_routine(picture, id)->label = label;
        g_hash_table_add(taken, (gpointer)label);
    }
}

static void name_hosts(Picture *picture)
{
    for (Id id = 1; id < picture->routines->len; id++) {
        PictureRoutine *routine = picture_routine(picture, id);
        g_autofree char *with_host = contained_name(catalog_routine(picture->catalog, id));
        g_autofree char *visible = with_host ? visible_text(with_host) : NULL;
        routine->shown_name = visible ? catalog_keep(picture->catalog, visible) : routine->label;
    }
}

void picture_list_names(const Picture *picture, GPtrArray *names)
{
    for (Id id = 1; id < picture->routines->len; id++)
        g_ptr_array_add(names, (gpointer)picture_routine(picture, id)->shown_name);
}

static const char *frame_label(const Picture *picture, Id frame)
{
    return picture_routine(picture, picture_frame(picture, frame)->routine)->label;
}

static int compare_labels_falling(gconstpointer left, gconstpointer right, gpointer picture)
{
    return strcmp(frame_label(picture, *(const Id *)right), frame_label(picture, *(const Id *)left));
}

static void link_frames(Picture *picture)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id id = TREE_ROOT + 1; id < picture->frames->len; id++)
        g_array_append_val(order, id);
    g_array_sort_with_data(order, compare_labels_falling, picture);
    tree_reset(picture->tree);
    for (guint i = 0; i < order->len; i++) {
        const Id id = g_array_index(order, Id, i);
        tree_prepend_child(picture->tree, picture_frame(picture, id)->parent, id);
    }
}

void picture_finish(Picture *picture)
{
    label_routines(picture);
    name_hosts(picture);
    link_frames(picture);
}

Figure picture_routine_weight(const PictureRoutine *routine)
{
    return figure_or_zero(MAX(routine->total, routine->self));
}

static int compare_heaviest_first(gconstpointer left, gconstpointer right, gpointer picture)
{
    const PictureRoutine *a = picture_routine(picture, *(const Id *)left);
    const PictureRoutine *b = picture_routine(picture, *(const Id *)right);
    if (picture_routine_weight(a) != picture_routine_weight(b))
        return COMPARE(picture_routine_weight(b), picture_routine_weight(a));
    if (a->calls != b->calls)
        return COMPARE(b->calls, a->calls);
    return strcmp(a->label, b->label);
}

GArray *picture_heaviest(const Picture *picture)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id id = 1; id < picture->routines->len; id++) {
        if (picture_routine(picture, id)->listed)
            g_array_append_val(order, id);
    }
    g_array_sort_with_data(order, compare_heaviest_first, (gpointer)picture);
    return order;
}

Words picture_words(const Picture *picture, Figure time)
{
    Words words = amount_words((double)time, picture->document->unit);
    g_strcanon(words.text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-:. ", '_');
    return words;
}

Words picture_calls(const Picture *picture, Figure calls)
{
    if (!figure_known(calls))
        return NO_WORDS;
    return amount_words((double)calls / picture->divisor, UNIT_NUMBER);
}
