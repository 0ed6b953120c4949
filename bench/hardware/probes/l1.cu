// One warp runs scripts of accesses and times each load, which shows the L1's capacity, indexing,
// replacement, and what stores and cache hints do. Prints each step's hits. With any argument,
// also every outcome, 32 to a hexadecimal word.
#include "probe.cuh"

constexpr int MAX_STEPS = 8, MAX_WORDS = 1536;
constexpr unsigned SLOWEST_HIT = 150;

struct Step {
    Op op;
    unsigned count, first = 0, stride = LINE, lanes = 8;
    unsigned range = 0; // if set, lines are drawn from so many, the low ones more often
};
struct Script {
    int size;
    Step steps[MAX_STEPS];
};

__device__ unsigned draw(unsigned i, unsigned range) {
    return scramble(2 * i) % (scramble(2 * i + 1) % range + 1);
}

__global__ void run_script(const char *data, const __grid_constant__ Script script, unsigned *out) {
    __shared__ unsigned outcomes[MAX_WORDS];
    unsigned word = 0;
    for (int s = 0; s < script.size; s++) {
        Step step = script.steps[s];
        for (unsigned i = 0, bits = 0; i < step.count; i++) {
            size_t place = step.range ? draw(i, step.range) : i;
            const char *address = data + step.first + place * step.stride + threadIdx.x * 4;
            if (threadIdx.x < step.lanes) {
                if (step.op == ld)
                    bits |= (timed(ld, address) < SLOWEST_HIT) << i % 32;
                else
                    await(access(step.op, address)), wait_cycles(600);
            }
            __syncwarp();
            if (i % 32 == 31 || i + 1 == step.count) {
                if (threadIdx.x == 0)
                    outcomes[word] = bits;
                word++, bits = 0;
            }
        }
    }
    __syncwarp();
    for (unsigned i = threadIdx.x; i < word; i += 32)
        out[i] = outcomes[i];
}

static bool verbose;

static void run(const char *name, int carve_out_kib, const std::vector<Step> &steps) {
    static const char *data = zeros<char>(512 * MIB);
    static unsigned *out = zeros<unsigned>(MAX_WORDS);
    int percent =
        carve_out_kib * KIB * 100 / attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    cudaFuncSetAttribute(run_script, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
    Script script = {(int)steps.size()};
    std::copy(steps.begin(), steps.end(), script.steps);
    run_script<<<1, 32>>>(data, script, out);
    auto outcomes = download(out, MAX_WORDS);
    auto word = outcomes.begin();
    printf("%s carve-out %d base %p", name, carve_out_kib, data);
    for (Step step : steps) {
        printf(" | %s count %u first %u stride %u lanes %u range %u", op_names[step.op], step.count,
               step.first, step.stride, step.lanes, step.range);
        int hits = 0;
        for (auto end = word + (step.count + 31) / 32; word < end; word++) {
            hits += __builtin_popcount(*word);
            if (verbose)
                printf(" %08x", *word);
        }
        printf(" hits %d", hits);
    }
    puts("");
}

static void probe_capacity() {
    int unified_kib = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / KIB + 28;
    for (int carve_out : {8, 16, 32, 64, 100, 132, 164, 196, 228})
        for (int spare = -128; spare <= 160; spare += 8) {
            Step pass = {ld, (unsigned)((unified_kib - carve_out) * 8 - spare)};
            run("capacity", carve_out, {pass, pass, pass, pass});
        }
}

static void probe_indexing() {
    for (unsigned stride : {128, 256, 384, 512, 1024, 2048, 4096, 6144, 8192, 16384, 65536, 131072})
        for (unsigned count : {512, 1024, 1536, 1664, 1728, 1792, 2048, 2560, 3584})
            for (unsigned lanes : {8, 32}) {
                Step pass = {ld, count, 0, stride, lanes};
                run("indexing", 32, {pass, pass, pass});
            }
}

static void probe_replacement() {
    for (int carve_out : {32, 100, 228})
        for (unsigned range : {256, 512, 1024, 2048, 3072, 4096, 8192})
            run("replacement", carve_out, {{ld, 48000, 0, LINE, 8, range}});
    for (unsigned between = 256; between <= 3072; between += 256) {
        Step kept = {ld, 512};
        run("survival", 32,
            {{ld, 4096, 8 * MIB}, kept, {ld, between, MIB}, kept, {ld, between, 2 * MIB}, kept});
    }
}

static void probe_hints() {
    Step few = {ld, 256}, half = {ld, 1024};
    for (int i = 0; i < OP_COUNT; i++) {
        Op op = (Op)i;
        run("allocates", 32, {{op, 256}, few, few});
        run("allocates_one_word", 32, {{op, 256, 0, LINE, 1}, {ld, 256, 0, LINE, 1}, few});
        run("allocates_other_word", 32, {{op, 256, 0, LINE, 1}, {ld, 256, 4, LINE, 1}});
        run("allocates_other_sector", 32, {{op, 256}, {ld, 256, 32}});
        run("keeps", 32, {few, {op, 256}, few});
        run("keeps_one_word", 32, {few, {op, 256, 0, LINE, 1}, few});
        run("keeps_other_sector", 32, {few, {op, 256, 32}, few});
        run("evicts", 32, {half, {op, 4096, MIB}, half});
        run("refreshes", 32, {few, {ld, 1024, MIB}, {op, 256}, {ld, 1024, 2 * MIB}, few});
        for (unsigned count : {512, 1024, 1536, 2048}) {
            run("holds", 32, {{op, count}, {ld, count}});
            run("survives", 32, {{ld, 4096, 8 * MIB}, {op, 256}, {ld, count - 256, MIB}, few});
        }
    }
}

int main(int argc, char **) {
    verbose = argc > 1;
    probe_replacement();
    probe_hints();
    probe_capacity();
    probe_indexing();
}
