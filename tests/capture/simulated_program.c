// Stands in for a traced CUDA program: it speaks the tracer's protocol, and fills the rings as the
// device would. Its arguments are steps, carried out in order:
//     launch KERNEL BLOCKS TURNS    each block's one warp makes TURNS strided loads, then a store
//     scatter KERNEL BLOCKS TURNS   the same with loads of random places
//     unfinished KERNEL BLOCKS TURNS    as `launch`, but it never ends
//     synchronize | hang | die | exit STATUS
// CUBIN names the file that is sent as the kernels' module.
#include "tracer/cuda/inject/link.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { CODE = 0x70000, LOAD_PC = 0x20, STORE_PC = 0x40, DYNAMIC_SMEM = 512, CUBIN_LIMIT = 1 << 20 };
static const uint64_t INPUT = 0x10000000, OUTPUT = 0x20000000, ARRAY_BYTES = 1 << 28;

static collector_link collector;
static uint64_t heads[MAX_RINGS];

static void send_packet(uint32_t ring_number, packet_header header, const uint64_t *payload,
                        uint32_t payload_words) {
    ring *target = &collector.rings[ring_number];
    uint64_t at = heads[ring_number];
    header.words = packet_words(payload_words);
    heads[ring_number] += header.words;
    while (at + header.words > __atomic_load_n(&target->tail, __ATOMIC_ACQUIRE) + RING_WORDS)
        usleep(100);
    for (uint32_t i = 0; i < header.words; i++) {
        uint64_t word = i < HEADER_WORDS                   ? header_word(&header, i)
                        : i < HEADER_WORDS + payload_words ? payload[i - HEADER_WORDS]
                                                           : 0;
        __atomic_store_n(&target->words[(at + i) % RING_WORDS], word | ring_stamp(at + i),
                         __ATOMIC_RELEASE);
    }
}

static void access_array(uint32_t slot, uint32_t block, ws_kind kind, uint64_t row,
                         bool scattered) {
    static uint64_t random_state;
    packet_header header = {.form = scattered ? PACKET_LISTED : PACKET_STRIDED,
                            .slot = slot,
                            .shape = shape_of(kind, WS_GLOBAL, 4, 0),
                            .pc = CODE + (kind == WS_LOAD ? LOAD_PC : STORE_PC),
                            .mask = UINT32_MAX,
                            .warp = {block, 0, block % 132}};
    uint64_t payload[WS_LANES] = {(kind == WS_LOAD ? INPUT : OUTPUT) + row * 128, 4, 0, 5};
    for (int lane = 0; scattered && lane < WS_LANES; lane++) {
        random_state = random_state * 6364136223846793005 + 1442695040888963407;
        payload[lane] = INPUT + (random_state >> 38) * 4;
    }
    send_packet(ring_of_block(block, collector.ring_count), header, payload,
                scattered ? WS_LANES : STRIDED_WORDS);
}

static uint32_t describe_kernel(const char *name) {
    static uint32_t kernels;
    function_message kernel = {CODE, 0x100, .registers = 16, .sm_version = 90, .parameters = 3};
    link_tell(&collector, MESSAGE_WITH_TEXT(MESSAGE_KERNEL, kernel, name));
    return kernels++;
}

static uint32_t begin_launch(const char *name, uint32_t blocks) {
    static uint64_t matching;
    if (!link_ask(&collector, message_with_text((message){.type = MESSAGE_MATCH}, name)).first)
        return 0;
    matching++;
    if (link_ask(&collector, MESSAGE_WITH_TEXT(MESSAGE_RANGE, matching, NULL)).first > matching)
        return 0;
    launch_message launch = {0, describe_kernel(name), {blocks, 1, 1}, {WS_LANES, 1, 1}};
    parameter_word words[] = {{INPUT, 0, 0, 8}, {12345, 1, 0, 8}, {OUTPUT, 2, 0, 8}};
    message m = {MESSAGE_LAUNCH, &launch, sizeof launch, words, sizeof words};
    return (uint32_t)link_ask(&collector, m).first;
}

static uint32_t number(const char *text) {
    return (uint32_t)strtoul(text, NULL, 10);
}

static void run_launch(const char *step, const char *name, uint32_t blocks, uint32_t turns) {
    uint32_t slot = begin_launch(name, blocks);
    for (uint64_t turn = 0; slot && turn < turns; turn++)
        for (uint32_t block = 0; block < blocks; block++)
            access_array(slot, block, WS_LOAD, turn * blocks + block, strcmp(step, "scatter") == 0);
    for (uint32_t block = 0; slot && block < blocks; block++)
        access_array(slot, block, WS_STORE, block, false);
    for (uint32_t i = 0; slot && strcmp(step, "unfinished") != 0 && i < collector.ring_count; i++)
        send_packet(i, (packet_header){.form = PACKET_FINISHED, .slot = slot},
                    &(uint64_t){DYNAMIC_SMEM}, 1);
}

static void create_context(void) {
    static char cubin[CUBIN_LIMIT];
    context_message hello = {"NVIDIA H100 80GB HBM3", {.sm_version = 90, .sms = 132}, true};
    FILE *file = fopen(getenv("CUBIN"), "r");
    if (!file || !link_open(&collector))
        exit(1);
    link_ask(&collector, MESSAGE_WITH_TEXT(MESSAGE_CONTEXT, hello, "simulated"));
    if (!link_share_rings(&collector))
        exit(1);
    event_message pool = {WS_ALLOCATE, INPUT, OUTPUT + ARRAY_BYTES - INPUT, 0};
    link_tell(&collector, MESSAGE_WITH_TEXT(MESSAGE_EVENT, pool, NULL));
    link_tell(&collector,
              (message){MESSAGE_MODULE, cubin, fread(cubin, 1, sizeof cubin, file), NULL, 0});
    fclose(file);
}

int main(int argc, char **argv) {
    create_context();
    for (int i = 1; i < argc; i++) {
        const char *step = argv[i];
        if (strcmp(step, "synchronize") == 0) {
            link_ask(&collector, (message){.type = MESSAGE_SETTLE});
            puts("synchronized");
            fflush(stdout);
        } else if (strcmp(step, "hang") == 0) {
            pause();
        } else if (strcmp(step, "die") == 0) {
            raise(SIGKILL);
        } else if (strcmp(step, "exit") == 0) {
            return (int)number(argv[i + 1]);
        } else {
            run_launch(step, argv[i + 1], number(argv[i + 2]), number(argv[i + 3]));
            i += 3;
        }
    }
    puts("done");
    return 0;
}
