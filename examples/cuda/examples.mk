# `make cuda-examples` needs nvcc. The programs borrow warpsight's reader of graph files.
CUDA_EXAMPLES = $(patsubst %.cu,$(BUILD)/%,$(wildcard examples/cuda/*.cu))

.PHONY: cuda-examples
cuda-examples: $(CUDA_EXAMPLES)

$(BUILD)/examples/graphs.a: $(call objects_of,$(call sources_in,base traces))
	@mkdir -p $(@D)
	$(AR) rcs $@ $^

$(CUDA_EXAMPLES): $(BUILD)/%: %.cu examples/cuda/common.cuh $(BUILD)/examples/graphs.a
	@mkdir -p $(@D)
	$(GPU_COMPILE) -I. -Iinclude -c -o $@.o $<
	$(LINK) -o $@ $@.o $(BUILD)/examples/graphs.a $(LIBRARIES) -L$(CUDA_HOME)/lib64 -lcudart_static \
	-lstdc++
