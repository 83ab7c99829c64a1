# Comparisons with other allocators.
.PHONY: bench bench-traces bench-phases

TRACES = traces
# The loader prints a warning for a library that it cannot find.
MIMALLOC = libmimalloc.so.$(if $(shell LD_PRELOAD=libmimalloc.so.3 env true 2>&1),2,3)
PEERS = $(MIMALLOC) libjemalloc.so.2 libtcmalloc_minimal.so.4

# One after the other, even under -j.
bench: ## compare with other allocators: on the traces in TRACES, then in whole programs
	@$(MAKE) --no-print-directory bench-traces
	@$(if $(HAS_MMRUN),echo && $(MAKE) --no-print-directory bench-programs,:)

bench-traces: $(BUILD)/mdriver ## compare with other allocators on the traces in TRACES (needs jq)
	@sh tools/bench/bench.sh $< examples/segregated.c $(call quote,$(TRACES)) $(PEERS)

$(BUILD)/bench/phases: $(BUILD)/tools/mmrun/bench/phases.o
	@mkdir -p $(@D)
	$(call say,link $@) $(LINK) $^ -o $@

bench-phases: $(BUILD)/bench/phases ## peak memory of programs whose block sizes change, on ALLOCATORS
	@PATH=$(call quote,$(abspath $(<D))):$$PATH $(MAKE) --no-print-directory bench-programs \
		PROGRAMS='phases-single phases-adjacent phases-large'
