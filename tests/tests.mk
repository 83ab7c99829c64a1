# The suites: a program for each tests/*_test.c, and each tests/*_test.sh.
# EXCEPT='build install' leaves out those shell suites.
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*_test.c)) $(BUILD)/tests/mm16_test
SUITES = $(filter-out $(EXCEPT:%=tests/%_test.sh),$(wildcard tests/*_test.sh)) $(TEST_PROGRAMS)

$(filter-out %/mm16_test,$(TEST_PROGRAMS)): %: %.o
$(TEST_PROGRAMS):
	$(call say,link $@) $(LINK) $^ -lm $(LDLIBS) -o $@

# The allocator's suite includes mm.c, with its assertions, and is built at each alignment.
MM_TEST_SOURCES = tests/mm_test.c $(wildcard tests/mm/*.c)
MM_TEST_SHARED = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tools/workload.c tools/*/workload.c) memlib.c)
$(BUILD)/tests/mm_test: $(MM_TEST_SOURCES:%.c=$(BUILD)/%.o) $(MM_TEST_SHARED)
$(BUILD)/tests/mm16_test: $(MM_TEST_SOURCES:%.c=$(BUILD)/16/%.o) $(MM_TEST_SHARED)
$(MM_TEST_SOURCES:%.c=$(BUILD)/%.o): SOURCE_FLAGS += -DMM_DEBUG -DMM_ALIGNMENT=8

$(BUILD)/16/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc $<) $(COMPILE) -DMM_DEBUG -DMM_ALIGNMENT=16 -MMD -MP -c $< -o $@

$(BUILD)/tests/memlib_test: $(BUILD)/memlib.o
$(BUILD)/tests/gaps_test: $(patsubst %,$(BUILD)/driver/%.o,analyze/gaps analyze/ordered os/util)
$(BUILD)/tests/trace_test: $(TRACE_READER:%.c=$(BUILD)/%.o)
$(BUILD)/tests/options_test: $(patsubst %,$(BUILD)/driver/%.o,options os/util os/home os/output os/size)
$(BUILD)/tests/timing_test: $(patsubst %,$(BUILD)/%.o,driver/replay/timing driver/replay/redzone driver/replay/heap \
	driver/os/util memlib $(TRACE_READER:%.c=%))
$(BUILD)/tests/makefile_test: $(patsubst %,$(BUILD)/driver/%.o,course/makefile os/util)
$(BUILD)/tests/score_test: $(BUILD)/driver/course/score.o

# These call the driver's parts directly, and share tests/driver/expect.c.
PART_TESTS = $(patsubst %,$(BUILD)/tests/%_test,tables documents explain findings os sets \
	arguments evaluation probe replay shrink diagnose handout source)
$(PART_TESTS): $(BUILD)/tests/driver/expect.o $(filter-out %/mdriver.o,$(DRIVER_OBJECTS))
$(PART_TESTS): private LDLIBS += -ldl

# These replace some of the driver's parts with stubs.
$(BUILD)/tests/waste_test $(BUILD)/tests/map_test: $(patsubst %,$(BUILD)/%.o,tests/driver/expect \
	tests/driver/script $(TRACE_READER:%.c=%) $(addprefix driver/,os/util os/scratch os/output \
	analyze/layout analyze/waste analyze/bestfit analyze/changes analyze/gaps analyze/ordered \
	report/map report/causes report/canvas report/closeup report/overview report/quote))
$(BUILD)/tests/watch_test: $(patsubst %,$(BUILD)/%.o,tests/driver/expect memlib $(TRACE_READER:%.c=%) \
	$(addprefix driver/,os/util os/scratch os/output os/process os/clock analyze/profile \
	$(addprefix replay/,checker heap pattern redzone replay sandbox timing verify) \
	$(addprefix diagnose/,diagnose perturb shadow tags watch)))
$(BUILD)/tests/run_test: $(BUILD)/tests/driver/expect.o \
	$(filter-out %/mdriver.o %/diagnose.o,$(DRIVER_OBJECTS))
$(BUILD)/tests/run_test: private LDLIBS += -ldl

# The driver's suites run it on their own allocators, so they do not depend on mm.c.
TEST_DRIVERS := $(patsubst %,$(BUILD)/tests/mdriver-%,bump ring broken)

$(TEST_DRIVERS): $(BUILD)/tests/mdriver-%: $(BUILD)/tests/builtin-%/allocator.o $(DRIVER_OBJECTS)
	$(LINK_DRIVER)

$(BUILD)/tests/builtin-%/allocator.o: examples/%.c $(COMPILE_TOOL)
	$(call build_in,$<)

# The driver, not a sanitizer, has to find this allocator's bugs.
$(BUILD)/tests/builtin-broken/allocator.o: private SANITIZE_FLAGS =
$(BUILD)/tests/builtin-broken/allocator.o: tests/allocators/broken.c $(COMPILE_TOOL)
	$(call build_in,$<)

.PHONY: test check
check: test
test: $(TEST_PROGRAMS) $(TEST_DRIVERS) $(BUILD)/mdriver $(BUILD)/tracegen ## run the tests
	@CC='$(CC)' BITS='$(BITS)' SANITIZE='$(SANITIZE)' BUILD='$(BUILD)' EMULATOR='$(EMULATOR)' \
		tests/run.sh $(SUITES)
