#include "formats/read/callgrind/costs.h"

enum { TEXT_BLOCK_BYTES = 64 * 1024 };

static guint hash_fields(const void *first, const void *second, uint64_t number)
{
    const uint64_t mixed = (uint64_t)(uintptr_t)first * 0x9e3779b97f4a7c15U +
                           (uint64_t)(uintptr_t)second * 0xc2b2ae3d27d4eb4fU + number * 0x165667b19e3779f9U;
    return (guint)(mixed >> 32);
}

static guint function_hash(gconstpointer entry)
{
    const CallgrindFunction *function = entry;
    return hash_fields(function->symbol, function->file, function->thread + (uintptr_t)function->object);
}

static gboolean function_equal(gconstpointer left, gconstpointer right)
{
    const CallgrindFunction *a = left;
    const CallgrindFunction *b = right;
    return a->symbol == b->symbol && a->file == b->file && a->object == b->object && a->thread == b->thread &&
           a->reentered == b->reentered;
}

static guint line_hash(gconstpointer entry)
{
    const CallgrindLine *line = entry;
    return hash_fields(line->function, line->file, line->line);
}

static gboolean line_equal(gconstpointer left, gconstpointer right)
{
    return callgrind_lines_equal(left, right);
}

static guint call_hash(gconstpointer entry)
{
    const CallgrindCall *call = entry;
    return hash_fields(call->caller, call->callee, 0);
}

static gboolean call_equal(gconstpointer left, gconstpointer right)
{
    const CallgrindCall *a = left;
    const CallgrindCall *b = right;
    return a->caller == b->caller && a->callee == b->callee;
}

CallgrindCosts *callgrind_costs_create(void)
{
    CallgrindCosts *costs = g_new(CallgrindCosts, 1);
    *costs = (CallgrindCosts){
        .events = g_ptr_array_new(),
        .parts = g_hash_table_new(NULL, NULL),
        .functions = g_ptr_array_new_with_free_func(g_free),
        .lines = g_ptr_array_new_with_free_func(g_free),
        .calls = g_ptr_array_new_with_free_func(g_free),
        .texts = g_string_chunk_new(TEXT_BLOCK_BYTES),
        .function_set = g_hash_table_new(function_hash, function_equal),
        .line_set = g_hash_table_new(line_hash, line_equal),
        .call_set = g_hash_table_new(call_hash, call_equal),
    };
    return costs;
}

void callgrind_costs_destroy(CallgrindCosts *costs)
{
    if (!costs)
        return;
    g_hash_table_unref(costs->call_set);
    g_hash_table_unref(costs->line_set);
    g_hash_table_unref(costs->function_set);
    g_string_chunk_free(costs->texts);
    g_ptr_array_unref(costs->calls);
    g_ptr_array_unref(costs->lines);
    g_ptr_array_unref(costs->functions);
    g_hash_table_unref(costs->parts);
    g_ptr_array_unref(costs->events);
    g_free(costs);
}

const char *callgrind_costs_intern(CallgrindCosts *costs, const char *text)
{
    return g_string_chunk_insert_const(costs->texts, text);
}

CallgrindFunction *callgrind_costs_function(CallgrindCosts *costs, const CallgrindFunction *wanted)
{
    CallgrindFunction *function = g_hash_table_lookup(costs->function_set, wanted);
    if (function)
        return function;
    function = g_memdup2(wanted, sizeof *wanted);
    function->index = costs->functions->len;
    g_ptr_array_add(costs->functions, function);
    g_hash_table_add(costs->function_set, function);
    return function;
}

CallgrindLine *callgrind_costs_line(CallgrindCosts *costs, const CallgrindLine *wanted)
{
    CallgrindLine *line = g_hash_table_lookup(costs->line_set, wanted);
    if (line)
        return line;
    line = g_malloc0(sizeof *line + costs->events->len * sizeof(Figure));
    *line = *wanted;
    g_ptr_array_add(costs->lines, line);
    g_hash_table_add(costs->line_set, line);
    return line;
}

CallgrindCall *callgrind_costs_call(CallgrindCosts *costs, const CallgrindCall *wanted)
{
    CallgrindCall *call = g_hash_table_lookup(costs->call_set, wanted);
    if (call)
        return call;
    call = g_malloc0(sizeof *call + costs->events->len * sizeof(Figure));
    *call = *wanted;
    g_ptr_array_add(costs->calls, call);
    g_hash_table_add(costs->call_set, call);
    return call;
}

void callgrind_costs_remove_calls(CallgrindCosts *costs, GHashTable *unwanted)
{
    for (guint i = costs->calls->len; i-- > 0;) {
        if (g_hash_table_contains(unwanted, costs->calls->pdata[i])) {
            g_hash_table_remove(costs->call_set, costs->calls->pdata[i]);
            g_ptr_array_remove_index_fast(costs->calls, i);
        }
    }
}
