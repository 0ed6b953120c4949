// Reference kernels after the changes that `soa`, `align` and `pad` stand for, and wide
// shared-memory accesses. Usage: changed NAME | all
#include "common.cuh"

// The element that a lane accesses. One warp makes one load and one store.
#define WIDE_PATTERNS(EACH)                                                                        \
    EACH(contiguous, lane)                                                                         \
    EACH(broadcast, 0)                                                                             \
    EACH(pairs, lane / 2)                                                                          \
    EACH(alternate_pairs, lane / 4 * 2 + lane % 2)                                                 \
    EACH(quads, lane / 4)                                                                          \
    EACH(halves_repeat, lane % 16)                                                                 \
    EACH(quarters_repeat, lane % 8)                                                                \
    EACH(one_per_half, lane / 16)                                                                  \
    EACH(stride_2, lane * 2)                                                                       \
    EACH(stride_3, lane * 3)                                                                       \
    EACH(stride_16, lane * 16)                                                                     \
    EACH(pairs_stride_16, lane / 2 * 16)

template <class T> __global__ void wide(T *data, const int *elements) {
    __shared__ T tile[512];
    int element = elements[threadIdx.x];
    tile[element] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[element];
}

template <class T> static void run_wide(int (*element_of)(int)) {
    std::vector<int> elements;
    for (int lane = 0; lane < 32; lane++)
        elements.push_back(element_of(lane));
    wide<<<1, 32>>>((T *)floats(128), upload(elements));
}

extern "C" {
__global__ void struct_of_arrays(const float *p, float *b, int n) {
    float s = 0;
    for (int f = 0; f < 7; f++)
        s += p[f * n + TID];
    b[TID] = s;
}
// Each load of misaligned_double, moved to the start of a line.
__global__ void aligned_double(const double *a, double *b, int first, int second) {
    b[TID] = a[TID + first] + a[TID + second];
}
__global__ void transpose_padded(const float *a, float *b, int n) {
    __shared__ float tile[32][33];
    for (int j = threadIdx.y; j < 32; j += 8)
        tile[j][threadIdx.x] = a[(blockIdx.y * 32 + j) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += 8)
        b[(blockIdx.x * 32 + j) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}
}

#define WIDE_ROWS(name, element)                                                                   \
    {"smem8_" #name, [] { run_wide<float2>([](int lane) { return element; }); }},                  \
        {"smem16_" #name, [] { run_wide<float4>([](int lane) { return element; }); }},

static const Workload table[] = {
    {"soa", [] { struct_of_arrays<<<2048, 256>>>(floats(7 << 19), floats(1 << 19), 1 << 19); }},
    {"align",
     [] {
         aligned_double<<<2048, 256>>>((double *)floats((1 << 20) + 8), (double *)floats(1 << 20),
                                       0, 0);
     }},
    {"pad",
     [] {
         transpose_padded<<<dim3(32, 32), dim3(32, 8)>>>(floats(1 << 20), floats(1 << 20), 1024);
     }},
    WIDE_PATTERNS(WIDE_ROWS)};
int main(int argc, char **argv) {
    return dispatch(argc, argv, table);
}
