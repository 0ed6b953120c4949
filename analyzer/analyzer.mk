LIBRARIES += -linih
PACKAGES += libinih-dev

# Compiled once more for each instruction set: see base/isa.h.
ISA_SOURCES = analyzer/lanes/coalesce_lanes.c analyzer/replay/sm_run.c analyzer/caches/l1_servers.c analyzer/caches/l2_slice.c \
	traces/wst/decode.c
# Left to itself, GCC moves scalars through vector registers, and stalls on reading them back. And it
# keeps an array of a few vectors in registers only if it has unrolled the loop over them.
GCC_TUNING = $(if $(findstring clang,$(shell $(CC) --version)),,-mno-stv -fpeel-loops)
ISA_FLAGS_avx2 := -fno-tree-slp-vectorize $(GCC_TUNING) -mavx2 -mbmi -mbmi2 -mlzcnt -mprfchw
ISA_FLAGS_avx512 = $(ISA_FLAGS_avx2) -mavx512bw -mavx512vl -mavx512dq -mavx512cd

define isa_rules
CORE_OBJECTS += $(ISA_SOURCES:%.c=$(BUILD)/%.$(1).o)
$(BUILD)/%.$(1).o: %.c | $(GENERATED)
	@mkdir -p $$(@D)
	$$(COMPILE) $(ISA_FLAGS_$(1)) -DISA_SUFFIX=$(1) -c -o $$@ $$<
endef
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
# Every such processor since 2008 counts bits in one instruction.
COMPILE += -mpopcnt
$(foreach isa,avx2 avx512,$(eval $(call isa_rules,$(isa))))
endif

# The presets, as C initialisers of a name and its text.
PRESETS = $(sort $(wildcard analyzer/presets/*.ini))
GENERATED += $(BUILD)/presets.inc
$(BUILD)/presets.inc: $(PRESETS)
	@mkdir -p $(@D)
	for preset in $(PRESETS); do \
		echo "{\"$$(basename $$preset .ini)\","; \
		sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $$preset; \
		echo '},'; \
	done > $@
