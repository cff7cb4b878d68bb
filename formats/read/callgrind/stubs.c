/* Calls to shared libraries pass through stubs. Callgrind sees through those in .plt, but shows those in
 * .plt.got and .plt.sec as functions without a name or an object. As one routine, they would join every
 * caller to every library routine, in false cycles. So a call through a stub becomes a call of its target,
 * beside one of the stub that has only the stub's own cost, which is the same for each call. */
#include "formats/read/callgrind/costs.h"

typedef struct {
    CallgrindCall *onward; /* to its target; NULL if the function is no stub */
    bool has_second_target;
    GPtrArray *incoming; /* CallgrindCall; NULL if there is none */
} Stub;

static bool looks_like_stub(const CallgrindFunction *function)
{
    return !function->object && callgrind_is_nameless(function->symbol);
}

static void note_call(Stub *stubs, CallgrindCall *call)
{
    if (looks_like_stub(call->callee)) {
        Stub *stub = &stubs[call->callee->index];
        if (!stub->incoming)
            stub->incoming = g_ptr_array_new();
        g_ptr_array_add(stub->incoming, call);
    }
    /* The first call through a stub may also look its target up. */
    if (looks_like_stub(call->caller) && !g_str_has_prefix(call->callee->symbol, "_dl_runtime_resolve")) {
        Stub *stub = &stubs[call->caller->index];
        if (stub->onward)
            stub->has_second_target = true;
        stub->onward = call;
    }
}

static bool passes_on_every_call(const Stub *stub)
{
    if (!stub->onward || stub->has_second_target || looks_like_stub(stub->onward->callee))
        return false;
    Figure calls = 0;
    for (guint i = 0; i < stub->incoming->len; i++) {
        const CallgrindCall *call = stub->incoming->pdata[i];
        if (looks_like_stub(call->caller))
            return false;
        if (!figure_add(&calls, call->calls))
            return false;
    }
    return calls > 0 && calls == stub->onward->calls;
}

/* What the calls of the stub cost beyond its target; false on overflow. */
static bool find_own_cost(const Stub *stub, guint event, Figure *own)
{
    Figure whole = 0;
    for (guint i = 0; i < stub->incoming->len; i++) {
        const CallgrindCall *call = stub->incoming->pdata[i];
        if (!figure_add(&whole, call->inclusive[event]))
            return false;
    }
    *own = MAX(0, whole - stub->onward->inclusive[event]);
    return true;
}

static CallgrindCall *direct_call(CallgrindCosts *costs, const Stub *stub, const CallgrindCall *call)
{
    const CallgrindCall wanted = {.caller = call->caller, .callee = stub->onward->callee};
    return callgrind_costs_call(costs, &wanted);
}

static bool move_costs(CallgrindCosts *costs, const Stub *stub, guint event)
{
    Figure own_left = 0;
    if (!find_own_cost(stub, event, &own_left))
        return false;
    Figure calls_left = stub->onward->calls;
    for (guint i = 0; i < stub->incoming->len; i++) {
        CallgrindCall *call = stub->incoming->pdata[i];
        const WideFigure share =
            (WideFigure)own_left * (WideFigure)call->calls / (WideFigure)MAX(calls_left, 1);
        const Figure own = MIN((Figure)share, call->inclusive[event]);
        if (!figure_add(&direct_call(costs, stub, call)->inclusive[event], call->inclusive[event] - own))
            return false;
        call->inclusive[event] = own;
        own_left -= own;
        calls_left -= call->calls;
    }
    return true;
}

static bool bypass(CallgrindCosts *costs, const Stub *stub)
{
    for (guint event = 0; event < costs->events->len; event++) {
        if (!move_costs(costs, stub, event))
            return false;
    }
    for (guint i = 0; i < stub->incoming->len; i++) {
        const CallgrindCall *call = stub->incoming->pdata[i];
        if (!figure_add(&direct_call(costs, stub, call)->calls, call->calls))
            return false;
    }
    return true;
}

static void stub_clear(gpointer pointer)
{
    Stub *stub = pointer;
    g_clear_pointer(&stub->incoming, g_ptr_array_unref);
}

bool callgrind_bypass_stubs(CallgrindCosts *costs)
{
    g_autoptr(GArray) stubs = g_array_new(FALSE, TRUE, sizeof(Stub)); /* by function */
    g_array_set_clear_func(stubs, stub_clear);
    g_array_set_size(stubs, costs->functions->len);
    for (guint i = 0; i < costs->calls->len; i++)
        note_call(&g_array_index(stubs, Stub, 0), costs->calls->pdata[i]);

    g_autoptr(GHashTable) bypassed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stubs->len; i++) {
        const Stub *stub = &g_array_index(stubs, Stub, i);
        if (!stub->incoming || !passes_on_every_call(stub))
            continue;
        if (!bypass(costs, stub))
            return false;
        g_hash_table_add(bypassed, stub->onward);
        CallgrindFunction *function = costs->functions->pdata[i];
        function->reentered = false; /* it holds no nested calls */
    }
    callgrind_costs_remove_calls(costs, bypassed);
    return true;
}
