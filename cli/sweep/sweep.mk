# Open MPI is optional, and is loaded at run time: linking it would slow the start of every command.
MPI_FOLDER := $(shell pkg-config --silence-errors --variable=libdir ompi-c)
ifneq ($(MPI_FOLDER),)
MPI_SONAME := $(shell objdump -p $(MPI_FOLDER)/libmpi.so | sed -n 's/ *SONAME *//p')
MPI_HEADERS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I ompi-c))
$(BUILD)/cli/sweep/cluster.o tidy/cli/sweep/cluster.c: \
	override CPPFLAGS += $(MPI_HEADERS) -DMPI_LIBRARY='"$(MPI_SONAME)"'
endif
# This file changes when Open MPI is installed or removed, as `make deps test` may do.
.PHONY: always
$(BUILD)/cli/sweep/cluster.o: $(BUILD)/cli/sweep/mpi.found
$(BUILD)/cli/sweep/mpi.found: always
	@mkdir -p $(@D) && echo '$(MPI_SONAME)' | cmp -s - $@ || echo '$(MPI_SONAME)' > $@
TEST_PACKAGES += libopenmpi-dev openmpi-bin
