/* Talks to itself over the loopback interface: 100 bytes by TCP and 7 by UDP. A pipe's bytes do not count. */
#include <netinet/in.h>
#include <unistd.h>

static char data[100];

static int bound(int type, struct sockaddr_in *address)
{
    const int descriptor = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (bind(descriptor, (struct sockaddr *)address, sizeof *address) != 0 ||
        getsockname(descriptor, (struct sockaddr *)address, &(socklen_t){sizeof *address}) != 0)
        _exit(1);
    return descriptor;
}

int main(void)
{
    struct sockaddr_in address;
    const int listener = bound(SOCK_STREAM, &address), client = socket(AF_INET, SOCK_STREAM, 0);
    if (listen(listener, 1) != 0 || connect(client, (struct sockaddr *)&address, sizeof address) != 0)
        return 1;
    const int server = accept(listener, NULL, NULL);
    ssize_t moved = write(client, data, 100);
    moved += recv(server, data, 100, MSG_WAITALL | MSG_PEEK);
    moved += read(server, data, 100);

    const int datagrams = bound(SOCK_DGRAM, &address);
    moved += sendto(datagrams, data, 7, 0, (struct sockaddr *)&address, sizeof address);
    moved += recvfrom(datagrams, data, 100, 0, NULL, NULL);

    int ends[2];
    if (pipe(ends) != 0)
        return 1;
    moved += write(ends[1], data, 3);
    moved += read(ends[0], data, 3);
    return moved == 320 ? 0 : 1;
}
