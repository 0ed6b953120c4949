// Ways in which programs launch, wait and end.
#include "common.cuh"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#include <vector>

__device__ int unused_variable[4]; // asking for its address at the wrong moment deadlocks

extern "C" {
cudaError_t cudaProfilerStart(), cudaProfilerStop();

__global__ void copy(const int *from, int *to) {
    to[THREAD] = from[THREAD];
}

__global__ void fill(int *to) {
    to[THREAD] = 1;
}

__global__ void late_store(int *to) {
    for (int i = 0; i < 300; i++)
        __nanosleep(1000000);
    *to = 1;
}

__global__ void wait_for(volatile int *flag) {
    while (!*flag)
        __nanosleep(10000);
}

__global__ void scatter(int *table) {
    uint32_t x = THREAD + 1;
    for (int i = 0; i < 16; i++) {
        x = (x ^ x >> 15) * 2654435761U;
        table[x >> 12] = i;
    }
}
}

// A launch of n blocks has n requests of 4 sectors for each access in the kernel.
static void launch_copy(int blocks, int *array, cudaStream_t stream = nullptr) {
    copy<<<blocks, 32, 0, stream>>>(array, array + 4096);
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void copy_and_wait(int blocks) {
    launch_copy(blocks, zeros(8192));
    synchronize();
}

static void run_no_kernel() {
    zeros(1);
}

static void run_status() {
    copy_and_wait(1);
    puts("out");
    exit(7);
}

static void run_no_synchronize() {
    late_store<<<1, 1>>>(zeros(1));
}

static void run_reset() {
    run_no_synchronize();
    CHECK(cudaDeviceReset());
    copy_and_wait(2);
}

static void run_contexts() {
    for (int blocks = 1; blocks <= 2; blocks++) {
        CUcontext context;
        CHECK(DRIVER(cuInit)(0));
        CHECK(((decltype(&cuCtxCreate))driver_function("cuCtxCreate"))(&context, nullptr, 0, 0));
        copy_and_wait(blocks);
    }
}

static void run_children() {
    for (int blocks = 1; blocks <= 2; blocks++)
        if (fork() == 0) {
            copy_and_wait(blocks);
            _exit(0);
        }
    for (int status; wait(&status) > 0;)
        CHECK(status);
}

static void run_threads() {
    std::vector<std::thread> threads;
    for (int blocks = 1; blocks <= 4; blocks++)
        threads.emplace_back([blocks] {
            for (int i = 0; i < 25; i++) {
                int *array = zeros(8192);
                launch_copy(blocks, array, cudaStreamPerThread);
                CHECK(cudaStreamSynchronize(cudaStreamPerThread));
                CHECK(cudaFree(array));
            }
        });
    for (std::thread &thread : threads)
        thread.join();
}

static void run_waiter() {
    int *flag = zeros(1);
    cudaFuncAttributes attributes; // loading a kernel lazily would wait for the running one
    CHECK(cudaFuncGetAttributes(&attributes, fill));
    synchronize();
    wait_for<<<1, 1, 0, new_stream()>>>(flag);
    fill<<<1, 1, 0, new_stream()>>>(flag);
    synchronize();
}

static void run_streams() {
    cudaStream_t streams[] = {new_stream(), new_stream()};
    int *array = zeros(8192);
    for (int blocks = 1; blocks <= 6; blocks++) {
        launch_copy(blocks, array, streams[blocks % 2]);
        fill<<<blocks, 32, 0, streams[1 - blocks % 2]>>>(array);
    }
    synchronize();
}

static void run_graph() {
    cudaStream_t stream = new_stream();
    int *array = zeros(8192);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemsetAsync(array, 0, 4096, stream));
    launch_copy(2, array, stream);
    fill<<<3, 32, 512, stream>>>(array);
    launch_copy(5, array, stream);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaGraphLaunch(runnable, stream));
    synchronize();
}

// Two branches, launched on two streams in turn, and an ordinary launch in between.
static void run_branching_graph() {
    cudaStream_t main = new_stream(), side = new_stream();
    int *array = zeros(8192);
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaEventCreate(&event));
    CHECK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    CHECK(cudaEventRecord(event, main));
    CHECK(cudaStreamWaitEvent(side, event));
    for (int blocks = 1; blocks <= 4; blocks++)
        launch_copy(blocks, array, blocks % 2 ? main : side);
    CHECK(cudaEventRecord(event, side));
    CHECK(cudaStreamWaitEvent(main, event));
    CHECK(cudaStreamEndCapture(main, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    for (int i = 0; i < 10; i++) {
        CHECK(cudaGraphLaunch(runnable, i % 2 ? main : side));
        launch_copy(5, array, main);
    }
    synchronize();
}

static void run_profiler() {
    copy_and_wait(1);
    CHECK(cudaProfilerStart());
    copy_and_wait(2);
    CHECK(cudaProfilerStop());
    copy_and_wait(3);
}

static void run_refused_launch() {
    fill<<<1, 2048>>>(zeros(2048));
    fill<<<1, 32, 1 << 20>>>(zeros(32));
    CHECK(cudaGetLastError() == cudaSuccess);
    copy_and_wait(2);
}

static void run_fault() {
    copy_and_wait(2);
    fill<<<1, 32>>>(nullptr);
    exit(cudaDeviceSynchronize() == cudaErrorIllegalAddress ? 3 : 1);
}

static void run_endless() {
    copy_and_wait(2);
    copy_and_wait(3);
    wait_for<<<1, 1>>>(zeros(1));
    puts("running");
    fflush(stdout);
    synchronize();
}

// Each launch makes about 1.5 MB of trace.
static void run_large() {
    int *table = zeros(1 << 20);
    for (int i = 0; i < 20; i++)
        scatter<<<128, 256>>>(table);
    synchronize();
    puts("done");
}

int main(int argc, char **argv) {
    static const test_case cases[] = {
        CASE(no_kernel),      CASE(status),   CASE(no_synchronize),  CASE(reset),
        CASE(contexts),       CASE(children), CASE(threads),         CASE(waiter),
        CASE(streams),        CASE(graph),    CASE(branching_graph), CASE(profiler),
        CASE(refused_launch), CASE(fault),    CASE(endless),         CASE(large),
    };
    return run_case(argc, argv, cases);
}
