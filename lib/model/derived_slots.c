#include "lib/model/derived_slots.h"

#include "lib/model/derive.h"

const DerivedSlots propagated_arc_times = {
    .run_flag = RUN_ARCS_PROPAGATED,
    .kind = KIND_ARC,
    .slots = 1U << SLOT_SELF | 1U << SLOT_CHILDREN,
    .needed_kind = KIND_ROUTINE,
    .derive = derive_from_arcs,
};

const DerivedSlots *run_derived_slots(const Run *run, Kind kind)
{
    static const DerivedSlots *const all[] = {&propagated_arc_times};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (all[i]->kind == kind && run->flags & all[i]->run_flag)
            return all[i];
    }
    return NULL;
}

unsigned run_packed_slots(const Run *run, Kind kind)
{
    const unsigned all_slots = (1U << kind_slots(kind)) - 1;
    const DerivedSlots *derived = run_derived_slots(run, kind);
    return derived ? all_slots & ~derived->slots : all_slots;
}
