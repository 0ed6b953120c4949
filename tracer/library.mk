# libwarpsight: the trace writer and the simulator hook. Only what is marked WS_API is exported,
# and the linker drops what that does not reach, so zstd is its one dependency.
VERSION := $(shell sed -n 's/^\#define WS_VERSION "\(.*\)"/\1/p' include/warpsight.h)
SONAME = libwarpsight.so.$(basename $(basename $(VERSION)))
PUBLIC_HEADERS = include/warpsight.h $(wildcard tracer/simulator/*.h)

shared_objects_of = $(1:%.c=$(BUILD)/shared/%.o)
WRITER_OBJECTS = $(call shared_objects_of,base/error.c base/memory.c base/sort.c traces/record.c \
	$(wildcard traces/wst/*.c))
LINK_SHARED = $(LINK) -shared -Wl,--gc-sections,-z,defs

all: $(BUILD)/libwarpsight.so

$(BUILD)/shared/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -c -o $@ $<

$(BUILD)/$(SONAME): $(WRITER_OBJECTS) $(call shared_objects_of,tracer/simulator/simulator.c)
	$(LINK_SHARED) -Wl,-soname,$(SONAME) -o $@ $^ -lzstd

$(BUILD)/libwarpsight.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

tidy/tests/simulator/toy_simulator.c: override CPPFLAGS += -Itracer/simulator
