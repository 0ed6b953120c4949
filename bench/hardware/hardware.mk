# CUDA programs that measure a GPU. They need nvcc, and are not part of the default build.
HARDWARE_ARCH ?= sm_90
HARDWARE_SOURCES := $(wildcard bench/hardware/workloads/*.cu bench/hardware/probes/*.cu)

.PHONY: hardware
hardware: $(HARDWARE_SOURCES:bench/%.cu=$(BUILD)/%)

$(BUILD)/hardware/%: bench/hardware/%.cu $(wildcard bench/hardware/*/*.cuh)
	@mkdir -p $(@D)
	nvcc -O3 -lineinfo -std=c++17 -arch=$(HARDWARE_ARCH) -o $@ $<

# Needs no GPU. Fails if the model has moved further from the hardware's counters.
.PHONY: validate
validate: all
	WARPSIGHT=$(abspath $(BUILD)/warpsight) $(PYTHON) bench/hardware/validate.py
