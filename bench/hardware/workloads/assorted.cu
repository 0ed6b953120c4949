// Ordinary kernels of many kinds, which the model is tuned on. Usage: assorted NAME | all
#include "kernel_parts.cuh"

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
__global__ void to_gray(const unsigned char *rgb, unsigned char *gray) {
    gray[TID] = (77 * rgb[3 * TID] + 150 * rgb[3 * TID + 1] + 29 * rgb[3 * TID + 2]) >> 8;
}
__global__ void dequantize(const signed char *in, const float *scales, float *out) {
    out[TID] = in[TID] * scales[TID / 128];
}
__global__ void add_tiles(const float *a, const float *b, float *c, int n) {
    c[Y * n + X] = a[Y * n + X] + b[Y * n + X];
}
__global__ void softmax(const float *in, float *out, int width) {
    const float *row = in + TID / 32 * width;
    float s = 0;
    for (int k = LANE; k < width; k += 32)
        s += __expf(row[k]);
    s = warp_sum(s);
    for (int k = LANE; k < width; k += 32)
        out[TID / 32 * width + k] = __expf(row[k]) / s;
}
__global__ void conv_layer(const float *in, const float *weights, float *out, int channels) {
    float s = 0;
    for (int c = 0; c < channels; c++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++)
                s += in[(c * 66 + Y + j) * 66 + X + i] *
                     weights[((blockIdx.z * channels + c) * 3 + j) * 3 + i];
    out[(blockIdx.z * 64 + Y) * 64 + X] = s;
}
__global__ void distances(const float4 *a, const float4 *b, float *out, int n, int quads) {
    float s = 0;
    for (int k = 0; k < quads; k++)
        s += dot(a[Y * quads + k], b[X * quads + k]);
    out[Y * n + X] = s;
}
__global__ void gemm_tiles_32(const float *a, const float *b, float *c, int n, int depth) {
    __shared__ float ta[32][32], tb[32][32];
    float s = 0;
    for (int t = 0; t < depth; t += 32) {
        ta[threadIdx.y][threadIdx.x] = a[Y * depth + t + threadIdx.x];
        tb[threadIdx.y][threadIdx.x] = b[(t + threadIdx.y) * n + X];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            s += ta[threadIdx.y][k] * tb[k][threadIdx.x];
        __syncthreads();
    }
    c[Y * n + X] = s;
}
__global__ void potential(const float4 *atoms, float *out, int count) {
    __shared__ float4 tile[128];
    float s = 0;
    for (int t = 0; t < count; t += 128) {
        tile[threadIdx.x] = atoms[t + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 128; k++)
            s += tile[k].w * rsqrtf(tile[k].x * TID + tile[k].y + tile[k].z);
        __syncthreads();
    }
    out[TID] = s;
}
__global__ void fdtd_electric(float *ex, float *ey, const float *hz, int n) {
    int i = (Y + 1) * n + X;
    ex[i] -= 0.5f * (hz[i] - hz[i - 1]);
    ey[i] -= 0.5f * (hz[i] - hz[i - n]);
}
__global__ void fdtd_magnetic(const float *ex, const float *ey, float *hz, int n) {
    int i = Y * n + X;
    hz[i] -= 0.7f * (ex[i + 1] - ex[i] + ey[i + n] - ey[i]);
}
__global__ void march_planes(const float *in, float *out, int n, int planes) {
    int i = (n + Y) * n + X;
    for (int z = 0; z < planes; z++, i += n * n)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
}
__global__ void channels_last(const float *in, float *out, int pixels, int channels) {
    out[TID] = in[TID % channels * pixels + TID / channels];
}
__global__ void spmv_vector(const int *row, const int *col, const float *val, const float *x,
                            float *y) {
    float s = 0;
    for (int e = row[TID / 32] + LANE; e < row[TID / 32 + 1]; e += 32)
        s += val[e] * x[col[e]];
    s = warp_sum(s);
    if (LANE == 0)
        y[TID / 32] = s;
}
__global__ void insertion_sort(const float *in, float *out, int n, int count) {
    float sorted[24];
    for (int k = 0; k < count; k++) {
        float v = in[k * n + TID];
        int at = k;
        for (; at && sorted[at - 1] > v; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = v;
    }
    out[TID] = sorted[count / 2];
}
__global__ void fir(const float *in, const float *taps, float *out, int count) {
    float s = 0;
    for (int k = 0; k < count; k++)
        s += in[TID + k] * taps[k];
    out[TID] = s;
}
__global__ void outer_product(const float *u, const float *v, float *a, int n) {
    a[Y * n + X] += u[Y] * v[X];
}
__global__ void dense_layer(const float *in, const float *weights, float *out, int inputs,
                            int outputs) {
    float s = 0;
    for (int k = 0; k < inputs; k++)
        s += in[blockIdx.y * inputs + k] * weights[k * outputs + X];
    out[blockIdx.y * outputs + X] = fmaxf(s, 0);
}
__global__ void momentum_step(float *weights, float *velocity, const float *gradient, int n) {
    for (int i = TID; i < n; i += gridDim.x * blockDim.x)
        weights[i] -= velocity[i] = 0.9f * velocity[i] + gradient[i];
}
__global__ void haar(const float2 *in, float *low, float *high) {
    float2 v = in[TID];
    low[TID] = v.x + v.y;
    high[TID] = v.x - v.y;
}
__global__ void coulomb_grid(const float4 *atoms, float *grid, int n, int count) {
    float s = 0;
    for (int k = 0; k < count; k++) {
        float4 a = atoms[k], d = {a.x - X, a.y - Y, a.z, 0};
        s += a.w * rsqrtf(dot(d, d));
    }
    grid[Y * n + X] = s;
}
__global__ void fourier_sum(const float *frequency, const float *weight, const float *x, float *out,
                            int count) {
    float s = 0;
    for (int k = 0; k < count; k++)
        s += weight[k] * __cosf(frequency[k] * x[TID]);
    out[TID] = s;
}
__global__ void classify(const float *points, const float *centres, int *labels, int n) {
    float distance[4] = {};
    for (int f = 0; f < 16; f++)
        for (int c = 0; c < 4; c++)
            distance[c] += fabsf(points[f * n + TID] - centres[c * 16 + f]);
    labels[TID] = (distance[0] < distance[1]) + 2 * (distance[2] < distance[3]);
}
__global__ void gradients(const float *image, float *across, float *down, int n) {
    int i = Y * n + X;
    across[i] = image[i + 1] - image[i];
    down[i] = image[i + n] - image[i];
}
__global__ void diffuse(float *image, const float *across, const float *down, int n) {
    int i = (Y + 1) * n + X;
    image[i] += 0.1f * (across[i] - across[i - 1] + down[i] - down[i - n]);
}
__global__ void layer_norm(const float *in, const float *gain, const float *bias, float *out) {
    __shared__ float sums[32];
    float v = in[TID];
    sums[threadIdx.x / 32] = warp_sum(v * v);
    __syncthreads();
    float total = warp_sum(LANE < blockDim.x / 32 ? sums[LANE] : 0);
    out[TID] = v * rsqrtf(total) * gain[threadIdx.x] + bias[threadIdx.x];
}
__global__ void residual_tanh(float *x, const float *branch) {
    x[TID] += tanhf(branch[TID]);
}
__global__ void transpose_padded(const float *in, float *out, int n) {
    __shared__ float tile[32][33];
    for (int j = threadIdx.y; j < 32; j += 8)
        tile[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * n + X];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += 8)
        out[(blockIdx.x * 32 + j) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}
__global__ void red_black(float *u, int pitch, int colour) {
    int i = (Y + 1) * pitch + 2 * X + (Y + colour) % 2;
    u[i] = 0.25f * (u[i - 1] + u[i + 1] + u[i - pitch] + u[i + pitch]);
}
__global__ void leapfrog(const float4 *before, const float4 *now, float4 *after) {
    float4 a = before[TID], b = now[TID];
    after[TID] = {2 * b.x - a.x, 2 * b.y - a.y, 2 * b.z - a.z, 2 * b.w - a.w};
}
__global__ void push_particles(float *particles) {
    float *p = particles + TID * 8;
    for (int axis = 0; axis < 3; axis++)
        p[axis] += 0.01f * p[4 + axis];
}
__global__ void find_pattern(const unsigned char *text, const unsigned char *pattern, int *count) {
    int k = 0;
    while (k < 8 && text[TID + k] == pattern[k])
        k++;
    if (k == 8)
        atomicAdd(count, 1);
}
__global__ void batched_gemm(const float *a, const float *b, float *c) {
    const int first = blockIdx.z * 32 * 32;
    float s = 0;
    for (int k = 0; k < 32; k++)
        s += a[first + Y * 32 + k] * b[first + k * 32 + X];
    c[first + Y * 32 + X] = s;
}
__global__ void match_blocks(const short *left, const short *right, int *out, int pitch) {
    int best = 1 << 30;
    for (int shift = 0; shift < 12; shift++)
        best = min(best, abs(left[Y * pitch + X] - right[Y * pitch + X + shift]) * 16 + shift);
    out[Y * pitch + X] = best;
}
__global__ void power_step(const float *matrix, const float *x, float *y, int n) {
    float s = 0;
#pragma unroll 4
    for (int k = 0; k < 64; k++)
        s += matrix[(blockIdx.y * 64 + k) * n + X] * x[blockIdx.y * 64 + k];
    atomicAdd(&y[X], s);
}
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
static void run_fdtd() {
    const int n = 1280;
    float *ex = floats(n * (n + 2)), *ey = floats(n * (n + 2)), *hz = floats(n * (n + 2));
    for (int i = 0; i < 2; i++) {
        fdtd_electric<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(ex, ey, hz, n);
        fdtd_magnetic<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(ex, ey, hz, n);
    }
}
static void run_march() {
    float *a = floats(384 * 384 * 26), *b = floats(384 * 384 * 26);
    for (int i = 0; i < 2; i++, std::swap(a, b))
        march_planes<<<dim3(12, 48), dim3(32, 8)>>>(a, b, 384, 24);
}
static void run_vector() {
    Csr g = graph(1 << 15, 0.8);
    float *val = floats(g.edges), *x = floats(g.n), *y = floats(g.n);
    for (int i = 0; i < 2; i++, std::swap(x, y))
        spmv_vector<<<g.n / 4, 128>>>(g.row, g.col, val, x, y);
}
static void run_dense() {
    float *weights = floats(3 * 256 * 256), *a = floats(256 * 256), *b = floats(256 * 256);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        dense_layer<<<dim3(2, 256), 128>>>(a, weights + i * 256 * 256, b, 256, 256);
}
static void run_momentum(int mib) {
    float *weights = floats(mib << 18), *velocity = floats(mib << 18),
          *gradient = floats(mib << 18);
    for (int i = 0; i < 3; i++)
        momentum_step<<<1056, 256>>>(weights, velocity, gradient, mib << 18);
}
static void run_haar() {
    float *a = floats(6 << 20), *b = floats(3 << 20), *high = floats(6 << 20);
    for (int n = 3 << 20; n > 1 << 19; high += n, n /= 2, std::swap(a, b))
        haar<<<n / 256, 256>>>((float2 *)a, b, high);
}
static void run_classify() {
    const int n = 5 << 16;
    float *points = floats(16 * n), *centres = floats(64);
    int *labels = ints(n);
    for (int i = 0; i < 2; i++)
        classify<<<n / 256, 256>>>(points, centres, labels, n);
}
static void run_diffusion() {
    const int n = 1024;
    float *image = floats(n * (n + 2)), *across = floats(n * (n + 2)), *down = floats(n * (n + 2));
    for (int i = 0; i < 2; i++) {
        gradients<<<dim3(64, 64), dim3(16, 16)>>>(image, across, down, n);
        diffuse<<<dim3(64, 64), dim3(16, 16)>>>(image, across, down, n);
    }
}
static void run_norm() {
    float *x = floats(2048 * 768), *branch = floats(2048 * 768), *gain = floats(768),
          *bias = floats(768);
    for (int i = 0; i < 2; i++) {
        layer_norm<<<2048, 768>>>(x, gain, bias, branch);
        residual_tanh<<<6144, 256>>>(x, branch);
    }
}
static void run_transposes() {
    float *a = floats(1792 * 1792), *b = floats(1792 * 1792);
    for (int i = 0; i < 3; i++, std::swap(a, b))
        transpose_padded<<<dim3(56, 56), dim3(32, 8)>>>(a, b, 1792);
}
static void run_red_black() {
    float *u = floats(2048 * 1538);
    for (int i = 0; i < 3; i++)
        red_black<<<dim3(16, 384), dim3(64, 4)>>>(u, 2048, i % 2);
}
static void run_leapfrog(int mib) {
    float4 *u[] = {quads(mib << 16), quads(mib << 16), quads(mib << 16)};
    for (int i = 0; i < 3; i++)
        leapfrog<<<mib * 256, 256>>>(u[i], u[(i + 1) % 3], u[(i + 2) % 3]);
}
static void run_particles() {
    float *particles = floats(7 << 20);
    for (int i = 0; i < 2; i++)
        push_particles<<<7 << 10, 128>>>(particles);
}
static void run_power() {
    float *matrix = floats(3072 * 3072), *x = floats(3072), *y = floats(3072);
    for (int i = 0; i < 2; i++, std::swap(x, y))
        power_step<<<dim3(24, 48), 128>>>(matrix, x, y, 3072);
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
    {"to_gray", [] { to_gray<<<8100, 256>>>(bytes(3 * 8100 * 256), bytes(8100 * 256)); }},
    {"dequantize",
     [] {
         dequantize<<<4096, 512>>>((signed char *)bytes(1 << 21), floats(1 << 14), floats(1 << 21));
     }},
    {"add_tiles",
     [] {
         add_tiles<<<dim3(63, 63), dim3(16, 16)>>>(floats(1 << 20), floats(1 << 20),
                                                   floats(1 << 20), 1010);
     }},
    {"softmax", [] { softmax<<<1024, 128>>>(floats(4096 * 1000), floats(4096 * 1000), 1000); }},
    {"conv_layer",
     [] {
         conv_layer<<<dim3(2, 8, 32), dim3(32, 8)>>>(floats(12 * 66 * 66), floats(32 * 12 * 9),
                                                     floats(32 * 64 * 64), 12);
     }},
    {"distances",
     [] {
         distances<<<dim3(48, 48), dim3(16, 16)>>>(quads(768 * 8), quads(768 * 8),
                                                   floats(768 * 768), 768, 8);
     }},
    {"gemm_tiles_32",
     [] {
         gemm_tiles_32<<<dim3(20, 20), dim3(32, 32)>>>(floats(640 * 128), floats(640 * 128),
                                                       floats(640 * 640), 640, 128);
     }},
    {"potential", [] { potential<<<400, 128>>>(quads(640), floats(400 * 128), 640); }},
    {"fdtd", run_fdtd},
    {"march_planes", run_march},
    {"channels_last",
     [] { channels_last<<<6272, 256>>>(floats(6272 * 256), floats(6272 * 256), 224 * 224, 32); }},
    {"spmv_vector", run_vector},
    {"insertion_sort",
     [] { insertion_sort<<<264, 128>>>(floats(33792 * 20), floats(33792), 33792, 20); }},
    {"fir", [] { fir<<<1024, 256>>>(floats((1 << 18) + 48), floats(48), floats(1 << 18), 48); }},
    {"outer_product",
     [] {
         outer_product<<<dim3(96, 96), dim3(16, 16)>>>(floats(1536), floats(1536),
                                                       floats(1536 * 1536), 1536);
     }},
    {"dense_layers", run_dense},
    {"momentum_6mib", [] { run_momentum(6); }},
    {"momentum_12mib", [] { run_momentum(12); }},
    {"haar", run_haar},
    {"coulomb_grid",
     [] { coulomb_grid<<<dim3(16, 16), dim3(16, 16)>>>(quads(300), floats(1 << 16), 256, 300); }},
    {"fourier_sum",
     [] {
         fourier_sum<<<192, 256>>>(floats(320), floats(320), floats(49152), floats(49152), 320);
     }},
    {"find_pattern", [] { find_pattern<<<4096, 256>>>(bytes((1 << 20) + 8), bytes(8), ints(1)); }},
    {"batched_gemm",
     [] {
         batched_gemm<<<dim3(2, 2, 256), dim3(16, 16)>>>(floats(1 << 18), floats(1 << 18),
                                                         floats(1 << 18));
     }},
    {"match_blocks",
     [] {
         match_blocks<<<dim3(16, 128), dim3(64, 4)>>>(
             (short *)floats(1056 * 256), (short *)floats(1056 * 256), ints(1056 * 512), 1056);
     }},
    {"classify", run_classify},
    {"diffusion", run_diffusion},
    {"layer_norm", run_norm},
    {"transposes", run_transposes},
    {"red_black", run_red_black},
    {"leapfrog_9mib", [] { run_leapfrog(9); }},
    {"push_particles", run_particles},
    {"power_iteration", run_power},
};
int main(int argc, char **argv) {
    return dispatch(argc, argv, table);
}
