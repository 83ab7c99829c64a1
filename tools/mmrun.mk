# mmrun is a command and the library that it preloads. In $(BUILD) they lie as they will when
# installed, so the command has one place to look.
MMRUN_LIBRARY = lib/$(NAME)/libmmrun.so

# It needs glibc 2.35 or later. Elsewhere `make test` and `make install` go on without it.
HAS_MMRUN := $(shell getconf GNU_LIBC_VERSION 2>/dev/null | awk -F. '$$2 >= 35 { print "yes" }')

.PHONY: mmrun bench-mmrun
mmrun: $(BUILD)/bin/mmrun ## build mmrun, which runs real programs on the allocator (Linux)
	@ln -sf $< $@

$(BUILD)/bin/mmrun: $(patsubst %,$(BUILD)/tools/mmrun/%.o,main program settings) \
		$(BUILD)/driver/shared/size.o | $(BUILD)/$(MMRUN_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(MMRUN_LINK_FLAGS) -o $@

# The library shows the program only what it replaces. Its thread-local variables must not need
# malloc, and exceptions and backtraces pass through its frames.
PRELOAD_FLAGS = -fPIC -fvisibility=hidden -ftls-model=initial-exec -funwind-tables
PRELOAD_SOURCES := memlib.c $(filter-out %/main.c,$(wildcard tools/mmrun/*.c))

$(BUILD)/preload/%.o: tools/mmrun/%.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) $(PRELOAD_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/preload/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) $(PRELOAD_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/preload/mm.o: $(BUILD)/mm.c mm.h memlib.h config.h $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE_MM) $(PRELOAD_FLAGS) -c $< -o $@

$(BUILD)/$(MMRUN_LIBRARY): $(patsubst %.c,$(BUILD)/preload/%.o,mm.c $(notdir $(PRELOAD_SOURCES)))
	@mkdir -p $(@D)
	$(LINK) $(PRELOAD_FLAGS) -shared -static-libgcc -Wl,-z,now $^ $(MMRUN_LINK_FLAGS) $(LDLIBS) -o $@

# gcov writes its counts at a normal exit, and mmrun's processes seldom end by one.
ifneq ($(filter --coverage,$(CFLAGS)),)
$(BUILD)/bin/mmrun $(BUILD)/$(MMRUN_LIBRARY): $(BUILD)/preload/tests/programs/save_coverage.o
MMRUN_LINK_FLAGS = -Wl,--wrap=abort,--wrap=syscall,--wrap=execvp,--wrap=on_exit,--wrap=__gcov_exit
endif

install: $(if $(HAS_MMRUN),$(BUILD)/bin/mmrun)

# A sanitizer brings a malloc of its own, and an emulator cannot start the system's programs.
ifeq ($(HAS_MMRUN)$(SANITIZE)$(EMULATOR),yes)
test: $(BUILD)/bin/mmrun
test: export MMRUN = $(abspath $(BUILD)/bin/mmrun)
endif

bench-mmrun: $(BUILD)/bin/mmrun ## time three programs plain, under mmrun and under valgrind
	@tools/mmrun/bench.sh '$<'
