# `make gpu-test` and `make gpu-bench` capture real programs, and so need nvcc and a GPU.
GPU_PROGRAMS = $(patsubst %.cu,$(BUILD)/%,$(wildcard tests/gpu/*.cu bench/capture/*.cu))

.PHONY: gpu-programs gpu-test gpu-bench
gpu-programs: $(GPU_PROGRAMS)

$(BUILD)/tests/gpu/linked: GPU_COMPILE += -rdc=true
$(GPU_PROGRAMS): $(BUILD)/%: %.cu tests/gpu/common.cuh
	@mkdir -p $(@D)
	$(GPU_COMPILE) -o $@ $<

gpu-test: all gpu-programs cuda-examples build/hardware/workloads/reference
	WARPSIGHT=$(abspath $(BUILD)/warpsight) $(PYTHON) -m pytest -q -rs -p no:cacheprovider tests/gpu

gpu-bench: all $(BUILD)/bench/capture/load
	$(PYTHON) bench/capture/speed.py $(BUILD)
