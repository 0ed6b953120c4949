# The shared libarchive loads libxml2 and ICU, which triples the program's start-up time.
LIBRARIES := -l:libarchive.a -llzma -lz -lcsv $(LIBRARIES)
PACKAGES += libarchive-dev liblzma-dev zlib1g-dev libcsv-dev
