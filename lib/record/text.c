/* The words of the raw file, and warnings. */
#include <string.h>
#include <unistd.h>

#include "lib/record/output.h"

void pk_flush(Output *output)
{
    for (size_t done = 0; done < output->used && !output->error;) {
        const ssize_t written = pk_write(output->descriptor, output->buffer + done, output->used - done);
        if (written > 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            output->error = errno;
        }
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
    for (; *text; text++)
        put_character(output, *text);
}

void pk_put_number(Output *output, uint64_t value, unsigned base, size_t least_digits)
{
    const Digits digits = pk_digits(value, base, least_digits);
    pk_put(output, digits.text);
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

static void name_sender(char *sender, size_t size)
{
    const Recorder *recorder = pk_recorder;
    const HostInfo wanted = recorder->host_info;
    char peer[32] = "";
    if (wanted == HOST_INFO_ALL || wanted == HOST_INFO_PEER_ID || wanted == HOST_INFO_PEER0) {
        if (recorder->rank == NO_PEER) {
            pk_format(peer, sizeof peer, " pid %d", (int)recorder->pid);
        } else {
            pk_format(peer, sizeof peer, " peer %d", recorder->rank);
        }
    }
    if (wanted == HOST_INFO_ALL || wanted == HOST_INFO_PEER_NAME) {
        pk_format(sender, size, "profkit%s on %s", peer, recorder->host);
    } else {
        pk_format(sender, size, "profkit%s", peer);
    }
}

void pk_warn(const char *format, ...)
{
    if (pk_recorder->host_info == HOST_INFO_PEER0 && pk_recorder->rank > 0)
        return;
    char sender[HOST_NAME_MAX + 64];
    char text[1024];
    char line[sizeof sender + sizeof text + 16];
    name_sender(sender, sizeof sender);
    va_list arguments;
    va_start(arguments, format);
    pk_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    /* A path or a setting must not steer the terminal. */
    for (char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = '?';
    }
    pk_format(line, sizeof line, "%s: warning: %s\n", sender, text);
    pk_write(STDERR_FILENO, line, strlen(line));
}
