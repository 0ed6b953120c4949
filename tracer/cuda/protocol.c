#include "tracer/cuda/protocol.h"

#include <errno.h>

static bool transfer(int connection, char *data, size_t bytes, bool sending) {
    while (bytes) {
        ssize_t done = sending ? send(connection, data, bytes, MSG_NOSIGNAL)
                               : recv(connection, data, bytes, MSG_WAITALL);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        data += done;
        bytes -= (size_t)done;
    }
    return true;
}

bool socket_send(int connection, const void *data, size_t bytes) {
    return transfer(connection, (char *)data, bytes, true);
}

bool socket_receive(int connection, void *data, size_t bytes) {
    return transfer(connection, data, bytes, false);
}
