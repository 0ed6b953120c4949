# `make bench ONLY="dinero commands"` runs those parts alone.
.PHONY: bench bench-scale
bench: all $(BUILD)/bench/peer_input
	$(PYTHON) bench/bench.py $(BUILD) $(ONLY)

bench-scale: all
	WARPSIGHT=$(BUILD)/warpsight $(PYTHON) bench/scale.py

$(BUILD)/bench/peer_input: $(BUILD)/bench/peer_input.o $(CORE_OBJECTS)
	$(LINK) -o $@ $^ $(LIBRARIES)
