# The demangler comes from the static libsupc++: loading libstdc++ would double start-up time.
LIBRARIES += -ljansson -lsupc++
PACKAGES += libjansson-dev
