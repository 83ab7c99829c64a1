NAME := malloclab
VERSION := 0.1.0

# Settings. Give them on the command line; a change rebuilds what it affects.
MM = mm.c
BITS =
CFLAGS = -O2 -g
SANITIZE =
BUILD = build
PREFIX = /usr/local
OBJCOPY = objcopy

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wformat=2 -Wundef -Wvla
TARGET_FLAGS = $(if $(BITS),-m$(BITS)) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) \
	-DPROJECT_NAME=\"$(NAME)\" -DPROJECT_VERSION=\"$(VERSION)\"
# Anybody's allocator has to build, even where a newer compiler makes errors of old warnings.
MM_FLAGS = -std=gnu11 -I. -DMM_LAB_INTERFACE_ONLY -Wall $(addprefix -Wno-error=, \
	implicit-function-declaration implicit-int int-conversion incompatible-pointer-types)
COMPILE = $(CC) $(SOURCE_FLAGS) $(TARGET_FLAGS) $(CPPFLAGS) $(CFLAGS)
COMPILE_MM = $(CC) $(MM_FLAGS) $(TARGET_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS)

# $(call quote,TEXT) is one word to the shell.
quote = '$(subst ','\'',$1)'
# Moves $@.new to $@ only if they differ, so that what depends on $@ follows its contents.
UPDATE = if cmp -s $@.new $@; then rm $@.new; else mv -f $@.new $@; fi

.PHONY: all debug profile rules bench lint help clean FORCE
.DELETE_ON_ERROR:

all: mdriver malloc-handin.zip ## build mdriver and refresh malloc-handin.zip

# ---- Objects ----

$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' $(call quote,$(COMPILE) $(LINK) $(LDLIBS)) >$@.new && $(UPDATE)

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# The allocator is compiled from a copy, so that it gets our headers and not any that lie beside it.
# Messages and debuggers still name the original. (sed drops a byte-order mark.)
$(BUILD)/mm.c: FORCE
	@mkdir -p $(@D)
	@{ printf '#line 1 "%s"\n' $(call quote,$(subst ",\",$(subst \,\\,$(MM)))) && \
		LC_ALL=C sed '1s/^\xEF\xBB\xBF//' $(call quote,$(MM)); } >$@.new && $(UPDATE)

# Only the lab's names and the compiler's stay global. Otherwise a helper called log or err would
# take the place of libc's in the driver. (objcopy cannot do that to link-time bytecode.)
$(BUILD)/mm.o: $(BUILD)/mm.c mm.h memlib.h config.h $(BUILD)/settings
	$(COMPILE_MM) -fno-lto -c $< -o $@
	@$(OBJCOPY) --wildcard -G 'mm_*' -G team -G '__*' $@

# Only the compiler can tell whether the allocator's mm_check is the lab's.
PROBE_MM_CHECK = echo '_Static_assert(_Generic(&mm_check, int (*)(void): 1), "");' | \
	$(COMPILE_MM) -fsyntax-only -include $(BUILD)/mm.c -x c - -o $@.probe 2>/dev/null
$(BUILD)/driver/subject/optional.o: driver/subject/optional.c driver/subject/optional.h $(BUILD)/mm.o
	@mkdir -p $(@D)
	@$(COMPILE) $$($(PROBE_MM_CHECK) && echo -DMM_CHECK_HAS_LAB_TYPE) -c $< -o $@

# ---- The driver and the hand-in ----

# All of the driver that is the same for every allocator.
DRIVER_OBJECTS := $(patsubst %.c,$(BUILD)/%.o, \
	mdriver.c memlib.c $(filter-out driver/subject/optional.c,$(wildcard driver/*.c driver/*/*.c)))
DRIVER_LIBS = -ldl -lm $(LDLIBS)

$(BUILD)/mdriver: $(DRIVER_OBJECTS) $(BUILD)/driver/subject/optional.o $(BUILD)/mm.o
	$(LINK) $^ $(DRIVER_LIBS) -o $@

mdriver: $(BUILD)/mdriver FORCE ## build the driver alone; MM=FILE picks the allocator
	@cp $< $@.new && $(UPDATE)

malloc-handin.zip: FORCE
	@if command -v zip >/dev/null; then rm -f $@ && zip -q $@ mm.c; \
	else echo "$@ was not made: install zip (apt-get install zip) and run make again"; fi

# Without inlining, a function that is just "inline" would be left undefined.
debug: ## build mdriver for gdb
	@$(MAKE) --no-print-directory mdriver CFLAGS='-O0 -g3 -fgnu89-inline'

profile: ## build mdriver for gprof
	@$(MAKE) --no-print-directory mdriver CFLAGS='-O2 -g -pg -DPROFILING'

# ---- Checks and measurements ----

# Without the last flag, clang leaves out unused statics. gcc does not know it.
rules: $(BUILD)/mm.c ## name each breach of the lab's rules in the allocator
	@$(CC) $(MM_FLAGS) $(if $(BITS),-m$(BITS)) $(CPPFLAGS) -w -O0 -g -fno-builtin -c $< \
		-o $(BUILD)/rules.o $$($(CC) --version | grep -q clang && echo -femit-all-decls)
	@sh driver/subject/rules.sh $(BUILD)/rules.o $(call quote,$(MM))

TRACES = traces
PEERS = libmimalloc.so.2 libjemalloc.so.2 libtcmalloc_minimal.so.4
bench: $(BUILD)/mdriver ## compare speed with the allocators in PEERS, on the folder TRACES
	@sh tools/bench/bench.sh $< $(call quote,$(TRACES)) $(PEERS)

C_FILES = $(wildcard *.[ch] $(foreach d,driver examples tools tests,$d/*.[ch] $d/*/*.[ch] $d/*/*/*.[ch]))
LINTED = $(addprefix lint/,$(filter %.c,$(C_FILES)))
.PHONY: $(LINTED)
lint: $(LINTED) ## check formatting, run clang-tidy, and compile with warnings as errors
	clang-format --dry-run --Werror $(C_FILES)

$(LINTED): lint/%:
	@echo lint $*
	@$(COMPILE) -Werror -S $* -o /dev/null
	@clang-tidy --quiet $* -- $(SOURCE_FLAGS) -fno-caret-diagnostics

help: ## list the targets
	@sed -n 's/^\([a-z][a-z0-9-]*\):.*## /\1 /p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		while read -r target text; do printf '  %-12s %s\n' "$$target" "$$text"; done
	@echo 'Settings: MM=FILE BITS=32 CC=clang CFLAGS=... SANITIZE=address,undefined PREFIX=DIR'

clean: ## remove everything that was built
	rm -rf $(BUILD) mdriver mmrun malloc-handin.zip $(NAME)-*.tar.gz gmon.*

include $(wildcard tools/*.mk tools/*/*.mk tests/*.mk)
-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
