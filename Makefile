NAME := malloclab
VERSION := 0.1.0

# Settings. Give them on the command line; a change rebuilds what it affects.
MM = mm.c
BITS =
CFLAGS = -O2 -g
SANITIZE =
BUILD = build
PREFIX = /usr/local

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wformat=2 -Wundef -Wvla
TARGET_FLAGS = $(if $(BITS),-m$(BITS)) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(TARGET_FLAGS) $(CPPFLAGS) $(CFLAGS)
COMPILE_MM = $(CC) -I. -DMM_LAB_INTERFACE_ONLY -Wall $(TARGET_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(TARGET_FLAGS) $(CFLAGS) $(LDFLAGS)

.PHONY: all clean FORCE
all: ## build mdriver and refresh malloc-handin.zip

# Changes only when the settings do, so whatever depends on it follows them.
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LINK) $(MM)' | cmp -s - $@ || echo '$(COMPILE) $(LINK) $(MM)' >$@

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/mm.o: $(MM) mm.h memlib.h config.h $(BUILD)/settings
	$(COMPILE_MM) -c $< -o $@

clean: ## remove everything that was built
	rm -rf $(BUILD) mdriver mmrun malloc-handin.zip $(NAME)-*.tar.gz gmon.*

include $(wildcard tools/*.mk tests/*.mk)
-include $(wildcard $(BUILD)/*.d $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
