# mmrun is a command and the library that it preloads, one for each mode. In $(BUILD) they lie as
# they will when installed, so the command has one place to look.
MMRUN_LIBRARY = lib/$(NAME)/libmmrun.so
MMRUN_PLAIN_LIBRARY = lib/$(NAME)/libmmrun-plain.so
MMRUN_LIBRARIES = $(MMRUN_LIBRARY) $(MMRUN_PLAIN_LIBRARY)
MMRUN_FILES = $(addprefix $(BUILD)/,bin/mmrun $(MMRUN_LIBRARIES))
PRELOAD = $(BUILD)/preload
OBJCOPY ?= objcopy

# It needs glibc 2.35 or later. Elsewhere `make test` and `make install` go on without it.
HAS_MMRUN := $(shell echo __GLIBC_MINOR__ | $(CC) -include limits.h -E -P -x c - 2>/dev/null | \
	awk 'END { if ($$1 + 0 >= 35) print "yes" }')
ifeq ($(HAS_MMRUN),)
ifneq ($(filter mmrun stress-mmrun bench-mmrun bench-programs,$(MAKECMDGOALS)),)
$(error mmrun needs Linux, and a compiler for glibc 2.35 or later)
endif
endif

.PHONY: mmrun stress-mmrun bench-mmrun bench-programs
mmrun: $(BUILD)/bin/mmrun ## build mmrun, which runs real programs on the allocator (Linux)
	@ln -sf $< $@

$(MMRUN_FILES): $(BUILD)/mm.c

$(BUILD)/bin/mmrun: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tools/mmrun/*.c) driver/shared/size.c) \
		| $(addprefix $(BUILD)/,$(MMRUN_LIBRARIES))
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(MMRUN_LINK_FLAGS) -o $@

# A library shows the program only what it replaces. Its thread-local variables must not need
# malloc, and exceptions and backtraces pass through its frames.
PRELOAD_FLAGS = -fPIC -fvisibility=hidden -ftls-model=initial-exec -funwind-tables -fno-plt

# An allocator that has our extensions is native: it is built for 16-byte alignment, and inlined.
IS_NATIVE = $(shell grep -qs mm_aligned_alloc $(call quote,$(MM)) && echo yes)
NATIVE_FLAGS = $(if $(IS_NATIVE),-DMM_ALIGNMENT=16 -DMMRUN_NATIVE='"$(BUILD)/mm.c"')

$(PRELOAD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) $(PRELOAD_FLAGS) $(SUBJECT_FLAGS) -MMD -MP -c $< -o $@

$(PRELOAD)/tools/mmrun/preload/subject.o: $(BUILD)/mm.c
$(PRELOAD)/tools/mmrun/preload/subject.o: private SUBJECT_FLAGS = $(NATIVE_FLAGS)

# Only the lab's names stay global, so that a helper called lock or report is not taken for ours.
# (objcopy cannot do that to link-time bytecode.)
$(PRELOAD)/mm.o: $(BUILD)/mm.c mm.h memlib.h config.h $(BUILD)/settings
	$(COMPILE_MM) $(PRELOAD_FLAGS) $(NATIVE_FLAGS) -fno-lto -MMD -MP -c $< -o $@
	@$(OBJCOPY) --wildcard -G 'mm_*' -G '__*' $@

# Whole programs have large heaps, and gain from long runs. Many sizes divide this length.
PLAIN_RUN_BYTES = 3840
$(PRELOAD)/plain/mm.o: tools/mmrun/plain/plain.c tools/mmrun.mk $(BUILD)/mm.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) $(PRELOAD_FLAGS) $(NATIVE_FLAGS) -DMM_RUN_BYTES=$(PLAIN_RUN_BYTES) -MMD -MP -c $< -o $@

FRONT_END = tools/mmrun/preload/libc.c tools/mmrun/preload/cxx.c
preload_objects = $(patsubst %.c,$(PRELOAD)/%.o,$1)

$(addprefix $(BUILD)/,$(MMRUN_LIBRARIES)): $(call preload_objects,tools/mmrun/program.c \
		tools/mmrun/settings.c $(filter-out $(FRONT_END),$(wildcard tools/mmrun/preload/*.c)))
	@mkdir -p $(@D)
	$(LINK) $(PRELOAD_FLAGS) -shared -static-libgcc -Wl,-z,now,-z,defs $(filter %.o,$^) \
		$(MMRUN_LINK_FLAGS) -Wl,--as-needed -lm $(LDLIBS) -o $@

$(BUILD)/$(MMRUN_LIBRARY): $(call preload_objects,mm.c $(FRONT_END) $(wildcard tools/mmrun/guard/*.c))
$(BUILD)/$(MMRUN_PLAIN_LIBRARY): $(PRELOAD)/plain/mm.o \
		$(if $(IS_NATIVE),,$(call preload_objects,mm.c tools/mmrun/plain/padded.c))

-include $(wildcard $(PRELOAD)/tools/mmrun/*.d $(PRELOAD)/tools/mmrun/*/*.d)

# gcov writes its counts at a normal exit, and mmrun's processes seldom end by one.
ifneq ($(filter --coverage,$(CFLAGS)),)
$(MMRUN_FILES): $(PRELOAD)/tests/programs/save_coverage.o
MMRUN_LINK_FLAGS = -Wl,--wrap=abort,--wrap=syscall,--wrap=execvp,--wrap=on_exit,--wrap=__gcov_exit
endif

install: $(if $(HAS_MMRUN),$(BUILD)/bin/mmrun)

# A sanitizer brings a malloc of its own, and an emulator cannot start the system's programs.
ifeq ($(HAS_MMRUN)$(SANITIZE)$(EMULATOR),yes)
test: $(BUILD)/bin/mmrun
test: export MMRUN = $(abspath $(BUILD)/bin/mmrun)
endif

bench-mmrun: $(BUILD)/bin/mmrun ## time three programs alone, under the guard and under valgrind
	@tools/mmrun/bench/guard.sh '$<'

stress-mmrun: ## repeat mmrun's tests of fork and exit among threads 2000 times each
	@REPEATS=2000 $(MAKE) --no-print-directory test SUITES=tests/mmrun_races_test.sh

PROGRAMS =
ALLOCATORS = glibc mm $(PEERS)
ROUNDS = 3
bench-programs: $(BUILD)/bin/mmrun ## time and peak memory of whole PROGRAMS on ALLOCATORS, in ROUNDS
	@tools/mmrun/bench/peers.sh '$<' $(call quote,$(ROUNDS)) $(call quote,$(PROGRAMS)) \
		$(call quote,$(ALLOCATORS))
