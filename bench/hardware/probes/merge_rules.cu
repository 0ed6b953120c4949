// Which reads can merge ahead of L2, for the profiler to count. In the `script` cases a few SMs
// make ROUNDS reads of new lines at chosen moments; in the `chain` cases all SMs walk one array.
#include "chip.cuh"
#include <string>

constexpr unsigned ROUNDS = 200, ROUND_NS = 4096;

// An SM reads `earlier` sectors at the start of a round, and `sectors` 2000 + `delay` cycles on.
struct Part {
    unsigned sectors, delay, earlier;
};
struct Script {
    Part parts[4];
    unsigned lines; // that one instruction reads
};

__global__ void measured(const char *data, const __grid_constant__ Team team,
                         const __grid_constant__ Script script) {
    int rank = team.rank[sm_id()];
    if (rank < 0)
        return;
    Part part = script.parts[rank];
    unsigned sector = threadIdx.x % 4, line = threadIdx.x / 4 % script.lines;
    uint64_t round = nanoseconds() / ROUND_NS + 1;
    for (uint64_t end = round + ROUNDS; round < end; round++) {
        const char *at = data + (round % 256 * 256 + line) * LINE + sector * 32;
        while (nanoseconds() < round * ROUND_NS) {
        }
        unsigned start = cycles();
        if (part.earlier >> sector & 1)
            await(access(ld, at));
        while (cycles() - start < 2000 + part.delay) {
        }
        if (part.sectors >> sector & 1)
            await(access(ld, at));
    }
}
static void run_script(const char *name, const std::vector<int> &sms, Script script) {
    static const char *data = zeros<char>(256 * 256 * LINE);
    printf("case script %s lines=%u\n", name, script.lines);
    empty_l2();
    on_each_sm<const char *, Team, Script>(measured, max(32, script.lines * 4), data, Team(sms),
                                           script);
}

// Each step reads `lanes` words, `stride` bytes on from the last.
template <Op op> __global__ void measured(const char *data, unsigned stride, unsigned lanes) {
    uint64_t start = nanoseconds() / ROUND_NS * ROUND_NS + 2 * ROUND_NS;
    while (nanoseconds() < start) {
    }
#pragma unroll 1
    for (unsigned step = 0; step < ROUNDS; step++)
        await(access(op, data + step * stride + threadIdx.x % lanes * 4));
}
__global__ void warm_up(const char *data) {
    for (size_t at = threadIdx.x * 4; at < ROUNDS * LINE; at += blockDim.x * 4)
        await(access(ld_cg, data + at));
}
template <Op op> static void run_chain(unsigned stride, unsigned lanes, bool warm) {
    static const char *data = zeros<char>(ROUNDS * LINE);
    printf("case chain %s stride=%u lanes=%u %s\n", op_names[op], stride, lanes,
           warm ? "warm" : "cold");
    empty_l2();
    if (warm)
        on_each_sm(warm_up, 1024, data);
    on_each_sm<const char *, unsigned, unsigned>(measured<op>, 32, data, stride, lanes);
}

int main() {
    auto gpc = gpc_of_sms(), partition = partition_of_sms();
    auto near = sms_where([&](int sm) { return gpc[sm] == gpc[2]; });
    int other =
        sms_where([&](int sm) { return gpc[sm] != gpc[2] && partition[sm] == partition[2]; }).at(0);
    std::vector<int> two = {near[0], near[2]}, three = {near[0], near[2], near[4]};
    std::vector<int> four = {near[0], near[2], near[4], near[6]};
    for (unsigned lines : {1, 8, 64, 256}) {
        run_script("same_sector", two, {{{4}, {4, 100}}, lines});
        run_script("same_line", two, {{{15}, {15, 100}}, lines});
    }
    run_script("both_have_tag", two, {{{4, 0, 1}, {4, 100, 1}}, 1});
    run_script("first_has_tag", two, {{{4, 0, 1}, {4, 100}}, 1});
    run_script("second_has_tag", two, {{{4}, {4, 100, 1}}, 1});
    run_script("after_other_sector", three, {{{1}, {4, 100}, {4, 200}}, 1});
    run_script("after_other_gpc", {other, near[0], near[2]}, {{{1}, {4, 100}, {4, 200}}, 1});
    run_script("around_other_sector", three, {{{4}, {1, 100}, {4, 200}}, 1});
    run_script("two_pairs", four, {{{4}, {1, 60}, {4, 120}, {1, 180}}, 1});
    run_script("other_gpc_between", {near[0], other, near[2]}, {{{4}, {4, 100}, {4, 200}}, 1});
    for (size_t i = 1; i < near.size(); i += 2)
        run_script(("pair_" + std::to_string(i)).c_str(), {near[0], near[i]},
                   {{{15}, {15, 100}}, 1});
    for (bool warm : {false, true})
        for (auto [stride, lanes] : {std::pair{32, 1}, {64, 16}, {128, 1}, {128, 32}}) {
            run_chain<ld>(stride, lanes, warm);
            run_chain<ld_cg>(stride, lanes, warm);
        }
}
