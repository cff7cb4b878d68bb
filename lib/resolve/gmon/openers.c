#include "lib/resolve/gmon/openers.h"

#include "lib/binary/calls.h"
#include "lib/model/runtime.h"

/* clang's bodies have one symbol in every file, which could not key a fact. */
static void note_opener(Run *run, const Routine *opener, const Routine *body)
{
    const char *suffix = body ? parallel_body_suffix(body->symbol) : NULL;
    if (!suffix || suffix == body->symbol)
        return;
    g_autofree char *named_after = parallel_body_stem(body->symbol);
    g_autofree char *fact = g_strconcat(FACT_OPENER_OF, body->symbol, NULL);
    if (strcmp(named_after, opener->symbol) != 0 && !dictionary_get(run->facts, fact))
        dictionary_set(run->facts, fact, opener->symbol);
}

void note_openers(const Module *module, Run *run)
{
    static const char *const opening[] = {"GOMP_parallel", "GOMP_task", NULL};
    const SymbolTable *table = module->binary->symbols;
    if (!symbol_table_mentions(table, opening))
        return;
    for (uint32_t position = 0; position < table->count; position++) {
        const Symbol *symbol = &table->symbols[position];
        const Routine *opener = source_map_routine_if_known(module->sources, symbol);
        if (!opener)
            continue;
        g_autoptr(GPtrArray) passed = g_ptr_array_new();
        binary_routines_passed(module->binary, symbol, passed);
        for (guint i = 0; i < passed->len; i++)
            note_opener(run, opener, source_map_routine_if_known(module->sources, passed->pdata[i]));
    }
}
