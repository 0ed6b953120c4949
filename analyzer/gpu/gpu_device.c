// Makes a preset for a GPU that has none, from what a capture recorded about it.
#include "analyzer/gpu/gpu.h"
#include "base/number.h"

// The L1 keeps what it had beside the largest carve-out.
static bool fit_shared_memory(gpu *g, uint64_t smem, ws_error *error) {
    size_list *list = &g->l1.carveouts;
    uint64_t size = g->l1.cache.size - list->bytes[list->count - 1] + smem;
    size += -size % (g->l1.cache.ways * g->l1.cache.line);
    char sizes[MAX_CARVEOUTS * sizeof(number_text)] = "";
    for (size_t i = 0; i < list->count && list->bytes[i] < smem; i++)
        sprintf(strchr(sizes, 0), "%s ", number_plain(list->bytes[i]).text);
    sprintf(strchr(sizes, 0), "%s", number_plain(smem).text);
    return gpu_set(g, "l1.carveouts", sizes, error) &&
           gpu_set(g, "l1.size", number_plain(size).text, error);
}

bool gpu_adapt(gpu *g, const ws_device *device, gpu_text *reason, ws_error *error) {
    uint64_t l2_unit = g->l2.cache.ways * g->l2.cache.line * g->l2.partitions;
    const struct {
        const char *key;
        uint64_t preset, recorded;
    } properties[] = {
        {"sms", g->sms, device->sms},
        {"sm.max_warps", g->sm.max_warps, device->threads_per_sm / WS_LANES},
        {"sm.max_blocks", g->sm.max_blocks, device->blocks_per_sm},
        {"sm.registers", g->sm.registers, device->registers_per_sm},
        {"sm.smem", g->sm.smem, device->smem_per_sm},
        {"sm.smem_reserved", g->sm.smem_reserved, device->smem_reserved_per_block},
        {"l2.size", g->l2.cache.size, device->l2_bytes / l2_unit * l2_unit},
    };
    bool differs = false;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        uint64_t recorded = properties[i].recorded;
        if (!recorded || recorded == properties[i].preset)
            continue;
        if (!gpu_set(g, properties[i].key, number_plain(recorded).text, error))
            return false;
        differs = true;
    }
    if (!differs)
        return true;
    if (gpu_was_given(g, "sm.smem") && !fit_shared_memory(g, g->sm.smem, error))
        return false;
    snprintf(reason->text, sizeof reason->text,
             "by giving %.32s the recorded SMs, limits and L2 size", g->name.text);
    snprintf(g->name.text, sizeof g->name.text, "%s", device->name ? device->name : "recorded");
    g->summary = g->name;
    g->checked = (gpu_text){"not checked against hardware"};
    return gpu_settle(g, error);
}
