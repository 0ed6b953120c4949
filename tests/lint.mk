# `make lint` checks everything; `make lint FILES="a.c b.py"` checks those alone.
FILES ?= $(shell git ls-files)
# C files that a fragment lints by itself, since they need headers that may be absent.
TIDY_EXCLUDED +=
RUFF = $(BUILD)/venv/bin/ruff

files_like = $(filter $(1),$(FILES))
TIDY_TARGETS = $(addprefix tidy/,$(filter-out $(TIDY_EXCLUDED),$(call files_like,%.c)))
FORMATTED = $(call files_like,%.c %.h %.cu %.cuh)
SCRIPTS = $(call files_like,%.sh %.bash .ci/run)

.PHONY: lint lint-style
lint: lint-style
	@$(if $(TIDY_TARGETS),$(MAKE) --no-print-directory $(TIDY_TARGETS))

lint-style: $(if $(call files_like,%.py),$(RUFF))
	@$(if $(FORMATTED),clang-format --dry-run -Werror $(FORMATTED))
	@$(if $(SCRIPTS),shellcheck $(SCRIPTS))
	@$(if $(call files_like,%.py),$(RUFF) check -q $(call files_like,%.py))
	@$(if $(call files_like,%.py),$(RUFF) format -q --diff $(call files_like,%.py))

tidy/%: $(GENERATED)
	@clang-tidy --quiet $* -- -std=c17 -fopenmp -fno-caret-diagnostics $(CPPFLAGS)

$(RUFF):
	$(PYTHON) -m venv $(BUILD)/venv
	$(BUILD)/venv/bin/pip install -q ruff==0.17.8
