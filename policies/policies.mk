LIBRARIES += -lmetis
PACKAGES += libmetis-dev
TEST_PACKAGES += graphviz metis
