/* libprofkit-sockets: counts what is sent and received on TCP and UDP sockets. */
#undef _FORTIFY_SOURCE /* it would define the functions below inline */

#include <errno.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/record/comm.h"

ssize_t __read_chk(int descriptor, void *buffer, size_t size, size_t room);
ssize_t __recv_chk(int descriptor, void *buffer, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int descriptor, void *buffer, size_t size, size_t room, int flags, __SOCKADDR_ARG from,
                       socklen_t *from_size);

static bool is_internet_socket(int descriptor)
{
    const int saved = errno;
    int domain = AF_UNSPEC;
    socklen_t size = sizeof domain;
    getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &size);
    errno = saved;
    return domain == AF_INET || domain == AF_INET6;
}

static void end_call(Transfer *transfer, ssize_t result, const void *buffer, int flags)
{
    const uint64_t time = profkit_comm_lap();
    if (result > 0 && !(flags & MSG_PEEK)) {
        transfer->count = 1;
        transfer->bytes = (uint64_t)result;
    }
    if (transfer->kind == KIND_SOCKET_SEND) {
        transfer->direction = DIRECTION_OUT;
        transfer->sent = profkit_comm_variable(buffer);
        transfer->active = time;
    } else {
        transfer->direction = DIRECTION_IN;
        transfer->received = profkit_comm_variable(buffer);
        transfer->idle = time;
    }
    profkit_comm_add(transfer);
    profkit_comm_end();
}

#define WRAP(function, shown_as, kind, parameters, arguments, buffer, flags)                    \
    FIND_NEXT(function)                                                                         \
    EXPORT ssize_t function parameters                                                          \
    {                                                                                           \
        Transfer transfer;                                                                      \
        const bool timed =                                                                      \
            is_internet_socket(fd) && profkit_comm_begin(&transfer, shown_as, kind, CALL_SITE); \
        const ssize_t result = next_##function()(UNPACK arguments);                             \
        if (timed)                                                                              \
            end_call(&transfer, result, buffer, flags);                                         \
        return result;                                                                          \
    }

/* clang-format off */
WRAP(write, "write", KIND_SOCKET_SEND, (int fd, const void *data, size_t size), (fd, data, size), data, 0)
WRAP(writev, "writev", KIND_SOCKET_SEND, (int fd, const struct iovec *parts, int count), (fd, parts, count), NULL, 0)
WRAP(send, "send", KIND_SOCKET_SEND, (int fd, const void *data, size_t size, int flags),
     (fd, data, size, flags), data, 0)
WRAP(sendto, "sendto", KIND_SOCKET_SEND,
     (int fd, const void *data, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_size),
     (fd, data, size, flags, to, to_size), data, 0)
WRAP(sendmsg, "sendmsg", KIND_SOCKET_SEND, (int fd, const struct msghdr *message, int flags),
     (fd, message, flags), NULL, 0)

WRAP(read, "read", KIND_SOCKET_RECEIVE, (int fd, void *data, size_t size), (fd, data, size), data, 0)
WRAP(readv, "readv", KIND_SOCKET_RECEIVE, (int fd, const struct iovec *parts, int count), (fd, parts, count), NULL, 0)
WRAP(recv, "recv", KIND_SOCKET_RECEIVE, (int fd, void *data, size_t size, int flags),
     (fd, data, size, flags), data, flags)
WRAP(recvfrom, "recvfrom", KIND_SOCKET_RECEIVE,
     (int fd, void *data, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
     (fd, data, size, flags, from, from_size), data, flags)
WRAP(recvmsg, "recvmsg", KIND_SOCKET_RECEIVE, (int fd, struct msghdr *message, int flags),
     (fd, message, flags), NULL, flags)

/* What programs built with _FORTIFY_SOURCE call instead. */
WRAP(__read_chk, "read", KIND_SOCKET_RECEIVE, (int fd, void *data, size_t size, size_t room),
     (fd, data, size, room), data, 0)
WRAP(__recv_chk, "recv", KIND_SOCKET_RECEIVE, (int fd, void *data, size_t size, size_t room, int flags),
     (fd, data, size, room, flags), data, flags)
WRAP(__recvfrom_chk, "recvfrom", KIND_SOCKET_RECEIVE,
     (int fd, void *data, size_t size, size_t room, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
     (fd, data, size, room, flags, from, from_size), data, flags)
/* clang-format on */
