#include "lib/import/unused_counter.h"

#include "formats/format.h"

void drop_unused_counter(Dataset *primary)
{
    const Format *format = format_named(primary->run->format);
    if (!format || !format->optional_counter)
        return;
    Dataset *optional = dataset_find_counter(primary, format->optional_counter);
    if (optional && optional != primary && !dataset_has(optional, KIND_ROUTINE))
        dataset_remove_counter(optional);
}
