# CUDA programs that measure a GPU. They need nvcc, and are not part of the default build.
HARDWARE_ARCH ?= sm_90
HARDWARE_SOURCES := $(wildcard bench/hardware/workloads/*.cu bench/hardware/probes/*.cu)

.PHONY: hardware
hardware: $(HARDWARE_SOURCES:bench/%.cu=build/%)

build/hardware/%: bench/hardware/%.cu $(wildcard bench/hardware/*/*.cuh)
	@mkdir -p $(@D)
	nvcc -O3 -lineinfo -std=c++17 -arch=$(HARDWARE_ARCH) -o $@ $<
