# mmrun is a command and the library that it preloads, one for each mode. Their layout in $(BUILD)
# is the same as when installed, so the command finds the library in the same way in both.
MMRUN_LIBRARY = lib/$(NAME)/libmmrun.so
MMRUN_PLAIN_LIBRARY = lib/$(NAME)/libmmrun-plain.so
MMRUN_LIBRARIES = $(MMRUN_LIBRARY) $(MMRUN_PLAIN_LIBRARY)
MMRUN_FILES = $(addprefix $(BUILD)/,bin/mmrun $(MMRUN_LIBRARIES))
PRELOAD = $(BUILD)/preload
NAMES = $(PRELOAD)/names/list
TRACE_READER = $(patsubst %,driver/trace/%.c,trace lines ids)

# mmrun needs glibc 2.35 or later. On other systems `make test` and `make install` skip it.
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

$(BUILD)/bin/mmrun: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tools/mmrun/*.c) driver/os/size.c \
		$(TRACE_READER)) $(NAMES) | $(addprefix $(BUILD)/,$(MMRUN_LIBRARIES))
	@mkdir -p $(@D)
	$(call say,link $@) $(LINK) $(filter %.o,$^) $(MMRUN_LINK_FLAGS) -o $@

# Each library exports only the functions that it replaces. Its thread-local variables must not need
# malloc, and exceptions and backtraces must be able to unwind through its frames.
PRELOAD_FLAGS = -fPIC -fvisibility=hidden -ftls-model=initial-exec -funwind-tables -fno-plt

$(PRELOAD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc $<) $(COMPILE) $(PRELOAD_FLAGS) $(NATIVE_FLAGS) -MMD -MP -c $< -o $@

# An allocator is native if it defines our three extensions, and has no global name that mmrun might
# have too. The command is deleted first, so that a failed build does not leave an mmrun that was
# built with the previous allocator.
$(NAMES): $(BUILD)/mm.sum $(COMPILE_TOOL)
	@rm -f $(BUILD)/bin/mmrun
	@$(call compile_allocator,names,$(MM)) >$@

IS_NATIVE = $(shell awk '$$2 ~ /^[A-TV-Z]$$/ { ours += $$1 ~ /^mm_(aligned_alloc|usable_size|used_bytes)$$/; \
	others += $$1 !~ /^(mm_|__|team$$)/ } END { if (ours == 3 && !others) print "yes" }' $(NAMES))
ALIGN_16 = -UMM_ALIGNMENT -DMM_ALIGNMENT=16

NATIVE_AWARE = $(PRELOAD)/tools/mmrun/preload/allocator.o $(PRELOAD)/tools/mmrun/plain/plain.o
$(NATIVE_AWARE): $(NAMES)
$(NATIVE_AWARE): private NATIVE_FLAGS = $(if $(IS_NATIVE),-DMMRUN_NATIVE $(LINK_TIME_FLAG))

$(PRELOAD)/guard/allocator.o: $(NAMES)
	$(call say,cc $(MM)) $(call compile_allocator,object,$(MM),$(PRELOAD_FLAGS) \
		$(if $(IS_NATIVE),$(ALIGN_16))) && $(HIDE_NAMES)

# A native allocator is inlined into malloc and free when the library is linked. Real programs have
# large heaps, and gain from a large MM_RUN_BYTES. This value is a multiple of many block sizes.
PLAIN_RUN_BYTES = 3840
$(PRELOAD)/plain/allocator.o $(PRELOAD)/tools/mmrun/plain/plain.o $(BUILD)/$(MMRUN_PLAIN_LIBRARY): \
	private LINK_TIME_FLAG = $(if $(IS_NATIVE),-flto=auto)
$(PRELOAD)/plain/allocator.o: $(NAMES) tools/mmrun.mk
	$(call say,cc $(MM)) $(call compile_allocator,object,$(MM),$(PRELOAD_FLAGS) $(LINK_TIME_FLAG) \
		$(if $(IS_NATIVE),$(ALIGN_16) -DMM_RUN_BYTES=$(PLAIN_RUN_BYTES))) $(if $(IS_NATIVE),,&& $(HIDE_NAMES))

FRONT_END = tools/mmrun/preload/libc.c tools/mmrun/preload/cxx.c
preload_objects = $(patsubst %.c,$(PRELOAD)/%.o,$1)

$(addprefix $(BUILD)/,$(MMRUN_LIBRARIES)): $(call preload_objects,driver/allocator/later.c \
		tools/mmrun/settings.c tools/mmrun/environment.c \
		$(filter-out $(FRONT_END),$(wildcard tools/mmrun/preload/*.c)))
	@mkdir -p $(@D)
	$(call say,link $@) $(LINK) $(PRELOAD_FLAGS) $(LINK_TIME_FLAG) -shared -static-libgcc \
		-Wl,-z,now,-z,defs $(START_FLAG) $(filter %.o,$^) $(MMRUN_LINK_FLAGS) \
		-Wl,--as-needed -lm $(LDLIBS) -o $@

$(BUILD)/$(MMRUN_LIBRARY): $(PRELOAD)/guard/allocator.o \
	$(call preload_objects,$(FRONT_END) $(wildcard tools/mmrun/guard/*.c))
$(BUILD)/$(MMRUN_PLAIN_LIBRARY): $(PRELOAD)/plain/allocator.o \
	$(call preload_objects,$(wildcard tools/mmrun/plain/*.c))

# plain/children.c runs before any other library's code, and calls none of libc's string functions.
$(BUILD)/$(MMRUN_PLAIN_LIBRARY): private START_FLAG = -Wl,-z,initfirst
$(PRELOAD)/tools/mmrun/environment.o: private PRELOAD_FLAGS += -fno-builtin

-include $(wildcard $(PRELOAD)/tools/mmrun/*.d $(PRELOAD)/tools/mmrun/*/*.d)

# gcov writes its counts at a normal exit, but mmrun's processes often end in other ways.
ifneq ($(filter --coverage,$(CFLAGS)),)
$(MMRUN_FILES): $(PRELOAD)/tests/programs/save_coverage.o
MMRUN_LINK_FLAGS = -Wl,--wrap=abort,--wrap=syscall,--wrap=execvp,--wrap=on_exit,--wrap=__gcov_exit
endif

install: $(if $(HAS_MMRUN),$(BUILD)/bin/mmrun)

# A sanitizer has its own malloc, and an emulator cannot start the system's programs.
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
