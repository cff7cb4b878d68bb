/* The frames of a picture: its call paths. Private to depict.c. */
#pragma once

#include "lib/document/picture.h"
#include "lib/select/view.h"

typedef struct {
    View *view; /* with peers and threads combined, and no row cut */
    Picture *picture;
    unsigned parts;  /* PicturePart */
    Id *picture_ids; /* by routine of the view; NO_ID until it is added */
} PictureBuilder;

/* Finds or adds the picture's copy of one of the view's routines. */
static inline Id builder_add_routine(const PictureBuilder *builder, Id routine)
{
    if (!builder->picture_ids[routine]) {
        builder->picture_ids[routine] =
            picture_add_routine(builder->picture, catalog_routine(builder->view->catalog, routine));
    }
    return builder->picture_ids[routine];
}

/* Of a sum over the selected peers. */
static inline Figure builder_average(const PictureBuilder *builder, Figure sum)
{
    return divide_rounded(sum, view_divisor(builder->view));
}

/* The picture's routines must still hold sums over the peers. The frames are left as averages. */
bool depict_frames(const PictureBuilder *builder, GError **error);

/* For PICTURE_CALL_TREE, in its place. */
bool depict_frames_of_calls(const PictureBuilder *builder, GError **error);
