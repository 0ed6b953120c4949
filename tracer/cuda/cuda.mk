# The GPU tracer. Its collector is part of warpsight and needs no CUDA. The library that is
# preloaded into the traced program is built where nvcc and the Compute Sanitizer API are found.
CORE_SOURCES += $(wildcard tracer/cuda/*.c tracer/cuda/collect/*.c)

NVCC ?= $(shell command -v nvcc || command -v /usr/local/cuda/bin/nvcc)
NVCC := $(NVCC)
# For the programs that tests, benchmarks and examples capture.
GPU_ARCH ?= native
GPU_COMPILE = $(NVCC) -O2 -lineinfo -std=c++17 -arch=$(GPU_ARCH)

INJECTED_SOURCES := $(wildcard tracer/cuda/inject/*.c)
NEEDING_CUDA := $(filter-out %/link.c,$(INJECTED_SOURCES))
TIDY_EXCLUDED += $(NEEDING_CUDA)

ifneq ($(NVCC),)
CUDA_HOME := $(abspath $(dir $(realpath $(NVCC)))..)
TOOLKIT_SANITIZER := $(wildcard $(CUDA_HOME)/compute-sanitizer/include/sanitizer_patching.h)
TOOLKIT_NVDISASM := $(wildcard $(CUDA_HOME)/bin/nvdisasm)
has_tensor_patches = $(shell grep -qs INSTRUCTION_TMA_LOAD $(1) /dev/null && echo 1 || echo 0)

# `make deps` fetches NVIDIA's own wheels, unless the toolkit has nvdisasm and an API that sees TMA.
WHEELS = build/nvidia-wheels
WHEEL_VERSION = 13.5.76
WHEEL_HOME = $(WHEELS)/nvidia/cu13
$(WHEEL_HOME): | system-packages
	$(PYTHON) -m venv $(BUILD)/venv
	$(BUILD)/venv/bin/pip install -q --no-deps --upgrade --target $(WHEELS) \
	nvidia-cuda-sanitizer-api==$(WHEEL_VERSION) nvidia-cuda-nvdisasm==$(WHEEL_VERSION) \
	|| echo "NVIDIA's wheels were not fetched: the tracer needs the toolkit's own Sanitizer API"

ifeq ($(and $(TOOLKIT_NVDISASM),$(filter 1,$(call has_tensor_patches,$(TOOLKIT_SANITIZER)))),)
PACKAGES += python3-venv
deps: $(WHEEL_HOME)
endif

ifneq ($(wildcard $(WHEEL_HOME)),)
SANITIZER ?= $(WHEEL_HOME)/compute-sanitizer
NVDISASM ?= $(WHEEL_HOME)/bin/nvdisasm
else
SANITIZER ?= $(TOOLKIT_SANITIZER:%/include/sanitizer_patching.h=%)
NVDISASM ?= $(TOOLKIT_NVDISASM)
endif
endif

ifneq ($(and $(NVCC),$(SANITIZER)),)
TRACER = $(BUILD)/cuda
TRACER_FILES = $(TRACER)/libwarpsight-cuda.so $(TRACER)/libsanitizer-public.so
PRIVATE_LIBRARIES += $(TRACER_FILES)
TRACER_FLAGS = -isystem $(SANITIZER)/include -isystem $(CUDA_HOME)/include \
	-DHAS_TENSOR_PATCHES=$(call has_tensor_patches,$(SANITIZER)/include/sanitizer_patching.h) \
	-DPATCH_CODE_FILE='"$(TRACER)/patches.fatbin"'
TRACER_OBJECTS = $(patsubst %.c,$(BUILD)/shared/%.o,$(INJECTED_SOURCES) \
	$(wildcard tracer/cuda/*.c) base/memory.c)
CUDA_OBJECTS = $(NEEDING_CUDA:%.c=$(BUILD)/shared/%.o)

all: $(TRACER_FILES) $(if $(NVDISASM),$(TRACER)/nvdisasm)

# The API is copied, so that the build works on a machine that has only the driver.
$(TRACER)/libsanitizer-public.so: $(SANITIZER)/libsanitizer-public.so
	install -D $< $@

$(TRACER)/nvdisasm: $(NVDISASM)
	install -D $< $@

.PHONY: install-nvdisasm
install: $(if $(NVDISASM),install-nvdisasm)
install-nvdisasm: $(TRACER)/nvdisasm
	install -D -t "$(ROOT)/lib/warpsight" $<

$(TRACER)/patches.fatbin: tracer/cuda/inject/patches.cu tracer/cuda/inject/device_state.h \
		tracer/cuda/ring.h $(TRACER)/libsanitizer-public.so
	$(NVCC) --fatbin --compile-as-tools-patch -arch=all-major -I. -Iinclude -I$(SANITIZER)/include \
	-o $@ $<

$(CUDA_OBJECTS) $(NEEDING_CUDA:%=tidy/%): private override CPPFLAGS += $(TRACER_FLAGS)
$(CUDA_OBJECTS): $(TRACER)/patches.fatbin
TIDY_EXCLUDED := $(filter-out $(NEEDING_CUDA),$(TIDY_EXCLUDED))

$(TRACER)/libwarpsight-cuda.so: $(TRACER_OBJECTS) $(TRACER)/libsanitizer-public.so
	$(LINK_SHARED) -o $@ $(TRACER_OBJECTS) -L$(TRACER) -lsanitizer-public -Wl,-rpath,'$$ORIGIN'

-include $(TRACER_OBJECTS:.o=.d)
endif
