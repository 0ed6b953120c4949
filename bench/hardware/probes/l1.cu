// One warp makes a list of accesses and times each load, which shows the L1's capacity, its set
// index, its replacement, and what stores and cache hints do.
#include "probe.cuh"
#include <random>
#include <string>

constexpr int MAX_ACCESSES = 16000;
constexpr unsigned SLOWEST_HIT = 150;
// Of the H100's tags; probe_index finds no column if they are wrong.
constexpr unsigned SETS = 512, WAYS = 4;

struct Access {
    unsigned line : 26, sector : 2, op : 4;
};
using Script = std::vector<Access>;

// The script and the outcomes are kept where they take no room in the L1.
__constant__ Access script[MAX_ACCESSES];
constexpr int WORDS = MAX_ACCESSES / 32;

__global__ void run_script(const char *data, int count, unsigned *out) {
    __shared__ unsigned outcomes[WORDS];
    for (unsigned i = 0, bits = 0; i < count; i++) {
        const char *address =
            data + script[i].line * LINE + script[i].sector * 32 + threadIdx.x * 4;
        Op op = (Op)script[i].op;
        bits = i % 32 ? bits : 0;
        if (op == ld)
            bits |= (timed(ld, address) < SLOWEST_HIT) << i % 32;
        else
            await(access(op, address));
        wait_cycles(op == ld ? 30 : 600);
        outcomes[i / 32] = bits;
    }
    __syncwarp();
    for (int i = threadIdx.x; i < WORDS; i += blockDim.x)
        out[i] = outcomes[i];
}

// Returns 'h' or 'm' for each access. With fewer than 8 lanes, an access covers part of a sector.
static std::string run(const Script &accesses, int carve_out_kib = 8, int lanes = 8) {
    // The set index hashes virtual addresses, so line numbers must be their low bits.
    const size_t span = LINE << 26;
    static const char *data = (char *)((size_t)zeros<char>(2 * span) / span * span + span);
    static unsigned *out = zeros<unsigned>(WORDS);
    // The driver turns the share into whole blocks, and then adds its own kibibyte for each.
    int blocks = carve_out_kib / 3, smem = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
    cudaFuncSetAttribute(run_script, cudaFuncAttributePreferredSharedMemoryCarveout,
                         (blocks - 1) * 2 * KIB * 100 / smem);
    cudaMemcpyToSymbol(script, accesses.data(), accesses.size() * sizeof(Access));
    run_script<<<1, lanes>>>(data, (int)accesses.size(), out);
    auto words = download(out, WORDS);
    std::string outcomes;
    for (size_t i = 0; i < accesses.size(); i++)
        outcomes += words[i / 32] >> i % 32 & 1 ? 'h' : 'm';
    return outcomes;
}
static Script lines(unsigned first, unsigned count, Op op = ld, unsigned sector = 0) {
    Script s;
    for (unsigned i = 0; i < count; i++)
        s.push_back({first + i, sector, (unsigned)op});
    return s;
}
static Script operator+(Script a, const Script &b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}
static long hits_in_last(const std::string &outcomes, size_t count) {
    return std::count(outcomes.end() - count, outcomes.end(), 'h');
}

static void probe_capacity() {
    for (int carve_out : {8, 16, 32, 64, 100, 132, 164, 196, 228}) {
        unsigned count = 64;
        while (hits_in_last(run(lines(0, count) + lines(0, count), carve_out), count) >= count - 4)
            count += 16;
        printf("carve-out %d KiB: holds %zu KiB\n", carve_out, (count - 16) * LINE / KIB);
    }
}

// Which of the first SETS lines shares a set with `line`: fills half of the sets, and sees which
// of their lines it pushes out. Filling them all would take more lines than there is data for.
static unsigned partner_of(unsigned line) {
    const unsigned most = SETS * (WAYS - 1);
    for (unsigned half : {0u, SETS / 2}) {
        auto outcomes =
            run(lines(0, most) + lines(most + half, SETS / 2) + lines(line, 1) + lines(0, SETS));
        size_t partner = outcomes.substr(outcomes.size() - SETS).find('m');
        if (partner != std::string::npos)
            return (unsigned)partner;
    }
    return 0;
}

// Returns lines that share a set with line 0.
static std::vector<unsigned> probe_index() {
    std::vector<unsigned> same_set;
    for (unsigned line = SETS * WAYS; line < 1 << 26; line *= 2) {
        unsigned partner = partner_of(line);
        printf("line %#x shares a set with line %u\n", line, partner);
        same_set.push_back(line ^ partner);
    }
    return same_set;
}

static void probe_replacement(const std::vector<unsigned> &same_set) {
    std::mt19937 random;
    for (unsigned choices : {5, 6, 12}) {
        Script s;
        std::string names;
        for (int i = 0; i < 400; i++) {
            unsigned choice = random() % choices;
            s.push_back({same_set[choice], 0, ld});
            names += (char)('a' + choice);
        }
        printf("one set, lines    %s\none set, outcomes %s\n", names.c_str(), run(s).c_str());
    }
    for (int carve_out : {8, 32, 100})
        for (unsigned count : {1024, 1536, 1792, 2048, 3072}) {
            Script loop = lines(0, count), drawn;
            for (int i = 0; i < MAX_ACCESSES; i++)
                drawn.push_back({(unsigned)(random() % count), 0, ld});
            printf("carve-out %d KiB, %u lines: fourth loop hits %ld; of %d drawn at random, %ld\n",
                   carve_out, count, hits_in_last(run(loop + loop + loop + loop, carve_out), count),
                   MAX_ACCESSES, hits_in_last(run(drawn, carve_out), MAX_ACCESSES));
        }
}

static void probe_hints() {
    const unsigned few = 256;
    Script load = lines(0, few), flood = lines(8192, 4096);
    puts("of 256 lines:  allocates  one word  keeps  keeps other sector  spares others  outlasts a "
         "flood");
    for (int i = 0; i < OP_COUNT; i++) {
        Op op = (Op)i;
        auto hits = [&](const Script &before, int lanes = 8) {
            return hits_in_last(run(before + load, 8, lanes), few);
        };
        printf("%-14s %9ld %9ld %6ld %19ld %14ld %17ld\n", op_names[op], hits(lines(0, few, op)),
               hits(lines(0, few, op), 1), hits(load + lines(0, few, op)),
               hits(load + lines(0, few, op, 1)), hits(load + lines(8192, 4096, op)),
               hits(lines(0, few, op) + flood));
    }
}

int main() {
    probe_capacity();
    probe_replacement(probe_index());
    probe_hints();
}
