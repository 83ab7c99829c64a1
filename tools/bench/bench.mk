# Measurements beside other allocators.
.PHONY: bench bench-traces

TRACES = traces
# The loader complains of a library that it cannot find.
MIMALLOC = libmimalloc.so.$(if $(shell LD_PRELOAD=libmimalloc.so.3 env true 2>&1),2,3)
PEERS = $(MIMALLOC) libjemalloc.so.2 libtcmalloc_minimal.so.4

# One after the other, even under -j.
bench: ## compare with other allocators: on the traces in TRACES, then in whole programs
	@$(MAKE) --no-print-directory bench-traces
	@$(if $(HAS_MMRUN),echo && $(MAKE) --no-print-directory bench-programs,:)

bench-traces: $(BUILD)/mdriver ## the first half of bench (needs jq)
	@sh tools/bench/bench.sh $< examples/segregated.c $(call quote,$(TRACES)) $(PEERS)
