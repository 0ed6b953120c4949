# Linked statically: the shared library brings in curl and gnutls, which adds 4 ms to every start.
# curl and crypto are named for versions whose archive needs them even so; --as-needed drops them.
HDF5_HEADERS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags hdf5))
override CPPFLAGS += $(HDF5_HEADERS)
HDF5_FOLDER := $(shell pkg-config --silence-errors --libs-only-L hdf5)
LIBRARIES += $(HDF5_FOLDER) -l:libhdf5.a -lsz -lz -lm -lcurl -lcrypto
PACKAGES += libhdf5-dev
TEST_PACKAGES += python3-h5py python3-pandas python3-tables
