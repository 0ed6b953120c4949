command-tests: $(BUILD)/tests/capture/simulated_program

$(BUILD)/tests/capture/simulated_program: $(call objects_of,tests/capture/simulated_program.c \
		tracer/cuda/inject/link.c tracer/cuda/protocol.c base/memory.c)
	$(LINK) -o $@ $^
