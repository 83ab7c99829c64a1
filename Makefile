NAME := malloclab
VERSION := 0.1.0

# Settings. Give them on the command line; a change rebuilds what it affects.
MM = mm.c
BITS =
CFLAGS ?= -O2 -g
SANITIZE =
BUILD = build

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wformat=2 -Wundef -Wvla -Wno-enum-float-conversion
SIZE_FLAG = $(if $(BITS),-m$(BITS))
TARGET_FLAGS = $(SIZE_FLAG) $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) \
	-DPROJECT_NAME=\"$(NAME)\" -DPROJECT_VERSION=\"$(VERSION)\"
ABOUT_BUILD = -DBUILD_FOLDER=$(call string,$(BUILD)) -DBUILD_COMPILER=$(call string,$(CC)) \
	-DBUILD_SIZE_FLAG=\"$(SIZE_FLAG)\"
KIT := driver/subject/kit
ALIGNMENT := $(shell sed -n 's/^.define ALIGNMENT //p' config.h)
MM_FLAGS = -std=gnu11 -I. -idirafter "$$(dirname $(call quote,$(MM)))" -DMM_LAB_INTERFACE_ONLY \
	-DDRIVER -Wall -include $(KIT)/lenient.h
COMPILE = $(CC) $(SOURCE_FLAGS) $(TARGET_FLAGS) $(CPPFLAGS) $(CFLAGS)
COMPILE_MM = $(CC) $(MM_FLAGS) $(TARGET_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS)

# $(call quote,TEXT) is one word to the shell.
quote = '$(subst ','\'',$1)'
# $(call string,TEXT) is a C string, as one word to the shell.
string = $(call quote,"$(subst ",\",$(subst \,\\,$1))")
# Moves $@.new to $@ only if they differ, so that what depends on $@ follows its contents.
UPDATE = if cmp -s $@.new $@; then rm $@.new; else mv -f $@.new $@; fi

.PHONY: all debug profile rules bench lint help clean FORCE
.DELETE_ON_ERROR:

all: malloc-handin.zip mdriver ## build mdriver and refresh malloc-handin.zip

# ---- Objects ----

# Expanded now, or it would take on the settings of whichever target asked first.
SETTINGS := $(COMPILE) $(LINK) $(LDLIBS)
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' $(call quote,$(SETTINGS)) >$@.new && $(UPDATE)

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# As 32-bit, stat would otherwise fail on a 64-bit inode number.
$(BUILD)/driver/%.o $(BUILD)/32/%.o: SOURCE_FLAGS += -D_FILE_OFFSET_BITS=64
$(foreach size,$(BUILD) $(BUILD)/32,$(size)/driver/host/home.o $(size)/driver/subject/compiler.o) \
	lint/driver/host/home.c lint/driver/subject/compiler.c: SOURCE_FLAGS += $(ABOUT_BUILD)

# A copy of the allocator, for what follows its contents and not its date. When it changes, the
# programs made from the old one go, so that a failed build cannot leave them to pass for the new.
STALE = $(BUILD)/mdriver $(BUILD)/bin/mmrun \
	$(if $(filter build,$(BUILD))$(filter all mdriver mmrun,$(or $(MAKECMDGOALS),all)),mdriver mmrun)
$(BUILD)/mm.c: FORCE
	@mkdir -p $(@D)
	@sh $(KIT)/build.sh copy $(call quote,$(MM)) <$(call quote,$(MM)) >$@.new || \
		{ rm -f $(STALE) $@; exit 1; }
	@cmp -s $@.new $@ || rm -f $(STALE); $(UPDATE)

$(BUILD)/mm.o: $(BUILD)/mm.c mm.h memlib.h config.h $(BUILD)/settings
	$(COMPILE_MM) -c $< -o $@

# ---- The driver and the hand-in ----

KIT_FILES := mm.h memlib.h config.h $(sort $(wildcard $(KIT)/*.h $(KIT)/*.sh $(KIT)/relay.c $(KIT)/lone/*))
$(BUILD)/kit.c: $(KIT_FILES) driver/subject/embed.sh
	@mkdir -p $(@D)
	@sh driver/subject/embed.sh embedded_kit . $(KIT_FILES) >$@

# $(call build_in,FILE) makes $(@D)/allocator.o and $(@D)/about.o, for linking into a driver.
BUILTIN_NEEDS = $(KIT_FILES) driver/subject/builtin.sh driver/subject/embed.sh $(BUILD)/settings
define build_in
sh driver/subject/builtin.sh $(@D) $(call quote,$1) $(call quote,$(CC)) '$(strip $(TARGET_FLAGS))' \
	-DMM_ALIGNMENT=$(ALIGNMENT) $(CPPFLAGS) $(CFLAGS)
@$(COMPILE) -c $(@D)/about.c -o $(@D)/about.o
endef

$(BUILD)/builtin/allocator.o: $(BUILD)/mm.c $(BUILTIN_NEEDS)
	$(call build_in,$(MM))

# All of the driver that is the same for every allocator. It lends memlib to those that it loads.
DRIVER_SOURCES := mdriver.c memlib.c $(sort $(wildcard driver/*.c driver/*/*.c)) $(BUILD)/kit.c
DRIVER_OBJECTS := $(DRIVER_SOURCES:%.c=$(BUILD)/%.o)
DRIVER_LIBS = -rdynamic -ldl -lm $(LDLIBS)
LINK_DRIVER = $(LINK) $(filter %.o,$^) $(patsubst %/allocator.o,%/about.o,$(filter %/allocator.o,$^)) \
	$(DRIVER_LIBS) -o $@

# The twin is the driver as 32-bit, for the allocators that need that. It is made where it can be.
TWIN := $(if $(filter-out 64,$(BITS)),,$(shell \
	echo 'int main(void) { return sizeof(char[sizeof(void *) == 4 ? 1 : -1]); }' | \
	$(CC) -m32 -include errno.h -x c - -o /dev/null 2>/dev/null && echo $(BUILD)/mdriver-32))
$(BUILD)/32/%.o $(BUILD)/mdriver-32: SIZE_FLAG = -m32
$(BUILD)/32/%.o $(BUILD)/mdriver-32: TARGET_FLAGS = -m32

$(BUILD)/32/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/mdriver-32: $(patsubst %.c,$(BUILD)/32/%.o,$(DRIVER_SOURCES) $(KIT)/no_builtin.c)
	@$(LINK_DRIVER)

$(BUILD)/mdriver: $(BUILD)/builtin/allocator.o $(DRIVER_OBJECTS) | $(TWIN)
	@$(if $(TWIN),,rm -f $@-32)
	$(LINK_DRIVER)

mdriver: $(BUILD)/mdriver FORCE ## build the driver alone; MM=FILE picks the built-in allocator
	@cp $< $@.new && $(UPDATE)

malloc-handin.zip: FORCE
	@if command -v zip >/dev/null; then rm -f $@ && mkdir -p $(BUILD)/handin && \
		cat <$(call quote,$(MM)) >$(BUILD)/handin/mm.c && zip -qj $@ $(BUILD)/handin/mm.c; \
	else echo "$@ was not made: install zip (apt-get install zip) and run make again"; fi

debug: ## build mdriver for gdb, with mm.c's assertions
	@$(MAKE) --no-print-directory mdriver CFLAGS='-O0 -g3 -DMM_DEBUG'

profile: ## build mdriver for gprof
	@$(MAKE) --no-print-directory mdriver CFLAGS='-O2 -g -pg -DPROFILING'

# ---- Checks and measurements ----

# A driver with nothing built in, so that this leaves the other as it is.
$(BUILD)/mdriver-bare: $(DRIVER_OBJECTS) $(BUILD)/$(KIT)/no_builtin.o
	$(LINK_DRIVER)

rules: $(BUILD)/mdriver-bare ## name each breach of its course's rules in the allocator
	@CC=$(call quote,$(CC)) $< --rules -- $(call quote,$(MM))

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
	@echo 'Settings: MM=FILE BITS=32 CC=clang CFLAGS=... SANITIZE=address,undefined PREFIX=DIR'

clean: ## remove everything that was built
	rm -rf $(BUILD) mdriver mmrun malloc-handin.zip $(NAME)-*.tar.gz gmon.*

include $(wildcard tools/*.mk tools/*/*.mk tests/*.mk)
-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
