#include "lib/record/system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const char digit_characters[] = "0123456789abcdef";

int pk_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

int pk_close(int descriptor)
{
    return (int)syscall(SYS_close, descriptor);
}

ssize_t pk_read(int descriptor, void *bytes, size_t size)
{
    return syscall(SYS_read, descriptor, bytes, size);
}

ssize_t pk_write(int descriptor, const void *bytes, size_t size)
{
    return syscall(SYS_write, descriptor, bytes, size);
}

pid_t pk_thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

void pk_sleep(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

size_t pk_read_file(const char *path, char *text, size_t size)
{
    size_t length = 0;
    const int descriptor = pk_open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor >= 0) {
        const ssize_t got = pk_read(descriptor, text, size - 1);
        length = got > 0 ? (size_t)got : 0;
        pk_close(descriptor);
    }
    text[length] = '\0';
    return length;
}

uint64_t pk_scan_number(const char **text, unsigned base)
{
    uint64_t number = 0;
    for (;; ++*text) {
        const char *digit = memchr(digit_characters, **text, base);
        if (!digit)
            return number;
        number = number * base + (uint64_t)(digit - digit_characters);
    }
}

bool pk_labelled_number(const char *text, const char *label, uint64_t *number)
{
    const char *start = strstr(text, label);
    if (!start)
        return false;
    start += strlen(label);
    start += strspn(start, " \t:");
    const char *end = start;
    *number = pk_scan_number(&end, 10);
    return end > start;
}

Digits pk_digits(uint64_t value, unsigned base, size_t least_digits)
{
    size_t count = 1;
    for (uint64_t rest = value / base; rest > 0; rest /= base)
        count++;
    if (count < least_digits)
        count = least_digits;
    Digits digits = {""};
    for (; count > 0; value /= base)
        digits.text[--count] = digit_characters[value % base];
    return digits;
}

typedef struct {
    char *next;
    size_t room;
} TextEnd;

static void append(TextEnd *end, const char *text, size_t at_most)
{
    const size_t length = strnlen(text, at_most < end->room ? at_most : end->room);
    memcpy(end->next, text, length);
    end->next += length;
    end->room -= length;
}

static void append_number(TextEnd *end, uint64_t value)
{
    const Digits digits = pk_digits(value, 10, 1);
    append(end, digits.text, sizeof digits.text);
}

void pk_format_list(char *text, size_t size, const char *format, va_list arguments)
{
    TextEnd end = {text, size - 1};
    while (*format) {
        if (strncmp(format, "%s", 2) == 0) {
            append(&end, va_arg(arguments, const char *), SIZE_MAX);
            format += 2;
        } else if (strncmp(format, "%d", 2) == 0) {
            const int64_t value = va_arg(arguments, int);
            append(&end, value < 0 ? "-" : "", 1);
            append_number(&end, (uint64_t)(value < 0 ? -value : value));
            format += 2;
        } else if (strncmp(format, "%ju", 3) == 0) {
            append_number(&end, va_arg(arguments, uintmax_t));
            format += 3;
        } else {
            append(&end, format, 1);
            format++;
        }
    }
    text[end.next - text] = '\0';
}

void pk_format(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pk_format_list(text, size, format, arguments);
    va_end(arguments);
}

const char *pk_error_words(int error)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return "Permission denied";
    case EDQUOT:
        return "Disk quota exceeded";
    case EFBIG:
        return "File too large";
    case EISDIR:
        return "Is a directory";
    case EMFILE:
    case ENFILE:
        return "Too many open files";
    case ENAMETOOLONG:
        return "File name too long";
    case ENOENT:
        return "No such file or directory";
    case ENOSPC:
        return "No space left on device";
    case ENOTDIR:
        return "Not a directory";
    case EROFS:
        return "Read-only file system";
    default:
        return "The file system failed";
    }
}
