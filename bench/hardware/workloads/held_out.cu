// Kernels that the model is never tuned on. Usage: held_out NAME | all
#include "common.cuh"

#define LANE (threadIdx.x % 32)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

__device__ float warp_sum(float v) {
    for (int step = 16; step; step /= 2)
        v += __shfl_xor_sync(~0u, v, step);
    return v;
}
__device__ float dot(float4 a, float4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
__device__ unsigned scramble(unsigned x) {
    x *= 0x9e3779b1u;
    return (x ^ x >> 15) * 0x85ebca6bu >> 4;
}

extern "C" {
__global__ void convolve(const float *in, const float *filter, float *out, int pitch) {
    float s = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++)
            s += in[(Y + j) * pitch + X + i] * filter[j * 5 + i];
    out[Y * pitch + X] = s;
}
__global__ void jacobi_3d(const float *in, float *out, int n) {
    int i = ((blockIdx.z + 1) * n + Y) * n + X;
    out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
}
__global__ void reduce(const float4 *in, float *out, int n) {
    __shared__ float partial[32];
    float s = 0;
    for (int i = TID; i < n; i += gridDim.x * blockDim.x)
        s += dot(in[i], in[i]);
    s = warp_sum(s);
    if (LANE == 0)
        partial[threadIdx.x / 32] = s;
    __syncthreads();
    if (threadIdx.x < 32)
        s = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        out[blockIdx.x] = s;
}
__global__ void histogram(const unsigned char *pixels, int *bins, int n) {
    __shared__ int mine[256];
    mine[threadIdx.x] = 0;
    __syncthreads();
    for (int i = TID; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&mine[pixels[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}
__global__ void gemv_rows(const float4 *matrix, const float4 *x, float *y, int width) {
    float s = 0;
    for (int k = LANE; k < width; k += 32)
        s += dot(matrix[TID / 32 * width + k], x[k]);
    s = warp_sum(s);
    if (LANE == 0)
        y[TID / 32] = s;
}
__global__ void gemv_columns(const float *matrix, const float *x, float *y, int width, int rows) {
    float s = 0;
    for (int r = blockIdx.y * rows; r < (blockIdx.y + 1) * rows; r++)
        s += matrix[r * width + X] * x[r];
    atomicAdd(&y[X], s);
}
// A block reads its row twice; whether the second pass hits depends on the row's length.
__global__ void normalize(const float4 *in, float4 *out, int width) {
    __shared__ float total;
    const float4 *row = in + blockIdx.x * width;
    float s = 0;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    for (int k = threadIdx.x; k < width; k += blockDim.x)
        s += dot(row[k], row[k]);
    s = warp_sum(s);
    if (LANE == 0)
        atomicExch(&total, s);
    __syncthreads();
    for (int k = threadIdx.x; k < width; k += blockDim.x) {
        float4 v = row[k];
        out[blockIdx.x * width + k] = {v.x / total, v.y / total, v.z / total, v.w / total};
    }
}
__global__ void binary_search(const int *sorted, int n, const int *keys, int *out) {
    int key = keys[TID], at = 0;
    for (int step = n / 2; step; step /= 2)
        if (sorted[at + step] <= key)
            at += step;
    out[TID] = at;
}
__global__ void nearest_centre(const float *points, const float *centres, int *out, int k,
                               int features) {
    float best = 1e30f;
    int choice = 0;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            float d = points[TID * features + f] - centres[c * features + f];
            distance += d * d;
        }
        if (distance < best)
            best = distance, choice = c;
    }
    out[TID] = choice;
}
__global__ void n_body(const float4 *bodies, float *force, int sources) {
    float4 me = bodies[TID];
    float s = 0;
    for (int j = 0; j < sources; j++)
        s += rsqrtf(dot(me, bodies[j]) + 1);
    force[TID] = s;
}
__global__ void butterfly(float2 *data, int span) {
    int i = TID / span * span * 2 + TID % span;
    float2 a = data[i], b = data[i + span];
    data[i] = {a.x + b.x, a.y + b.y};
    data[i + span] = {a.x - b.x, a.y - b.y};
}
__global__ void triad(float4 *a, const float4 *b, const float4 *c) {
    float4 u = b[TID], v = c[TID];
    a[TID] = {u.x + 3 * v.x, u.y + 3 * v.y, u.z + 3 * v.z, u.w + 3 * v.w};
}
__global__ void rotate(const float *in, float *out, int n) {
    int u = (4 * X + 3 * Y) / 5 % n, v = (4 * Y + 3 * (n - X)) / 5 % n;
    out[Y * n + X] = in[v * n + u];
}
__global__ void spmv_ell(const int *col, const float *val, const float *x, float *y, int n,
                         int per_row) {
    float s = 0;
    for (int k = 0; k < per_row; k++)
        s += val[k * n + TID] * x[col[k * n + TID]];
    y[TID] = s;
}
__global__ void hash_probe(const int *slots, int mask, int *out) {
    int at = scramble(TID) & mask;
    while (slots[at])
        at = (at + 1) & mask;
    out[TID] = at;
}
__global__ void max_pool(const float *in, float *out, int n, int pitch) {
    float m = 0;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            m = fmaxf(m, in[(2 * Y + j) * pitch + 2 * X + i]);
    out[Y * n + X] = m;
}
// A warp scores one query against every key of its head.
__global__ void attention_scores(const float4 *queries, const float4 *keys, float *out,
                                 int length) {
    int query = TID / 32, head = query / length;
    float4 q = queries[TID];
    float best = 0;
    for (int k = 0; k < length; k++)
        best = fmaxf(best, warp_sum(dot(q, keys[(head * length + k) * 32 + LANE])));
    if (LANE == 0)
        out[query] = best;
}
__global__ void gemm_blocked(const float4 *a, const float4 *b, float4 *c, int quads, int depth) {
    __shared__ float4 ta[16][16], tb[16][16];
    float4 sum[4] = {};
    for (int t = 0; t < depth; t += 16) {
        ta[threadIdx.y][threadIdx.x] = a[(t + threadIdx.y) * quads + blockIdx.y * 16 + threadIdx.x];
        tb[threadIdx.y][threadIdx.x] = b[(t + threadIdx.y) * quads + X];
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            float4 u = ta[k][threadIdx.y], v = tb[k][threadIdx.x];
            float w[4] = {u.x, u.y, u.z, u.w};
            for (int r = 0; r < 4; r++)
                sum[r] = {sum[r].x + w[r] * v.x, sum[r].y + w[r] * v.y, sum[r].z + w[r] * v.z,
                          sum[r].w + w[r] * v.w};
        }
        __syncthreads();
    }
    for (int r = 0; r < 4; r++)
        c[(Y * 4 + r) * quads + X] = sum[r];
}
// Each warp reads random 128-byte entries of a table.
__global__ void codebook(const float *table, float *out, int entries, int draws) {
    float s = 0;
    for (int k = 0; k < draws; k++)
        s += table[scramble(TID / 32 * draws + k) % entries * 32 + LANE];
    out[TID] = s;
}
__global__ void deposit(const float2 *particles, float *cells, int n) {
    float2 p = particles[TID];
    int cell = TID / 4 + (int)(p.x * 1.02f) * n;
    atomicAdd(&cells[cell], p.y);
    atomicAdd(&cells[cell + n], 1 - p.y);
}
__global__ void tridiagonal(const float *diagonal, float *x, int systems, int length) {
    float scratch[48], carry = 0;
    for (int i = 0; i < length; i++)
        scratch[i] = carry = 1 / (diagonal[i * systems + TID] + 2 - carry);
    for (int i = length - 1; i >= 0; i--)
        x[i * systems + TID] = carry = x[i * systems + TID] - scratch[i] * carry;
}
__global__ void shortest_path_row(const float *cost, const float *above, float *below) {
    below[TID + 1] = cost[TID] + fminf(above[TID], fminf(above[TID + 1], above[TID + 2]));
}
__global__ void streamed_bias(const float4 *in, const float4 *bias, float4 *out, int width) {
    float4 v = __ldcs(&in[TID]), b = __ldg(&bias[TID % width]);
    __stcs(&out[TID], {v.x + b.x, v.y + b.y, v.z + b.z, v.w + b.w});
}
}

static float4 *quads(size_t n) {
    return (float4 *)floats(4 * n);
}
static int *ints(size_t n) {
    return upload(std::vector<int>(n));
}

static void run_jacobi() {
    float *a = floats(128 * 128 * 66), *b = floats(128 * 128 * 66);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        jacobi_3d<<<dim3(4, 32, 64), dim3(32, 4)>>>(a, b, 128);
}
static void run_reduce() {
    float4 *in = quads(5 << 19);
    float *partial = floats(528), *total = floats(1);
    reduce<<<528, 512>>>(in, partial, 5 << 19);
    reduce<<<1, 512>>>((float4 *)partial, total, 132);
}
static void run_histogram() {
    std::vector<unsigned char> pixels(3 << 20);
    for (size_t i = 0; i < pixels.size(); i++)
        pixels[i] = (unsigned char)(i / 5);
    histogram<<<792, 256>>>(upload(pixels), ints(256), (int)pixels.size());
}
static void run_atax() {
    float *matrix = floats(3072 * 2048), *x = floats(2048), *middle = floats(3072),
          *y = floats(2048);
    gemv_rows<<<384, 256>>>((float4 *)matrix, (float4 *)x, middle, 512);
    gemv_columns<<<dim3(8, 96), 256>>>(matrix, middle, y, 2048, 32);
}
static void run_normalize(int rows, int width) {
    normalize<<<rows, 256>>>(quads(rows * width), quads(rows * width), width);
}
static void run_search() {
    std::vector<int> sorted(1 << 20);
    for (size_t i = 0; i < sorted.size(); i++)
        sorted[i] = (int)i;
    binary_search<<<160, 128>>>(upload(sorted), 1 << 20, upload(draws(20480, 1 << 20, 1)),
                                ints(20480));
}
static void run_butterfly() {
    float2 *data = (float2 *)floats(1 << 22);
    for (int span : {1 << 20, 1 << 10, 8, 1})
        butterfly<<<4096, 256>>>(data, span);
}
static void run_triad(int mib) {
    float4 *a = quads(mib << 16), *b = quads(mib << 16), *c = quads(mib << 16);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        triad<<<mib * 128, 512>>>(a, b, c);
}
static void run_ell() {
    const int side = 512, n = side * side;
    std::vector<int> columns;
    for (int k = 0; k < 9; k++)
        for (int row = 0; row < n; row++)
            columns.push_back((row + n + (k / 3 - 1) * side + k % 3 - 1) % n);
    int *col = upload(columns);
    float *val = floats(9 * n), *x = floats(n), *y = floats(n);
    for (int i = 0; i < 2; i++, std::swap(x, y))
        spmv_ell<<<n / 128, 128>>>(col, val, x, y, n, 9);
}
static void run_codebook(int kib) {
    codebook<<<528, 256>>>(floats(kib * 256), floats(528 * 256), kib * 8, 48);
}
static void run_path() {
    const int n = 1 << 19;
    float *cost = floats(4 * n), *a = floats(n + 2), *b = floats(n + 2);
    for (int i = 0; i < 4; i++, std::swap(a, b))
        shortest_path_row<<<n / 1024, 1024>>>(cost + i * n, a, b);
}

static const Workload table[] = {
    {"convolve",
     [] {
         convolve<<<dim3(40, 40), dim3(16, 16)>>>(floats(644 * 644), floats(25), floats(644 * 644),
                                                  644);
     }},
    {"jacobi_3d", run_jacobi},
    {"reduce", run_reduce},
    {"histogram", run_histogram},
    {"atax", run_atax},
    {"normalize_short", [] { run_normalize(2048, 512); }},
    {"normalize_long", [] { run_normalize(792, 4096); }},
    {"binary_search", run_search},
    {"nearest_centre",
     [] { nearest_centre<<<384, 128>>>(floats(49152 * 20), floats(6 * 20), ints(49152), 6, 20); }},
    {"n_body", [] { n_body<<<264, 128>>>(quads(264 * 128), floats(264 * 128), 384); }},
    {"butterfly", run_butterfly},
    {"triad_4mib", [] { run_triad(4); }},
    {"triad_14mib", [] { run_triad(14); }},
    {"rotate",
     [] {
         rotate<<<dim3(80, 80), dim3(16, 16)>>>(floats(1280 * 1280), floats(1280 * 1280), 1280);
     }},
    {"spmv_ell", run_ell},
    {"hash_probe",
     [] { hash_probe<<<512, 256>>>(upload(draws(1 << 21, 2, 1)), (1 << 21) - 1, ints(1 << 17)); }},
    {"max_pool",
     [] {
         max_pool<<<dim3(32, 128), dim3(32, 8)>>>(floats(2049 * 2080), floats(1 << 20), 1024, 2080);
     }},
    {"attention_scores",
     [] { attention_scores<<<512, 256>>>(quads(4096 * 32), quads(4096 * 32), floats(4096), 128); }},
    {"gemm_blocked",
     [] {
         gemm_blocked<<<dim3(16, 16), dim3(16, 16)>>>(quads(96 * 256), quads(96 * 256),
                                                      quads(1 << 18), 256, 96);
     }},
    {"codebook_96kib", [] { run_codebook(96); }},
    {"codebook_640kib", [] { run_codebook(640); }},
    {"deposit",
     [] { deposit<<<4096, 256>>>((float2 *)floats(1 << 21), floats((1 << 18) + 1024), 512); }},
    {"tridiagonal",
     [] { tridiagonal<<<528, 128>>>(floats(67584 * 40), floats(67584 * 40), 67584, 40); }},
    {"shortest_path", run_path},
    {"streamed_bias",
     [] { streamed_bias<<<8192, 256>>>(quads(1 << 21), quads(4096), quads(1 << 21), 4096); }},
};
int main(int argc, char **argv) {
    return dispatch(argc, argv, table);
}
