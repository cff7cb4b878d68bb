#include "lib/document/picture.h"

#include "lib/model/namesakes.h"
#include "lib/util/visible.h"

Picture *picture_create(const Run *run, const Document *document)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){.run = run,
                         .document = document,
                         .runs[SIDE_NEW] = 1,
                         .catalog = catalog_create(),
                         .boxes = g_array_new(FALSE, TRUE, sizeof(Box)),
                         .arrows = g_array_new(FALSE, FALSE, sizeof(Arrow)),
                         .spots = g_array_new(FALSE, FALSE, sizeof(Spot)),
                         .frames = g_array_new(FALSE, TRUE, sizeof(Frame)),
                         .path_remarks = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_size(picture->boxes, 1);
    g_array_set_size(picture->frames, 1);
    return picture;
}

void picture_destroy(Picture *picture)
{
    if (!picture)
        return;
    catalog_destroy(picture->catalog);
    g_array_unref(picture->boxes);
    g_array_unref(picture->arrows);
    g_array_unref(picture->spots);
    g_array_unref(picture->frames);
    g_ptr_array_unref(picture->path_remarks);
    g_free(picture);
}

void picture_follow_catalog(Picture *picture)
{
    const Box box = {.self = FIGURE_UNKNOWN, .total = FIGURE_UNKNOWN, .calls = FIGURE_UNKNOWN};
    while (picture->boxes->len <= catalog_last_routine(picture->catalog))
        g_array_append_val(picture->boxes, box);
    while (picture->frames->len <= catalog_last_item(picture->catalog, KIND_PATH)) {
        const ItemKey *key = &catalog_item(picture->catalog, KIND_PATH, picture->frames->len)->key;
        const Frame frame = {key->parent, key->routine,
                             .depth = picture_frame(picture, key->parent)->depth + 1};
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
    const Id id =
        catalog_add_item(picture->catalog, KIND_PATH, (ItemKey){.parent = parent, .routine = routine});
    picture_follow_catalog(picture);
    return id;
}

static char *plain_label(const Routine *routine)
{
    GString *label = g_string_new(NULL);
    if (event_is_statement(routine->type))
        g_string_append_c(g_string_ascii_up(g_string_append(label, event_type_name(routine->type))), ' ');
    append_visible(label, routine->name);
    return g_string_free(label, FALSE);
}

/* Other tools go by names alone, and would add namesakes together. So a label that is still taken gets a
 * number. */
static void label_boxes(Picture *picture)
{
    g_autoptr(Namesakes) namesakes = namesakes_create();
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (Id id = 1; id < picture->boxes->len; id++) {
        const Routine *routine = catalog_routine(picture->catalog, id);
        Box *box = picture_box(picture, id);
        g_autofree char *plain = plain_label(routine);
        box->label = catalog_keep(picture->catalog, plain);
        namesakes_add(namesakes, box->label, routine);
        g_hash_table_add(taken, (gpointer)box->label);
    }
    for (Id id = 1; id < picture->boxes->len; id++) {
        Box *box = picture_box(picture, id);
        if (!namesakes_share(namesakes, box->label))
            continue;
        g_autofree char *marked = namesake_label(box->label, catalog_routine(picture->catalog, id));
        g_autoptr(GString) label = g_string_new(NULL);
        append_visible(label, marked);
        if (g_hash_table_contains(taken, label->str))
            g_string_append_printf(label, " #%u", id);
        box->label = catalog_keep(picture->catalog, label->str);
        g_hash_table_add(taken, (gpointer)box->label);
    }
}

static int compare_labels_falling(gconstpointer a, gconstpointer b, gpointer picture)
{
    return strcmp(picture_box(picture, picture_frame(picture, *(const Id *)b)->routine)->label,
                  picture_box(picture, picture_frame(picture, *(const Id *)a)->routine)->label);
}

void picture_finish(Picture *picture)
{
    label_boxes(picture);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id id = 0; id < picture->frames->len; id++) {
        picture_frame(picture, id)->first_child = NO_ID;
        if (id)
            g_array_append_val(order, id);
    }
    g_array_sort_with_data(order, compare_labels_falling, picture);
    for (guint i = 0; i < order->len; i++) {
        const Id id = g_array_index(order, Id, i);
        Frame *frame = picture_frame(picture, id), *parent = picture_frame(picture, frame->parent);
        frame->next_sibling = parent->first_child;
        parent->first_child = id;
    }
}

Id picture_next_frame(const Picture *picture, Id frame, bool descend)
{
    if (descend && picture_frame(picture, frame)->first_child)
        return picture_frame(picture, frame)->first_child;
    while (frame && !picture_frame(picture, frame)->next_sibling)
        frame = picture_frame(picture, frame)->parent;
    return picture_frame(picture, frame)->next_sibling;
}

Figure box_weight(const Box *box)
{
    return figure_or_zero(MAX(box->total, box->self));
}

static int compare_boxes(gconstpointer left, gconstpointer right, gpointer picture)
{
    const Box *a = picture_box(picture, *(const Id *)left), *b = picture_box(picture, *(const Id *)right);
    int order = COMPARE(box_weight(b), box_weight(a));
    order = order ? order : COMPARE(b->calls, a->calls);
    return order ? order : strcmp(a->label, b->label);
}

GArray *picture_heaviest(const Picture *picture)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id id = 1; id < picture->boxes->len; id++) {
        if (picture_box(picture, id)->listed)
            g_array_append_val(order, id);
    }
    g_array_sort_with_data(order, compare_boxes, (gpointer)picture);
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
        return (Words){.text = ""};
    return amount_words((double)calls / picture->divisor, UNIT_NUMBER);
}

Figure divide_next(Divider *divider, Figure figure)
{
    if (!figure_known(figure))
        return figure;
    divider->carried += figure % divider->divisor;
    const bool up = 2 * divider->carried >= divider->divisor;
    divider->carried -= up ? divider->divisor : 0;
    return figure / divider->divisor + up;
}
