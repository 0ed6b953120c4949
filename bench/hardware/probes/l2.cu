// Passes over memory from chosen partitions, for the profiler to count L2 hits and DRAM traffic:
// capacity, replacement, which copies are kept where, fetch size, and what host copies leave.
#include "chip.cuh"
#include <string>

enum Order { FORWARD, BACKWARD, RANDOM };
struct Pass {
    Op op;
    size_t mib, first_mib = 0;
    unsigned lanes = ~0u; // the words of each line to access
    Order order = FORWARD;
};

__device__ void walk(const char *data, Pass pass, const Team &team, unsigned seed) {
    int rank = team.rank[sm_id()], lane = threadIdx.x % 32;
    if (rank < 0 || !(pass.lanes >> lane & 1))
        return;
    unsigned lines = pass.mib * MIB / LINE;
    for (unsigned i = rank * 32 + threadIdx.x / 32; i < lines; i += team.size * 32) {
        unsigned line = pass.order == RANDOM     ? scramble(i + seed * lines) % lines
                        : pass.order == BACKWARD ? lines - 1 - i
                                                 : i;
        await(access(pass.op, data + pass.first_mib * MIB + line * LINE + lane * 4));
    }
}
__global__ void prepare(const char *data, Pass pass, const __grid_constant__ Team team,
                        unsigned seed) {
    walk(data, pass, team, seed);
}
__global__ void measured(const char *data, Pass pass, const __grid_constant__ Team team,
                         unsigned seed) {
    walk(data, pass, team, seed);
}

static char *data;
static std::vector<int> left, right, every_sm;

struct Visit {
    const std::vector<int> &sms;
    Pass pass;
};
// Runs the visits in turn, and has the last one counted.
static void run(const std::string &name, const std::vector<Visit> &visits) {
    printf("case %s\n", name.c_str());
    unsigned seed = 0;
    for (const Visit &visit : visits)
        on_each_sm(&visit == &visits.back() ? measured : prepare, 1024, (const char *)data,
                   visit.pass, Team(visit.sms), seed++);
}
static void run_cold(const std::string &name, size_t mib, const std::vector<Visit> &visits) {
    empty_l2();
    run(name + " mib=" + std::to_string(mib), visits);
}

static void probe_capacity() {
    for (size_t mib : {16, 18, 20, 22, 23, 24, 25, 26, 28, 30, 32, 34, 36, 38, 40, 44, 48}) {
        Pass read = {ld, mib}, sparse = {ld, mib, 0, 1}, write = {st, mib};
        run_cold("one_side", mib, {{left, read}, {left, read}, {left, read}});
        run_cold("same_sms", mib, {{every_sm, read}, {every_sm, read}});
        run_cold("both_sides", mib, {{left, read}, {right, read}, {left, read}, {right, read}});
        run_cold("sparse", mib, {{every_sm, sparse}, {every_sm, sparse}});
        run_cold("written", mib, {{every_sm, write}, {every_sm, read}});
    }
    for (size_t mib : {24, 32, 48, 64, 128}) {
        Visit random = {every_sm, {ld, mib, 0, ~0u, RANDOM}};
        run_cold("random", mib, {random, random, random, random, random});
        for (Op op : {ld, st, red})
            run_cold(std::string("back_after_") + op_names[op], mib,
                     {{every_sm, {op, mib}}, {every_sm, {ld, mib, 0, ~0u, BACKWARD}}});
    }
}

static void probe_replacement() {
    Visit kept = {every_sm, {ld, 4}};
    for (size_t mib : {16, 24, 28, 32, 40, 64}) {
        run_cold("refreshed", mib,
                 {kept, {every_sm, {ld, mib, 64}}, kept, {every_sm, {ld, mib, 128}}, kept});
        for (Op op : {ld, ld_cs, ld_no_allocate, st, st_cs, red}) {
            run_cold(std::string("survives_") + op_names[op], mib,
                     {kept, {every_sm, {op, mib, 64}}, kept});
            if (mib <= 32)
                run_cold(std::string("after_") + op_names[op], mib,
                         {{every_sm, {op, 4}}, {every_sm, {ld, mib, 64}}, kept});
        }
    }
}

static void probe_copies() {
    const unsigned sector = 0xff, one_word_each = 0x01010101;
    Pass read = {ld, 4};
    for (Op op : {ld, ld_cg, ld_cv, ld_cs, st, red}) {
        std::string name = op_names[op];
        Visit first = {left, {op, 4}}, part = {left, {op, 4, 0, one_word_each}};
        run_cold(name, 4, {first});
        run_cold(name + "_again", 4, {first, first});
        run_cold(name + "_then_same_side", 4, {first, {left, read}});
        run_cold(name + "_then_other_side", 4, {first, {right, read}});
        run_cold(name + "_on_copies_then_same_side", 4,
                 {{left, read}, {right, read}, first, {left, read}});
        run_cold(name + "_on_copies_then_other_side", 4,
                 {{left, read}, {right, read}, first, {right, read}});
        if (op < st)
            continue;
        run_cold(name + "_part", 4, {part});
        run_cold(name + "_part_then_same_side", 4, {part, {left, read}});
        run_cold(name + "_part_on_copies_then_same_side", 4, {{left, read}, part, {left, read}});
        run_cold(name + "_part_streamed", 64, {{every_sm, {op, 64, 0, one_word_each}}});
    }
    for (Op op : {ld, ld_128b, st, red}) {
        std::string name = std::string(op_names[op]) + "_sector_0";
        Visit first = {left, {op, 4, 0, sector}};
        run_cold(name, 4, {first});
        for (int next : {1, 2})
            run_cold(name + "_then_" + std::to_string(next), 4,
                     {first, {left, {ld, 4, 0, sector << 8 * next}}});
    }
}

static void probe_host_copies() {
    std::vector<char> host(64 * MIB);
    for (size_t mib : {1, 4, 16, 32, 48, 64}) {
        auto read_back = [&](const char *name) {
            finish();
            run(name + (" mib=" + std::to_string(mib)), {{every_sm, {ld, mib, 0, ~0u, BACKWARD}}});
            empty_l2();
        };
        empty_l2();
        cudaMemcpy(data, host.data(), mib * MIB, cudaMemcpyHostToDevice);
        read_back("from_host");
        cudaMemcpy(host.data(), data, mib * MIB, cudaMemcpyDeviceToHost);
        read_back("to_host");
        cudaMemset(data, 0, mib * MIB);
        read_back("memset");
        cudaMemcpy(data, data + 128 * MIB, mib * MIB, cudaMemcpyDeviceToDevice);
        read_back("from_device");
    }
}

int main() {
    data = zeros<char>(192 * MIB);
    auto partition = partition_of_sms();
    left = sms_where([&](int sm) { return partition[sm] == 0; });
    right = sms_where([&](int sm) { return partition[sm] == 1; });
    every_sm = sms_where([](int) { return true; });
    probe_copies();
    probe_capacity();
    probe_replacement();
    probe_host_copies();
}
