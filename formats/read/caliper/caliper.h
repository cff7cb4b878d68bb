/* Caliper's data model, which its two syntaxes share. A row is a list of entries, each an attribute with a
 * value. Users choose the attributes, so a file is gone through twice: first to see which of them hold
 * figures, and then to add those up. */
#pragma once

#include "formats/format.h"

/* What an attribute's values are to us. */
typedef enum {
    USE_NOTHING,
    USE_FIGURE,
    USE_REGION,
    USE_STACK_FRAME,
    USE_SAMPLED_ROUTINE,
    USE_SAMPLED_LINE,
    USE_SAMPLED_MODULE,
    USE_RANK,
    USE_THREAD_NUMBER,
    USE_THREAD_HANDLE,
    USE_CHANNEL,
    USE_REGION_END, /* in a trace, the row is that of leaving a region */
} AttributeUse;

typedef struct {
    char *name; /* a chain of operations that ends in what was measured: "avg#inclusive#sum#time.duration" */
    char *unit; /* or NULL */
    bool hidden;
    bool nested; /* its values make the path of regions */
    AttributeUse use;

    /* What the survey found. */
    bool in_rows;
    bool has_fractions;
    bool has_other_values; /* some are negative, or no numbers */

    /* Of the row that is being added. */
    uint64_t row;
    double value;
} Attribute;

typedef struct {
    Attribute *attribute;
    const char *text; /* NULL if the syntax gave a number */
    double number;    /* NAN if it is none */
} Entry;

Entry caliper_entry_of_text(Attribute *attribute, const char *text);

typedef struct CaliperProfile CaliperProfile;

CaliperProfile *caliper_profile_create(Reading *reading);
void caliper_profile_destroy(CaliperProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaliperProfile, caliper_profile_destroy)

/* Copies the attribute with its texts, and works out its use. The copy belongs to the profile. */
Attribute *caliper_add_attribute(CaliperProfile *profile, const Attribute *attribute);

/* The first pass. Entries are Entry, outermost first. */
void caliper_survey_row(CaliperProfile *profile, const GArray *entries);
void caliper_add_global(CaliperProfile *profile, const char *name, const char *value);
bool caliper_finish_survey(CaliperProfile *profile, GError **error);

/* Whether the rows are statistics over ranks. Ask after the survey. */
bool caliper_is_reduced(const CaliperProfile *profile);

/* The second pass. */
bool caliper_add_row(CaliperProfile *profile, const GArray *entries, GError **error);
bool caliper_finish(CaliperProfile *profile, GError **error);
