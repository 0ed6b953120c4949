// SMs read the same lines at chosen moments, for the profiler to count how many reads reach L2.
// Each warp makes ROUNDS reads of 4 sectors.
#include "chip.cuh"
#include <string>

constexpr unsigned ROUNDS = 250, ROUND_NS = 4096, PLACES = 512, MAX_LINES = 32;

struct Reads {
    unsigned delay = 0;   // cycles from one SM's read to the next one's
    unsigned lines = 1;   // per round, a warp for each
    unsigned repeats = 1; // warps of an SM that read the same line
    unsigned first_lanes = ~0u, later_lanes = ~0u;
};

__global__ void measured(const char *data, const __grid_constant__ Team team, Reads reads) {
    int rank = team.rank[sm_id()], lane = threadIdx.x % 32;
    if (rank < 0 || !((rank ? reads.later_lanes : reads.first_lanes) >> lane & 1))
        return;
    uint64_t round = nanoseconds() / ROUND_NS + 1;
    for (uint64_t end = round + ROUNDS; round < end; round++) {
        const char *line =
            data + (round % PLACES * MAX_LINES + threadIdx.x / 32 % reads.lines) * LINE;
        while (nanoseconds() < round * ROUND_NS) {
        }
        wait_cycles(rank * reads.delay);
        await(access(ld_cg, line + lane * 4));
    }
}
// Warps of one SM miss on different sectors of the same line, `delay` cycles apart.
__global__ void measured(const char *data, unsigned delay) {
    unsigned sector = threadIdx.x / 32;
    uint64_t round = nanoseconds() / ROUND_NS + 1;
    for (uint64_t end = round + ROUNDS; round < end; round++) {
        while (nanoseconds() < round * ROUND_NS) {
        }
        wait_cycles(sector * delay);
        timed(ld, data + round % PLACES * LINE + sector * 32);
    }
}
static void run_sector_each(unsigned delay) {
    static const char *data = zeros<char>(PLACES * LINE);
    printf("case sector_per_warp delay=%u cold\n", delay);
    empty_l2();
    measured<<<1, 128>>>(data, delay);
    finish();
}

__global__ void warm_up(const char *data) {
    for (size_t at = threadIdx.x * 4; at < PLACES * MAX_LINES * LINE; at += blockDim.x * 4)
        await(access(ld_cg, data + at));
}

static void run(const std::string &name, const std::vector<int> &sms, Reads reads = {}) {
    static const char *data = zeros<char>(PLACES * MAX_LINES * LINE);
    for (bool warm : {false, true}) {
        printf("case %s sms=%zu delay=%u lines=%u repeats=%u %s\n", name.c_str(), sms.size(),
               reads.delay, reads.lines, reads.repeats, warm ? "warm" : "cold");
        if (warm)
            on_each_sm(warm_up, 1024, data);
        else
            empty_l2();
        on_each_sm<const char *, Team, Reads>(measured, (int)(reads.lines * reads.repeats * 32),
                                              data, Team(sms), reads);
    }
}

int main() {
    auto gpc = gpc_of_sms(), partition = partition_of_sms();
    auto near = sms_where([&](int sm) { return gpc[sm] == gpc[0]; });
    auto leaders = sms_where([&](int sm) { return gpc[sm] == sm; });
    auto all = sms_where([](int) { return true; });
    int same_side =
        sms_where([&](int sm) { return gpc[sm] != gpc[0] && partition[sm] == 0; }).at(0);
    int other_side = sms_where([&](int sm) { return partition[sm] == 1; }).at(0);
    for (size_t i = 1; i < near.size(); i++)
        run("pair_" + std::to_string(near[i]), {0, near[i]});
    for (unsigned delay : {0, 30, 60, 100, 150, 200, 300, 450, 600, 900}) {
        run("same_tpc", {0, 1}, {delay});
        run("same_gpc", {0, near[2]}, {delay});
        run("same_side", {0, same_side}, {delay});
        run("other_side", {0, other_side}, {delay});
    }
    for (size_t count : {3, 4, 6, 8, 12, 16})
        run("group", {near.begin(), near.begin() + std::min(count, near.size())});
    for (unsigned delay : {10, 30, 100})
        run("group", near, {delay});
    for (unsigned repeats : {2, 8})
        run("one_sm", {0}, {0, 1, repeats});
    for (unsigned lines : {1, 8, 32}) {
        run("same_tpc", {0, 1}, {0, lines});
        run("group", near, {0, lines});
        run("one_per_gpc", leaders, {0, lines});
        run("all", all, {0, lines});
    }
    for (unsigned delay : {0, 30, 100, 300})
        run_sector_each(delay);
    for (unsigned lanes : {0x1, 0xff, 0xffff})
        for (unsigned lines : {1, 32})
            run("all_lanes_" + std::to_string(lanes), all, {0, lines, 1, lanes, lanes});
    for (unsigned delay : {0, 100}) {
        run("line_then_sector", {0, 1}, {delay, 1, 1, ~0u, 0xff});
        run("sector_then_line", {0, 1}, {delay, 1, 1, 0xff, ~0u});
        run("sector_then_next", {0, 1}, {delay, 1, 1, 0xff, 0xff00});
    }
}
