$(BUILD)/scaling: $(patsubst %,$(BUILD)/%.o,tools/bench/scaling tools/tracegen/workload mm memlib)
	$(call say,link $@) $(LINK) $^ -o $@

.PHONY: scaling
scaling: $(BUILD)/scaling ## count instructions a call as the heap grows (needs valgrind)
	@sh tools/bench/scaling.sh $<
