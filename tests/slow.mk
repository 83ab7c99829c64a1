# Checks that are too slow, or need too many tools, for `make test`.
.PHONY: coverage fuzz

COVERAGE_BUILD = $(BUILD)/coverage
coverage: ## run the tests under gcov; they must cover all of mm.c and 90% of the other lines
	@mkdir -p $(COVERAGE_BUILD) && find $(COVERAGE_BUILD) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory test CC=gcc BUILD=$(COVERAGE_BUILD) CFLAGS='-O0 -g --coverage'
	@sh tests/coverage.sh $(COVERAGE_BUILD)

FUZZ_SECONDS = 600
FUZZERS = trace mm
fuzz: $(FUZZERS:%=fuzz/%) ## run libFuzzer on the trace reader and the allocator (needs clang)

$(BUILD)/fuzz/trace: tests/fuzz/trace_fuzz.c $(TRACE_READER)
$(BUILD)/fuzz/mm: tests/fuzz/mm_fuzz.c tests/mm/model.c memlib.c
$(FUZZERS:%=$(BUILD)/fuzz/%): FORCE
	@mkdir -p $@-corpus
	clang $(SOURCE_FLAGS) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(filter %.c,$^) -o $@

fuzz/trace: SEEDS = tests/traces
fuzz/%: $(BUILD)/fuzz/%
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=5000 -artifact_prefix=$<- $<-corpus $(SEEDS)
