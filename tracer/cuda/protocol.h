// What a traced program tells the collector. Each CUDA context has its own connection to a local
// socket; a message is a header, the struct of its type, and then any further bytes.
#pragma once

#include "base/memory.h"

#include <sys/socket.h>
#include <sys/un.h>

// Holds the socket's name in the abstract namespace, which leaves no file behind.
#define SOCKET_VARIABLE "WARPSIGHT_SOCKET"

// Those with an arrow get a reply of two numbers.
typedef enum {
    MESSAGE_CONTEXT, // context_message, a label -> whether launches are chosen, and by the program
    MESSAGE_RINGS,   // rings_message -> whether they are being drained
    MESSAGE_EVENT,   // event_message, perhaps a name
    MESSAGE_MODULE,  // a cubin. Modules and kernels are numbered from 0 as they are sent
    MESSAGE_CALLEE,  // function_message and name of a function that the module's kernels may call
    MESSAGE_KERNEL,  // function_message, its name
    MESSAGE_MATCH,   // a kernel's name -> whether it is wanted
    MESSAGE_RANGE,   // a launch's number -> the first and last of the next wanted range
    MESSAGE_LAUNCH,  // launch_message, parameter_words -> its slot, or 0 if tracing has stopped
    MESSAGE_SETTLE,  // -> once finished launches are in the file, how many others remain
    MESSAGE_PROBLEM, // why something could not be traced
    MESSAGE_TYPES,
} message_type;

typedef struct {
    uint64_t type, bytes;
} message_header;

typedef struct {
    uint64_t first, second;
} reply;

typedef struct {
    char name[256];
    ws_device device; // without its pointers
    bool sees_tensor_copies;
} context_message;

typedef struct {
    int memory; // a System V segment, which no limit on file sizes applies to
    uint32_t count;
} rings_message;

typedef struct {
    ws_event_kind kind;
    uint64_t address, bytes, source;
} event_message;

typedef struct {
    uint64_t pc, bytes;
    uint32_t module;
    uint32_t registers, static_smem_bytes, sm_version, parameters;
} function_message;

typedef struct {
    uint64_t stream;
    uint32_t kernel;
    uint32_t grid[3], block[3];
} launch_message;

// Eight aligned bytes of a kernel parameter, which may be a pointer.
typedef struct {
    uint64_t value;
    uint32_t parameter;
    uint16_t offset, parameter_bytes;
} parameter_word;

// Both are false once the other side has gone.
bool socket_send(int connection, const void *data, size_t bytes);
bool socket_receive(int connection, void *data, size_t bytes);
