NAME := malloclab
VERSION := 0.2.0

# Settings. Give them on the command line; a change rebuilds what it affects.
MM = mm.c
BITS =
CFLAGS ?= -O2 -g
SANITIZE =
BUILD = build
V =

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wformat=2 -Wundef -Wvla -Wno-enum-float-conversion
SIZE_FLAG = $(if $(BITS),-m$(BITS))
SANITIZE_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) \
	-DPROJECT_NAME=\"$(NAME)\" -DPROJECT_VERSION=\"$(VERSION)\"
ABOUT_BUILD = -DSOURCE_FOLDER=$(call string,$(CURDIR)) -DBUILD_FOLDER=$(call string,$(BUILD)) \
	-DBUILD_COMPILER=$(call string,$(CC)) -DBUILD_SIZE_FLAG=\"$(SIZE_FLAG)\"
COMPILE = $(CC) -pipe $(SOURCE_FLAGS) $(SIZE_FLAG) $(SANITIZE_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SIZE_FLAG) $(SANITIZE_FLAGS) $(CFLAGS) $(LDFLAGS)

# $(call say,TEXT) before a command prints the text instead of the command, unless V=1 or -s is given.
say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo $(call quote,$1);))

# $(call quote,TEXT) quotes the text as one shell word.
quote = '$(subst ','\'',$1)'
# $(call string,TEXT) makes it a C string, quoted as one shell word.
string = $(call quote,"$(subst ",\",$(subst \,\\,$1))")
# Moves $@.new to $@ only if they differ, so that other targets are rebuilt only after a real change.
UPDATE = if cmp -s $@.new $@; then rm $@.new; else mv -f $@.new $@; fi

.PHONY: all debug profile rules bench lint help clean FORCE
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules

# The most common targets use every processor, unless -j says otherwise.
ifeq ($(MAKELEVEL)$(filter-out all mdriver mmrun test check,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

all: malloc-handin.zip mdriver ## build mdriver and refresh malloc-handin.zip

# ---- Objects ----

# Expanded now. Otherwise it would get the target-specific settings of the first target to need it.
SETTINGS := $(COMPILE) $(LINK) $(LDLIBS) $(CURDIR)
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' $(call quote,$(SETTINGS)) >$@.new && $(UPDATE)

# These files do not run for each request, so they are optimised less, to make the build faster.
RARELY_RUN = driver/os/% driver/course/% driver/allocator/% driver/evaluate/% driver/report/% \
	driver/options.c mdriver.c
if_rarely_run = $(and $(filter $(RARELY_RUN),$(filter-out %/later.c,$<)),$(filter -O2,$(CFLAGS)),$1)

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc $<) $(COMPILE) $(call if_rarely_run,-Og) -MMD -MP -c $< -o $@

# As 32-bit, stat would otherwise fail on a 64-bit inode number.
$(BUILD)/driver/%.o $(BUILD)/32/%.o: SOURCE_FLAGS += -D_FILE_OFFSET_BITS=64
$(foreach place,$(BUILD) $(BUILD)/32,$(place)/driver/os/home.o $(place)/driver/os/compiler.o) \
	lint/driver/os/home.c lint/driver/os/compiler.c: SOURCE_FLAGS += $(ABOUT_BUILD)

# ---- Allocators ----

# The driver's own code compiles every allocator. That code runs during the build, so it is compiled
# with this machine's compiler even if CC is a cross compiler.
HOST_CC = $(if $(shell command -v cc),cc,$(CC))
COMPILE_TOOL = $(BUILD)/compile
$(COMPILE_TOOL): tools/compile/main.c config.h $(BUILD)/settings \
		$(wildcard $(patsubst %,driver/%.[ch],os/* course/course course/makefile course/constants \
			course/from_macros allocator/builtin allocator/compile allocator/source allocator/archive \
			allocator/submission))
	$(call say,cc $<) $(HOST_CC) $(SOURCE_FLAGS) $(ABOUT_BUILD) $(filter %.c,$^) -lm -o $@

# This changes with MM's name and contents. The date is not enough: an unpacked file may have an old one.
$(BUILD)/mm.sum: FORCE
	@mkdir -p $(@D)
	@cksum $(call quote,$(MM)) >$@.new 2>&1; $(UPDATE)

# $(call compile_allocator,STEP,FILE,FLAGS) compiles into an emptied $(@D); tools/compile/main.c lists the steps.
OBJECT_ONLY_FLAGS = --coverage -pg -flto%
compile_allocator = rm -rf $(@D) && mkdir -p $(@D) && \
	CC=$(call quote,$(CC)) $(COMPILE_TOOL) $1 $(call quote,$2) $(@D) '$(SIZE_FLAG)' \
	$(filter-out $(OBJECT_ONLY_FLAGS),$(CPPFLAGS) $(CFLAGS)) -- \
	$(filter $(OBJECT_ONLY_FLAGS),$(CFLAGS)) $(SANITIZE_FLAGS) -MMD -MP -fno-lto $3

# Only the allocator's table of exports and the compiler's own symbols stay global. Otherwise a helper
# called log or err would replace libc's function. On macOS, the linker makes hidden symbols local.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
HIDE_NAMES = $(if $(filter Darwin,$(shell uname)),ld -r $@ -o $@,$(OBJCOPY) -w -G mdriver_exports -G '__*' $@)

# $(call build_in,FILE) makes $(@D)/allocator.o and $(@D)/about.o, for linking into a driver.
build_in = $(call say,cc $1) $(call compile_allocator,builtin,$1) && $(HIDE_NAMES) && \
	$(COMPILE) -w -c $(@D)/about.c -o $(@D)/about.o

# The old driver is deleted first, so that a failed build does not leave one with the previous allocator.
$(BUILD)/builtin/allocator.o: $(BUILD)/mm.sum $(COMPILE_TOOL)
	@rm -f $(REPLACED)
	$(call build_in,$(MM))

# ---- The driver and the hand-in ----

# The part of the driver that is the same for every allocator. Allocators that it loads use its memlib.
DRIVER_SOURCES := mdriver.c memlib.c $(sort $(wildcard driver/*.c driver/*/*.c))
DRIVER_OBJECTS := $(DRIVER_SOURCES:%.c=$(BUILD)/%.o)
LINK_DRIVER = $(call say,link $@) $(LINK) $(filter %.o,$^) \
	$(patsubst %/allocator.o,%/about.o,$(filter %/allocator.o,$^)) -rdynamic -ldl -lm $(LDLIBS) -o $@

# The same program as 32-bit, for the allocators that need that. It is built if the compiler can do so.
DRIVER_32 := $(if $(filter-out 64,$(BITS)),,$(shell \
	echo 'int main(void) { return sizeof(char[sizeof(void *) == 4 ? 1 : -1]); }' | \
	$(CC) -m32 -include errno.h -x c - -o /dev/null 2>/dev/null && echo $(BUILD)/mdriver-32))
$(BUILD)/32/%.o $(BUILD)/mdriver-32: SIZE_FLAG = -m32
$(BUILD)/32/%.o $(BUILD)/mdriver-32: SANITIZE_FLAGS =

$(BUILD)/32/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(COMPILE) -g0 $(call if_rarely_run,-O0 -U_FORTIFY_SOURCE) -MMD -MP -c $< -o $@

$(BUILD)/mdriver-32: $(DRIVER_SOURCES:%.c=$(BUILD)/32/%.o)
	$(LINK_DRIVER)

$(BUILD)/mdriver: $(BUILD)/builtin/allocator.o $(DRIVER_OBJECTS) | $(DRIVER_32)
	@$(if $(DRIVER_32),,rm -f $@-32)
	$(LINK_DRIVER)

mdriver: REPLACED = mdriver
mdriver: $(BUILD)/mdriver FORCE ## build the driver alone; MM=FILE picks the built-in allocator
	@cp $< $@.new && $(UPDATE)

malloc-handin.zip: FORCE
	@if command -v zip >/dev/null; then rm -f $@ && mkdir -p $(BUILD)/handin && \
		cat <$(call quote,$(MM)) >$(BUILD)/handin/mm.c && zip -qj $@ $(BUILD)/handin/mm.c; \
	else echo "$@ was not made: install zip (apt-get install zip) and run make again"; fi

debug: ## build mdriver for gdb, with mm.c's assertions
	@$(MAKE) --no-print-directory mdriver CFLAGS='-O0 -g3 -DDEBUG -DMM_DEBUG'

profile: ## build mdriver for gprof
	@$(MAKE) --no-print-directory mdriver CFLAGS='-O2 -g -pg -DPROFILING'

# ---- Checks and measurements ----

rules: $(BUILD)/mdriver ## check that the allocator follows its course's coding rules
	@$< --rules

C_FILES = $(wildcard *.[ch] $(foreach d,driver examples tools tests, \
	$d/*.[ch] $d/*/*.[ch] $d/*/*/*.[ch] $d/*/*/*/*.[ch]))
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
	@echo 'Settings: MM=FILE BITS=32 CC=clang CFLAGS=... SANITIZE=address,undefined PREFIX=DIR V=1'

clean: ## remove everything that was built
	rm -rf $(BUILD) mdriver mmrun malloc-handin.zip $(NAME)-*.tar.gz gmon.*

include $(wildcard tools/*.mk tools/*/*.mk tests/*.mk)
-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
