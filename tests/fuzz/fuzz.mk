# `make fuzz` runs each libFuzzer target in turn, under ASan and UBSan; `make fuzz-csv` runs one.
# What they find is left in build/fuzz/, as TARGET-crash-* and the like.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS = $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_CFLAGS = -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-Wno-pass-failed
TEST_PACKAGES += clang $(if $(filter fuzz%,$(MAKECMDGOALS)),libclang-rt-dev)

.PHONY: fuzz fuzzers
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
	$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz_%)

fuzz-%: $(FUZZ_BUILD)/seeds fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 \
	-print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* $</$*

$(FUZZ_BUILD)/seeds: tests/fuzz/make_seeds.py tests/foreign_traces.py $(BUILD)/tests/fuzz/stored_wst
	PYTHONPATH=tests $(PYTHON) -B $< $@
	$(BUILD)/tests/fuzz/stored_wst $@/wst/*

$(BUILD)/tests/fuzz/stored_wst: $(BUILD)/tests/fuzz/stored_wst.o $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/fuzz_preset: $(CORE_OBJECTS)
$(BUILD)/fuzz_wst: LDFLAGS += -Wl,--wrap=ZSTD_createDCtx
$(BUILD)/fuzz_%: $(call objects_of,tests/fuzz/fuzz_%.c tests/fuzz/harness.c) \
		$(filter $(BUILD)/base/% $(BUILD)/traces/%,$(CORE_OBJECTS))
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)
