/* Within lib/store: one way to search a lookup table. It serves one loop of a query, and so one cursor at a
 * time. lookup_table.c says what slices are, and when they are copied. */
#pragma once

#include "lib/store/statement.h"

/* " INTEGER", " TEXT" or "": a column has one type in all the documented tables. Figures have none, as they
 * may be whole or not. */
const char *declared_type_of(const char *column);

/* What declares a virtual table with the documented columns of those names. The caller frees it. */
char *declaration_of(const GPtrArray *columns);

typedef struct {
    const char *column;
    const char *relation; /* "=" or "IS" */
    const char *collation;
    bool names_slice;
} LookupKey;

typedef struct LookupPlan LookupPlan;

/* `used` has a bit for each of the source's columns that the query reads. The source's name is borrowed. */
LookupPlan *lookup_plan_create(Store *store, const char *source, const GPtrArray *columns, uint64_t used);
void lookup_plan_destroy(LookupPlan *plan);

void lookup_plan_add_key(LookupPlan *plan, const LookupKey *key);

/* Takes a value for each key, in order. Gives a statement of the plan's, ready to step through the rows. */
Statement *lookup_plan_search(LookupPlan *plan, sqlite3_value **values, GError **error);

/* Where in those rows a column of the source is. */
int lookup_plan_place(const LookupPlan *plan, int column);
