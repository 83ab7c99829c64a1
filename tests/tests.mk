# The suites: a program for each tests/*_test.c, and each tests/*_test.sh.
# Another makefile gives a program more objects by naming them as its prerequisites.
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*_test.c))
SUITES = $(TEST_PROGRAMS) $(wildcard tests/*_test.sh)

$(TEST_PROGRAMS): %: %.o
	$(LINK) $^ $(LDLIBS) -o $@

.PHONY: test
test: $(TEST_PROGRAMS) ## run the tests
	@CC='$(CC)' BITS='$(BITS)' SANITIZE='$(SANITIZE)' BUILD='$(BUILD)' EMULATOR='$(EMULATOR)' \
		tests/run.sh $(SUITES)
