# The suites: a program for each tests/*_test.c, and each tests/*_test.sh.
# Another makefile gives a program more objects by naming them as its prerequisites.
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*_test.c))
SUITES = $(TEST_PROGRAMS) $(wildcard tests/*_test.sh)

$(TEST_PROGRAMS): %: %.o
	$(LINK) $^ $(LDLIBS) -o $@

$(BUILD)/tests/mm_test: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/mm/*.c) tools/workload.c memlib.c)
$(BUILD)/tests/memlib_test: $(BUILD)/memlib.o
$(BUILD)/tests/trace_test: $(patsubst %,$(BUILD)/driver/trace/%.o,trace lines ids)

# The driver's suites run it on allocators of their own, whatever mm.c holds.
TEST_DRIVERS := $(patsubst %,$(BUILD)/tests/mdriver-%,bump ring broken)

$(TEST_DRIVERS): $(BUILD)/tests/mdriver-%: $(DRIVER_OBJECTS) $(BUILD)/tests/optional.o
	$(LINK) $^ $(DRIVER_LIBS) -o $@

$(BUILD)/tests/mdriver-bump: $(BUILD)/examples/bump.o
$(BUILD)/tests/mdriver-ring: $(BUILD)/examples/ring.o
$(BUILD)/tests/mdriver-broken: $(BUILD)/tests/allocators/broken.o

$(BUILD)/tests/optional.o: driver/subject/optional.c driver/subject/optional.h mm.h $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -DMM_CHECK_HAS_LAB_TYPE -c $< -o $@

# Its faults are for the driver to find, not a sanitizer.
$(BUILD)/tests/allocators/broken.o: private TARGET_FLAGS += -fno-sanitize=all

.PHONY: test
test: $(TEST_PROGRAMS) $(TEST_DRIVERS) $(BUILD)/mdriver $(BUILD)/tracegen ## run the tests
	@CC='$(CC)' BITS='$(BITS)' SANITIZE='$(SANITIZE)' BUILD='$(BUILD)' EMULATOR='$(EMULATOR)' \
		tests/run.sh $(SUITES)
