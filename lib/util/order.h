/* For functions that order things as strcmp does. */
#pragma once

/* -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
