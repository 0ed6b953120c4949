#include "tracer/cuda/inject/link.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/shm.h>
#include <unistd.h>

bool link_open(collector_link *link) {
    *link = (collector_link){.lock = PTHREAD_MUTEX_INITIALIZER};
    const char *name = getenv(SOCKET_VARIABLE);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!name || strlen(name) >= sizeof address.sun_path)
        return false;
    memcpy(address.sun_path + 1, name, strlen(name));
    size_t length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
    link->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(link->socket, (struct sockaddr *)&address, (socklen_t)length) == 0)
        return true;
    close(link->socket);
    return false;
}

void link_close(collector_link *link) {
    shutdown(link->socket, SHUT_RDWR);
    if (link->rings) {
        pthread_join(link->watcher, NULL);
        shmdt(link->rings);
    }
    close(link->socket);
}

static reply exchange(collector_link *link, message m, bool has_reply) {
    message_header header = {m.type, m.fixed_bytes + m.more_bytes};
    reply answer = {0};
    pthread_mutex_lock(&link->lock);
    if (socket_send(link->socket, &header, sizeof header) &&
        socket_send(link->socket, m.fixed, m.fixed_bytes) &&
        socket_send(link->socket, m.more, m.more_bytes) && has_reply)
        socket_receive(link->socket, &answer, sizeof answer);
    pthread_mutex_unlock(&link->lock);
    return answer;
}

void link_tell(collector_link *link, message m) {
    exchange(link, m, false);
}

reply link_ask(collector_link *link, message m) {
    return exchange(link, m, true);
}

void link_report(collector_link *link, const char *format, ...) {
    ws_error problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.message, sizeof problem.message, format, arguments);
    va_end(arguments);
    link_tell(link, message_with_text((message){.type = MESSAGE_PROBLEM}, problem.message));
}

static void *abandon_rings_at_hangup(void *argument) {
    collector_link *link = argument;
    while (poll(&(struct pollfd){link->socket, POLLRDHUP, 0}, 1, -1) < 0) {
    }
    for (uint32_t i = 0; i < link->ring_count; i++)
        __atomic_store_n(&link->rings[i].tail, RING_ABANDONED, __ATOMIC_RELEASE);
    return NULL;
}

// The program's signals are none of this thread's business.
static void start_watcher(collector_link *link) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&link->watcher, NULL, abandon_rings_at_hangup, link);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// Each ring has a thread to drain it. One core is left to the program.
static uint32_t rings_wanted(void) {
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MAX_RINGS;
    return (uint32_t)MIN(MAX(count - 1, 2), MAX_RINGS);
}

bool link_share_rings(collector_link *link) {
    rings_message shared = {.count = rings_wanted()};
    shared.memory = shmget(IPC_PRIVATE, shared.count * sizeof(ring), 0600);
    void *rings = shmat(shared.memory, NULL, 0);
    if (rings == (void *)-1) {
        link_report(link, "A context was not traced: no shared memory: %s.", strerror(errno));
        return false;
    }
    shmctl(shared.memory, IPC_RMID, NULL); // takes effect when its last user has gone
    link->rings = rings;
    link->ring_count = shared.count;
    start_watcher(link);
    return link_ask(link, MESSAGE_WITH_TEXT(MESSAGE_RINGS, shared, NULL)).first;
}
