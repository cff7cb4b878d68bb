/* Fortran's contained procedures, whose symbols from gfortran do not name their hosts. */
#pragma once

#include "lib/model/routine.h"

/* "solve::residual" for a procedure that `solve` contains; NULL for any other routine. The caller frees it.
 */
char *contained_name(const Routine *routine);
