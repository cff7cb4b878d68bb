/* Cube's regions and cnodes as routines and call paths. */
#pragma once

#include "formats/read/cube/anchor.h"
#include "formats/reading.h"

typedef struct {
    Id path; /* NO_ID if the node only repeats what others hold */
    Id routine;
    TreeNode included_in; /* the node whose inclusive value holds this one's, or TREE_ROOT */
    bool is_sampled;      /* it was found by unwinding, so that its visits are unknown */
} CubePath;

/* A CubePath for each node. The caller frees the array. Also names the run's program. */
CubePath *cube_paths_create(const CubeAnchor *anchor, Reading *reading);

/* By node: whether its routine is that of one of `nodes` (TreeNode), or of a node above one. The caller frees
 * the array. */
bool *cube_paths_of_same_routines(const CubeAnchor *anchor, const CubePath *paths, const GArray *nodes);
