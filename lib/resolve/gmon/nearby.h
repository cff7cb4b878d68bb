/* The files around a profile that could be its program. */
#pragma once

#include <glib.h>

typedef enum {
    REACH_USUAL, /* the profile's folder and the working one, and their build folders */
    REACH_WIDE,  /* also the folder above the profile, and every folder of a build tree */
} Reach;

/* Their paths, nearest first. A file with several names is listed once. */
GPtrArray *list_nearby_programs(const char *profile_path, Reach reach);
