// One kernel for each way of reaching memory. Each runs as a single warp.
#include "common.cuh"

#include <cuda/ptx>
#include <cuda_pipeline.h>

namespace ptx = cuda::ptx;

struct pair_of_arrays {
    int count;
    int *first, *second;
};

__device__ int lookup[64];

extern "C" {
__global__ void unrolled(const int *terms, int *sums) {
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        sum += __ldg(&terms[i * 32 + THREAD]);    // four loads
    sums[THREAD] = sum + __ldcg(&lookup[THREAD]); // one load and the store
}

__global__ void in_struct(pair_of_arrays pair) {
    pair.second[THREAD] = pair.first[THREAD];
}

__global__ void spaces(int *counts, int index) {
    extern __shared__ int dynamic[];
    __shared__ int fixed[64];
    volatile int own[16];
    own[index] = 1;
    fixed[THREAD * 2] = own[index + 1];
    __syncthreads();
    atomicAdd(&counts[THREAD], atomicAdd(&dynamic[THREAD], fixed[index]));
    *(volatile int *)(THREAD % 2 ? &counts[THREAD + 32] : &fixed[THREAD + index]) = 0;
}

// The upper 16 lanes only fill with zeros.
__global__ void async_copy(const int4 *from, uint32_t *to) {
    __shared__ int4 tile[32];
    uint32_t row = __cvta_generic_to_shared(&tile[THREAD]), a, b;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(row), "l"(&from[THREAD]),
                 "r"(THREAD < 16 ? 16 : 0));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b)
                 : "r"(row));
    to[THREAD] = a + b;
}

__global__ void textured(cudaTextureObject_t texture, int *to) {
    to[THREAD] = tex1Dfetch<int>(texture, THREAD);
}

#if __CUDA_ARCH__ >= 900
// One thread starts a load of `bytes`, waits for it, and starts a store.
extern "C++" template <class Load, class Store>
__device__ void through_smem(uint32_t bytes, Load load, Store store) {
    __shared__ alignas(128) char tile[4096];
    __shared__ uint64_t barrier;
    if (THREAD != 0)
        return;
    ptx::mbarrier_init(&barrier, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier,
                                   bytes);
    load(tile, &barrier);
    while (!ptx::mbarrier_try_wait_parity(&barrier, 0)) {
    }
    store(tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}
#else
#define through_smem(...)
#endif

__global__ void bulk_copy(const int *from, int *to) {
    through_smem(
        2048,
        [&](char *tile, uint64_t *barrier) {
            ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, from, 2048, barrier);
        },
        [&](char *tile) {
            ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, to, tile, 1024);
            ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, to,
                                      (int *)tile, 512);
        });
}

__global__ void tensor_copy(const __grid_constant__ CUtensorMap map) {
    through_smem(
        32 * 8 * 2 * sizeof(int),
        [&](char *tile, uint64_t *barrier) {
            ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, {64, 5, 1},
                                      barrier);
        },
        [&](char *tile) {
            ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &map, {112, 13, 2},
                                      tile);
        });
}
}

static void run_unrolled() {
    int *pool = zeros(1024);
    unrolled<<<1, 32>>>(pool, pool + 512);
    in_struct<<<1, 32>>>({32, zeros(32), zeros(32)});
    synchronize();
}

static void run_spaces() {
    spaces<<<1, 32, 128>>>(zeros(64), 0);
    async_copy<<<1, 32>>>((int4 *)zeros(128), (uint32_t *)zeros(32));
    synchronize();
}

static void run_texture() {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {zeros(32), cudaCreateChannelDesc<int>(), 128};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    textured<<<1, 32>>>(texture, zeros(32));
    synchronize();
}

static void run_bulk() {
    bulk_copy<<<1, 32>>>(zeros(512), zeros(256));
    synchronize();
}

// The load's box lies within the tensor; of the store's, only 16 x 3 x 2 elements do.
static void run_tensor() {
    const cuuint64_t sizes[] = {128, 16, 4}, strides[] = {512, 8192};
    const cuuint32_t box[] = {32, 8, 2}, steps[] = {1, 1, 1};
    CUtensorMap map;
    CHECK(DRIVER(cuTensorMapEncodeTiled)(
        &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 3, zeros(128 * 16 * 4), sizes, strides, box, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    tensor_copy<<<1, 32>>>(map);
    synchronize();
}

static void run_copies() {
    static int host[256];
    int *array = zeros(1024), *pooled;
    CHECK(cudaMemcpy(array, host, 1024, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy2D(array, 512, host, 64, 64, 3, cudaMemcpyHostToDevice));
    CHECK(cudaMemset2D(array, 512, 0, 128, 2));
    CHECK(cudaMemcpy(array + 512, array, 256, cudaMemcpyDeviceToDevice));
    CHECK(cudaMallocAsync(&pooled, 128, nullptr));
    in_struct<<<1, 32>>>({32, array, pooled});
    CHECK(cudaMemcpy(host, pooled, 128, cudaMemcpyDeviceToHost));
    CHECK(cudaFreeAsync(pooled, nullptr));
    CHECK(cudaFree(array));
}

int main(int argc, char **argv) {
    static const test_case cases[] = {CASE(unrolled), CASE(spaces), CASE(texture),
                                      CASE(bulk),     CASE(tensor), CASE(copies)};
    return run_case(argc, argv, cases);
}
