#include "lib/resolve/gmon/program.h"

#include "lib/resolve/gmon/search.h"

const Module *gmon_program_choose(GmonProgram *program, Modules *modules, const RawProfile *raw,
                                  const char *path, GError **error)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&modules->lock);
    if (program->module)
        return program->module;
    const ResolveOptions *options = &modules->options;
    Binary *binary = options->executable ? open_program(options->executable, error)
                                         : find_program(raw, path, options->allow_mismatch, error);
    if (!binary)
        return NULL;
    program->module = modules_add_sole(modules, binary);
    return program->module;
}

/* Ties go to the lower address, so that the order of the files does not decide. */
static bool is_finer(const BinLayout *a, const BinLayout *b)
{
    return a->bins != b->bins ? a->bins > b->bins : a->low < b->low;
}

bool gmon_program_add_file(GmonProgram *program, const GmonFile *file, const char *path, GError **error)
{
    WideFigure time = 0;
    uint32_t fullest_bin = 0;
    BinLayout finest = {0};
    for (guint i = 0; i < file->raw->histograms->len; i++) {
        const RawHistogram *histogram = &g_array_index(file->raw->histograms, RawHistogram, i);
        time += (WideFigure)histogram->samples * (uint64_t)histogram->period;
        fullest_bin = MAX(fullest_bin, histogram->fullest_bin);
        const BinLayout layout = gmon_layout(file, histogram);
        if (is_finer(&layout, &finest))
            finest = layout;
    }
    if (time > INT64_MAX)
        return fail_overflow(error);
    const double written = file_modified(path);

    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&file->locator->modules->lock);
    program->fullest_bin = MAX(program->fullest_bin, fullest_bin);
    if (is_finer(&finest, &program->finest_bins))
        program->finest_bins = finest;
    if (written != 0 && (program->first_written == 0 || written < program->first_written))
        program->first_written = written;
    return true;
}
