// Kernels that the model is never tuned on. Usage: held_out NAME | all
#include "kernel_parts.cuh"
#include <cuda_fp16.h>

extern "C" {
// A block loads a tile with its halo, and updates the 14 x 14 cells inside.
__global__ void hotspot(const float *heat, const float *power, float *out, int pitch) {
    __shared__ float tile[16][16];
    int u = threadIdx.x, v = threadIdx.y, i = (blockIdx.y * 14 + v) * pitch + blockIdx.x * 14 + u;
    tile[v][u] = heat[i];
    float source = power[i];
    __syncthreads();
    if (u % 15 && v % 15)
        out[i] =
            source + 0.25f * (tile[v - 1][u] + tile[v + 1][u] + tile[v][u - 1] + tile[v][u + 1]);
}
__global__ void black_scholes(const float *price, const float *strike, const float *years,
                              float *call, float *put) {
    float s = price[TID] + 1, k = strike[TID] + 1, t = years[TID] + 0.1f, spread = 0.3f * sqrtf(t);
    float d = (logf(s / k) + 0.065f * t) / spread, discounted = k * expf(-0.02f * t);
    float value = s * normcdff(d) - discounted * normcdff(d - spread);
    call[TID] = value;
    put[TID] = value - s + discounted;
}
__global__ void scan_blocks(const float *in, float *out, float *totals) {
    __shared__ float warps[32];
    float v = in[TID];
    for (int step = 1; step < 32; step *= 2)
        v += __shfl_up_sync(~0u, v, step) * (LANE >= step);
    if (LANE == 31)
        warps[threadIdx.x / 32] = v;
    __syncthreads();
    v += warp_sum(LANE < threadIdx.x / 32 ? warps[LANE] : 0);
    out[TID] = v;
    if (threadIdx.x == blockDim.x - 1)
        totals[blockIdx.x] = v;
}
__global__ void add_offsets(float *data, const float *offsets) {
    if (blockIdx.x)
        data[TID] += offsets[blockIdx.x - 1];
}
__global__ void bitonic_step(float *keys, int distance, int run) {
    int partner = TID ^ distance;
    if (partner < TID)
        return;
    float mine = keys[TID], other = keys[partner];
    if ((mine > other) == !(TID & run))
        keys[TID] = other, keys[partner] = mine;
}
__global__ void lattice_boltzmann(const float *in, float *out, int n) {
    float f[9], density = 0;
    for (int d = 0; d < 9; d++)
        density += f[d] = in[(d * n + (Y + n + d / 3 - 1) % n) * n + (X + n + d % 3 - 1) % n];
    for (int d = 0; d < 9; d++)
        out[(d * n + Y) * n + X] = 0.4f * f[d] + 0.6f * density / 9;
}
__global__ void pivot_column(const float *a, float *factors, int n, int k) {
    if (TID > k && TID < n)
        factors[TID] = a[TID * n + k] / a[k * n + k];
}
__global__ void eliminate(float *a, const float *factors, int n, int k) {
    int x = X + k, y = Y + k + 1;
    if (x < n && y < n)
        a[y * n + x] -= factors[y] * a[k * n + x];
}
__global__ void pointer_jump(const int *parent, int *next) {
    next[TID] = parent[parent[TID]];
}
__global__ void inner_product(const double *a, const double *b, double *total, int n) {
    double s = 0;
    for (int i = TID; i < n; i += gridDim.x * blockDim.x)
        s += a[i] * b[i];
    for (int step = 16; step; step /= 2)
        s += __shfl_xor_sync(~0u, s, step);
    if (LANE == 0)
        atomicAdd(total, s);
}
__global__ void descend(double *x, double *r, const double *p, const double *q,
                        const double *total) {
    double step = 1 / *total;
    x[TID] += step * p[TID];
    r[TID] -= step * q[TID];
}
__global__ void im2col(const float *image, float *columns, int side, int channels) {
    int out = side - 2, x = TID % out, y = TID / out % out, c = TID / out / out;
    for (int k = 0; k < 9 && c < channels; k++)
        columns[((c * 9 + k) * out + y) * out + x] =
            image[(c * side + y + k / 3) * side + x + k % 3];
}
__global__ void sobel(const unsigned char *in, unsigned char *out, int pitch) {
    const unsigned char *a = in + Y * pitch + X, *b = a + pitch, *c = b + pitch;
    int across = a[2] + 2 * b[2] + c[2] - a[0] - 2 * b[0] - c[0];
    int down = c[0] + 2 * c[1] + c[2] - a[0] - 2 * a[1] - a[2];
    out[Y * pitch + X] = min(255, abs(across) + abs(down));
}
__global__ void upsample(const float *in, float *out, int in_pitch, int out_pitch) {
    float u = X * 0.4f, v = Y * 0.4f, du = u - (int)u, dv = v - (int)v;
    const float *p = in + (int)v * in_pitch + (int)u;
    out[Y * out_pitch + X] = (1 - dv) * ((1 - du) * p[0] + du * p[1]) +
                             dv * ((1 - du) * p[in_pitch] + du * p[in_pitch + 1]);
}
__global__ void lennard_jones(const float4 *atoms, const int *neighbours, float4 *forces, int n,
                              int count) {
    float4 me = atoms[TID], force = {};
    for (int k = 0; k < count; k++) {
        float4 other = atoms[neighbours[k * n + TID]];
        float4 d = {me.x - other.x, me.y - other.y, me.z - other.z, 0.1f};
        float r2 = 1 / dot(d, d), r6 = r2 * r2 * r2, f = r2 * r6 * (2 * r6 - 1);
        force = {force.x + f * d.x, force.y + f * d.y, force.z + f * d.z, 0};
    }
    forces[TID] = force;
}
// A warp sums the feature rows of one vertex's neighbours.
__global__ void aggregate(const int *row, const int *col, const float4 *features, float4 *out) {
    float4 s = {};
    for (int e = row[TID / 32], end = row[TID / 32 + 1]; e < end; e++) {
        float4 v = features[col[e] * 32 + LANE];
        s = {s.x + v.x, s.y + v.y, s.z + v.z, s.w + v.w};
    }
    out[TID] = s;
}
__global__ void forest(const float2 *nodes, const float *samples, int *votes, int trees,
                       int depth) {
    int sum = 0;
    for (int t = 0; t < trees; t++) {
        int at = 1;
        for (int level = 0; level < depth; level++) {
            float2 node = nodes[(t << depth) + at];
            at = 2 * at + (samples[TID * 16 + (int)(node.x * 15.9f)] > node.y);
        }
        sum += at & 1;
    }
    votes[TID] = sum;
}
__global__ void edit_distance(const unsigned char *words, const unsigned char *query, int *out,
                              int length, int query_length) {
    int row[33];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < query_length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int cost = diagonal + (words[TID * length + j - 1] != query[i]);
            diagonal = row[j];
            row[j] = min(cost, min(row[j], row[j - 1]) + 1);
        }
    }
    out[TID] = row[length];
}
// Keeps the rows that pass a test. A block's survivors go to the front of its own part.
__global__ void filter_rows(const float *keys, const float2 *payload, float2 *out) {
    __shared__ int kept;
    if (threadIdx.x == 0)
        kept = 0;
    __syncthreads();
    if (keys[TID] < 0.15f)
        out[blockIdx.x * blockDim.x + atomicAdd(&kept, 1)] = payload[TID];
}
__global__ void rotary(__half *x, const float2 *angles, int length) {
    int token = blockIdx.x, i = (token * blockDim.y + threadIdx.y) * 128 + threadIdx.x;
    float2 turn = angles[token % length * 64 + threadIdx.x];
    float a = x[i], b = x[i + 64];
    x[i] = a * turn.x - b * turn.y;
    x[i + 64] = a * turn.y + b * turn.x;
}
__global__ void covariance(const float *data, float *out, int columns, int rows) {
    if (X < Y)
        return;
    float s = 0;
    for (int r = 0; r < rows; r++)
        s += data[r * columns + X] * data[r * columns + Y];
    out[Y * columns + X] = out[X * columns + Y] = s;
}
__global__ void back_project(const float *sinogram, float *image, int n, int views) {
    float s = 0;
    for (int view = 0; view < views; view++) {
        float angle = view * 3.14159f / views;
        s += sinogram[view * 2 * n + n +
                      (int)((X - n / 2.f) * __cosf(angle) + (Y - n / 2.f) * __sinf(angle))];
    }
    image[Y * n + X] = s;
}
// A block reads one channel of every image twice.
__global__ void batch_norm(const float *in, float *out, int images, int pixels) {
    __shared__ float sums[16];
    float s = 0;
    for (int image = 0; image < images; image++)
        for (int p = threadIdx.x; p < pixels; p += blockDim.x)
            s += in[(image * gridDim.x + blockIdx.x) * pixels + p];
    sums[threadIdx.x / 32] = warp_sum(s);
    __syncthreads();
    float mean = warp_sum(LANE < 16 ? sums[LANE] : 0) / (images * pixels);
    for (int image = 0; image < images; image++)
        for (int p = threadIdx.x; p < pixels; p += blockDim.x) {
            int i = (image * gridDim.x + blockIdx.x) * pixels + p;
            out[i] = in[i] - mean;
        }
}
}

static void run_hotspot() {
    const int pitch = 64 * 14 + 2;
    float *a = floats(pitch * pitch), *b = floats(pitch * pitch), *power = floats(pitch * pitch);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        hotspot<<<dim3(64, 64), dim3(16, 16)>>>(a, power, b, pitch);
}
static void run_options() {
    const int n = 3 << 20;
    float *price = floats(n), *strike = floats(n), *years = floats(n), *call = floats(n),
          *put = floats(n);
    for (int i = 0; i < 2; i++)
        black_scholes<<<n / 256, 256>>>(price, strike, years, call, put);
}
static void run_scan() {
    float *in = floats(1 << 20), *out = floats(1 << 20), *totals = floats(1025);
    scan_blocks<<<1024, 1024>>>(in, out, totals);
    scan_blocks<<<1, 1024>>>(totals, totals, totals + 1024);
    add_offsets<<<1024, 1024>>>(out, totals);
}
static void run_bitonic() {
    float *keys = floats(1 << 20);
    for (int distance : {4096, 256, 16, 2})
        bitonic_step<<<2048, 512>>>(keys, distance, 8192);
}
static void run_lattice() {
    float *a = floats(9 * 640 * 640), *b = floats(9 * 640 * 640);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        lattice_boltzmann<<<dim3(5, 640), 128>>>(a, b, 640);
}
static void run_elimination() {
    const int n = 1200;
    float *a = floats(n * n), *factors = floats(n);
    for (int k = 0; k < 2; k++) {
        pivot_column<<<5, 256>>>(a, factors, n, k);
        eliminate<<<dim3(38, 150), dim3(32, 8)>>>(a, factors, n, k);
    }
}
static void run_jumps() {
    const int n = 1 << 18;
    std::vector<int> parent = draws(n, 4000, 2);
    for (int v = 0; v < n; v++)
        parent[v] = std::max(0, v - parent[v]);
    int *a = upload(parent), *b = ints(n);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        pointer_jump<<<n / 256, 256>>>(a, b);
}
static void run_gradient() {
    const int n = 3 << 18;
    auto doubles = [](size_t count) { return (double *)floats(2 * count); };
    double *x = doubles(n), *r = doubles(n), *p = doubles(n), *q = doubles(n), *total = doubles(2);
    inner_product<<<528, 256>>>(p, q, total, n);
    descend<<<n / 256, 256>>>(x, r, p, q, total);
    inner_product<<<528, 256>>>(r, r, total + 1, n);
}
static void run_atoms() {
    const int n = 24576, count = 24;
    std::vector<int> neighbours = draws(n * count, 40, 1);
    for (int i = 0; i < n * count; i++)
        neighbours[i] = (i + neighbours[i] + (i / n - count / 2) * 96 + n) % n;
    lennard_jones<<<n / 128, 128>>>(quads(n), upload(neighbours), quads(n), n, count);
}
static void run_aggregate() {
    Csr g = graph(1 << 15, 0.7);
    aggregate<<<g.n / 8, 256>>>(g.row, g.col, quads(g.n * 32), quads(g.n * 32));
}

static const Workload table[] = {
    {"hotspot", run_hotspot},
    {"black_scholes", run_options},
    {"prefix_sum", run_scan},
    {"bitonic_sort", run_bitonic},
    {"lattice_boltzmann", run_lattice},
    {"elimination", run_elimination},
    {"pointer_jumping", run_jumps},
    {"conjugate_gradient", run_gradient},
    {"im2col",
     [] { im2col<<<2304, 256>>>(floats(64 * 98 * 98), floats(64 * 9 * 96 * 96), 98, 64); }},
    {"sobel",
     [] { sobel<<<dim3(40, 90), dim3(32, 8)>>>(bytes(1344 * 722), bytes(1344 * 722), 1344); }},
    {"upsample",
     [] {
         upsample<<<dim3(100, 75), dim3(16, 16)>>>(floats(642 * 482), floats(1600 * 1200), 642,
                                                   1600);
     }},
    {"lennard_jones", run_atoms},
    {"aggregate", run_aggregate},
    {"forest",
     [] {
         forest<<<140, 128>>>((float2 *)floats(4 << 11), floats(17920 * 16), ints(17920), 4, 10);
     }},
    {"edit_distance",
     [] { edit_distance<<<400, 128>>>(bytes(51200 * 24), bytes(6), ints(51200), 24, 6); }},
    {"filter_rows",
     [] {
         filter_rows<<<4096, 256>>>(floats(1 << 20), (float2 *)floats(1 << 21),
                                    (float2 *)floats(1 << 21));
     }},
    {"rotary",
     [] {
         rotary<<<4096, dim3(64, 8)>>>((__half *)floats(1 << 21), (float2 *)floats(1024 * 128),
                                       1024);
     }},
    {"covariance",
     [] {
         covariance<<<dim3(16, 64), dim3(32, 8)>>>(floats(512 * 96), floats(512 * 512), 512, 96);
     }},
    {"back_projection",
     [] {
         back_project<<<dim3(24, 24), dim3(16, 16)>>>(floats(20 * 768), floats(384 * 384), 384, 20);
     }},
    {"batch_norm",
     [] { batch_norm<<<256, 512>>>(floats(10 * 256 * 3136), floats(10 * 256 * 3136), 10, 3136); }},
};
int main(int argc, char **argv) {
    return dispatch(argc, argv, table);
}
