/* Listings as the table `annotation`, for every form but the terminal's. */
#pragma once

#include "lib/document/listing.h"
#include "lib/document/table.h"

/* For listings that have the further counters of `like`. */
Table *listing_table_create(const char *title, const Listing *like);

/* Adds the lines that are not folded. The table keeps its own copy of their text. */
void listing_table_add(Table *table, const Listing *listing);

/* A table of one listing, which says what it lists and how much that weighs. */
Table *listing_table_titled(const Listing *listing, Unit unit);
