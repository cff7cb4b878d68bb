#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/record/output.h"

void pk_flush(Output *output)
{
    for (size_t done = 0; done < output->used && !output->error;) {
        const ssize_t written = write(output->descriptor, output->buffer + done, output->used - done);
        if (written > 0)
            done += (size_t)written;
        else if (errno != EINTR)
            output->error = errno;
    }
    output->used = 0;
}

static void put_character(Output *output, char character)
{
    if (output->used == sizeof output->buffer)
        pk_flush(output);
    output->buffer[output->used++] = character;
}

void pk_put(Output *output, const char *text)
{
    while (*text)
        put_character(output, *text++);
}

void pk_put_number(Output *output, uint64_t value, unsigned base, int least_digits)
{
    char digits[24];
    int count = 0;
    for (; value > 0 || count < least_digits; value /= base)
        digits[count++] = "0123456789abcdef"[value % base];
    while (count > 0)
        put_character(output, digits[--count]);
}

void pk_put_escaped(Output *output, const char *text)
{
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        if (byte > ' ' && byte != '%' && byte != 0x7f) {
            put_character(output, *text);
        } else {
            put_character(output, '%');
            pk_put_number(output, byte, 16, 2);
        }
    }
}

void pk_put_line(Output *output, const char *key, const char *text)
{
    pk_put(output, key);
    pk_put(output, " ");
    pk_put_escaped(output, text);
    pk_put(output, "\n");
}

void pk_put_number_line(Output *output, const char *key, uint64_t value)
{
    pk_put(output, key);
    pk_put(output, " ");
    pk_put_number(output, value, 10, 1);
    pk_put(output, "\n");
}

size_t pk_read_file(const char *path, char *text, size_t size)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    const size_t length = got > 0 ? (size_t)got : 0;
    text[length] = '\0';
    return length;
}

int64_t pk_labelled_number(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? strtoll(colon + 1, NULL, 10) : -1;
}

static bool host_info_is(const char *choice)
{
    return pk_recorder->host_info && strcmp(pk_recorder->host_info, choice) == 0;
}

/* glibc's snprintf neither locks nor allocates for strings and integers. */
void pk_warn(const char *format, ...)
{
    const Recorder *recorder = pk_recorder;
    if (host_info_is("PEER0") && recorder->rank > 0)
        return;
    char peer[32] = "", host[sizeof recorder->host + 8] = "", text[1024], line[1200];
    if (host_info_is("ALL") || host_info_is("PEER_ID") || host_info_is("PEER0"))
        snprintf(peer, sizeof peer, recorder->rank < 0 ? " pid %d" : " peer %d",
                 recorder->rank < 0 ? (int)recorder->pid : recorder->rank);
    if (host_info_is("ALL") || host_info_is("PEER_NAME"))
        snprintf(host, sizeof host, " on %s", recorder->host);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++) /* a path or a setting must not steer the terminal */
        if ((unsigned char)*at < ' ')
            *at = '?';
    snprintf(line, sizeof line, "profkit%s%s: warning: %s\n", peer, host, text);
    if (write(STDERR_FILENO, line, strlen(line)) < 0)
        return; /* there is nowhere else to say it */
}
