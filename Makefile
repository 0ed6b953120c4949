# Sources, tests and the folders' own */*.mk fragments are found by pattern.
BUILD ?= build
CFLAGS ?= -O2 -g1
PYTHON ?= /usr/bin/python3
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc) --no-print-directory
endif

override CPPFLAGS += -I. -Iinclude -I$(BUILD) -D_GNU_SOURCE
WARNINGS = -Wall -Wextra -Wconversion
COMPILE = $(CC) -std=c17 -fopenmp $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LIBRARIES = -lzstd -lm -l:libgomp.a # see base/threads.c

# Debian and Ubuntu packages: to build and run, and to test.
PACKAGES = build-essential pkg-config libzstd-dev libhts-dev
TEST_PACKAGES = libcmocka-dev python3-pytest clang-format clang-tidy libomp-dev shellcheck \
	python3-venv xz-utils zstd

sources_in = $(sort $(wildcard $(1:%=%/*.c) $(1:%=%/*/*.c)))
objects_of = $(1:%.c=$(BUILD)/%.o)
CORE_SOURCES := $(call sources_in,base traces policies analyzer plots)
CLI_SOURCES := $(call sources_in,cli)
CORE_OBJECTS = $(call objects_of,$(CORE_SOURCES))
TEST_SUPPORT = $(call objects_of,$(wildcard tests/support/*.c))
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
# Headers that a fragment generates, and so must exist before anything compiles.
GENERATED =

.PHONY: all deps system-packages demo test unit-tests command-tests clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/warpsight

include $(sort $(wildcard */*.mk */*/*.mk))

$(BUILD)/warpsight: $(call objects_of,$(CLI_SOURCES)) $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/tests/test_%: $(BUILD)/tests/test_%.o $(TEST_SUPPORT) $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
WANTED = $(PACKAGES) $(if $(filter-out deps demo all install,$(MAKECMDGOALS)),$(TEST_PACKAGES))
deps: system-packages
system-packages:
	@[ "$$(dpkg-query -Wf '$${db:Status-Status}\n' $(sort $(WANTED)) 2>&1 | sort -u)" = installed ] \
	|| { $(SUDO) apt-get update && $(SUDO) env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y --no-install-recommends $(sort $(WANTED)); }

# In `make deps GOAL`, make installs first and then starts again, so that it sees what is new.
ifeq ($(filter deps,$(MAKECMDGOALS))$(MAKE_RESTARTS),deps)
include $(BUILD)/installed.make
endif
$(BUILD)/installed.make: deps
	@mkdir -p $(@D) && touch $@

demo: all
	$(BUILD)/warpsight compare traces/samples/mis_min.wst --set l1.size=64K
	$(BUILD)/warpsight report traces/samples/captured.wst -o $(BUILD)/demo.html

test: command-tests

unit-tests: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

# After the unit tests, so that the two do not print over each other.
command-tests: all unit-tests
	WARPSIGHT=$(abspath $(BUILD)/warpsight) $(PYTHON) -m pytest -q -rs -p no:cacheprovider tests

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
