/* A line of /proc/self/maps is START-END ACCESS OFFSET DEVICE INODE PATH, in the order of addresses. */
#include "lib/record/mappings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/record/recorder.h"

typedef struct {
    uintptr_t start, end;
    uint64_t offset, inode;
    bool readable, executable;
    const char *path;
} Mapping;

static const char *next_word(const char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

static Mapping parse_mapping(const char *line)
{
    Mapping mapping;
    mapping.start = pk_scan_number(&line, 16);
    line += strspn(line, "-");
    mapping.end = pk_scan_number(&line, 16);
    line = next_word(line);
    mapping.readable = *line == 'r';
    mapping.executable = memchr(line, 'x', strcspn(line, " ")) != NULL;
    line = next_word(line);
    mapping.offset = pk_scan_number(&line, 16);
    line = next_word(next_word(line));
    mapping.inode = pk_scan_number(&line, 10);
    mapping.path = next_word(line);
    return mapping;
}

/* Undoes what the kernel does to the path that ends a line. */
static void restore_path(char *line)
{
    static const char newline[] = "\\012";
    static const char deleted[] = " (deleted)";
    for (char *at = line; (at = strstr(at, newline));) {
        *at = '\n';
        memmove(at + 1, at + strlen(newline), strlen(at + strlen(newline)) + 1);
    }
    const size_t length = strlen(line);
    if (length > strlen(deleted) && strcmp(line + length - strlen(deleted), deleted) == 0)
        line[length - strlen(deleted)] = '\0';
}

/* The next line, or NULL at the end. */
static const char *read_line(MappedFile *file, int descriptor)
{
    size_t length = 0;
    for (;;) {
        if (file->taken == file->filled) {
            const ssize_t got = pk_read(descriptor, file->block, sizeof file->block);
            if (got <= 0)
                return NULL;
            file->taken = 0;
            file->filled = (size_t)got;
        }
        const char character = file->block[file->taken++];
        if (character == '\n')
            break;
        if (length < sizeof file->line - 1)
            file->line[length++] = character;
    }
    file->line[length] = '\0';
    restore_path(file->line);
    return file->line;
}

static bool search(MappedFile *file, int descriptor, uintptr_t address)
{
    Mapping first = {0}; /* of the file in hand */
    uintptr_t previous_end = 0;
    for (const char *line; (line = read_line(file, descriptor));) {
        const Mapping mapping = parse_mapping(line);
        if (mapping.start > address)
            return false;
        /* A small library has its first page mapped several times in a row. */
        const bool continues = mapping.inode == first.inode && mapping.start == previous_end;
        if (mapping.offset == 0 && mapping.inode && mapping.readable && !continues)
            first = mapping;
        previous_end = mapping.end;
        if (address < mapping.end) {
            file->path = mapping.path;
            file->start = first.start;
            file->executable = mapping.executable;
            return mapping.path[0] == '/' && mapping.inode == first.inode;
        }
    }
    return false;
}

MappedFile *pk_mapped_file_find(uintptr_t address)
{
    KEEP_ERRNO;
    const int descriptor = pk_open("/proc/self/maps", O_RDONLY);
    if (descriptor < 0)
        return NULL;
    MappedFile *file = pk_map_pages(sizeof *file); /* too large for a stack that may be small */
    const bool found = file && search(file, descriptor, address);
    pk_close(descriptor);
    if (found)
        return file;
    pk_mapped_file_release(file);
    return NULL;
}

void pk_mapped_file_release(MappedFile *file)
{
    if (file)
        munmap(file, sizeof *file);
}
