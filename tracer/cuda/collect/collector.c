#include "tracer/cuda/collect/collector.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct collector {
    const session_settings *settings;
    recording *trace;
    int listener;
    struct sockaddr_un address;
    pthread_t acceptor;
    pthread_mutex_t lock;
    pthread_cond_t session_ended;
    unsigned sessions;
};

typedef struct {
    collector *owner;
    int connection;
} visit;

static void count_sessions(collector *c, int change) {
    pthread_mutex_lock(&c->lock);
    c->sessions += (unsigned)change;
    pthread_cond_signal(&c->session_ended);
    pthread_mutex_unlock(&c->lock);
}

static void *serve(void *argument) {
    visit v = *(visit *)argument;
    free(argument);
    session_serve(v.connection, v.owner->settings, v.owner->trace);
    count_sessions(v.owner, -1);
    return NULL;
}

// An abstract socket has no permissions, and a session reads the source files that it is told of.
static bool is_same_user(int connection) {
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 &&
           peer.uid == geteuid();
}

static void start_session(collector *c, int connection) {
    visit *v = NEW(visit, 1);
    *v = (visit){c, connection};
    count_sessions(c, 1);
    pthread_t thread;
    if (is_same_user(connection) && pthread_create(&thread, NULL, serve, v) == 0) {
        pthread_detach(thread);
        return;
    }
    recording_note(c->trace, "A process was not traced: it ran as another user, or no thread could "
                             "be started for it.");
    count_sessions(c, -1);
    close(connection);
    free(v);
}

// After the listener is shut down, accept still hands out the connections that were waiting.
static void *accept_sessions(void *argument) {
    collector *c = argument;
    for (int connection; (connection = (int)TEMP_FAILURE_RETRY(
                              accept4(c->listener, NULL, NULL, SOCK_CLOEXEC))) >= 0;)
        start_session(c, connection);
    return NULL;
}

// Binding with no name has the kernel choose an unused one.
static bool start_listening(collector *c) {
    socklen_t bytes = sizeof c->address;
    c->address.sun_family = AF_UNIX;
    c->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return bind(c->listener, (struct sockaddr *)&c->address, sizeof(sa_family_t)) == 0 &&
           getsockname(c->listener, (struct sockaddr *)&c->address, &bytes) == 0 &&
           listen(c->listener, SOMAXCONN) == 0 &&
           (errno = pthread_create(&c->acceptor, NULL, accept_sessions, c)) == 0;
}

collector *collector_start(const session_settings *settings, recording *trace, ws_error *error) {
    collector *c = NEW(collector, 1);
    *c = (collector){.settings = settings,
                     .trace = trace,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .session_ended = PTHREAD_COND_INITIALIZER};
    if (start_listening(c))
        return c;
    error_set(error, "cannot listen for the program: %s", strerror(errno));
    close(c->listener);
    free(c);
    return NULL;
}

const char *collector_address(const collector *c) {
    return c->address.sun_path + 1;
}

void collector_finish(collector *c) {
    shutdown(c->listener, SHUT_RDWR);
    pthread_join(c->acceptor, NULL);
    pthread_mutex_lock(&c->lock);
    while (c->sessions)
        pthread_cond_wait(&c->session_ended, &c->lock);
    pthread_mutex_unlock(&c->lock);
    close(c->listener);
    free(c);
}
