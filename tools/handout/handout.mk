# The archive that a course gives its students. It has the driver, and no solution. Its mm.h
# leaves out the comments and functions that are specific to our allocator.
HANDOUT = $(NAME)-handout
HANDOUT_TO = .
HANDOUT_FOLDER = $(BUILD)/handout/$(HANDOUT)
HANDOUT_FILES = Makefile mdriver.c memlib.c memlib.h mm.h config.h driver tools/compile \
	$(wildcard traces/*.rep)

.PHONY: handout
handout: ## write NAME-handout.tar.gz for students: the driver, the traces and a starting mm.c
	@rm -rf $(BUILD)/handout && mkdir -p $(HANDOUT_FOLDER)
	@tar -cf $(BUILD)/handout/files.tar $(HANDOUT_FILES)
	@tar -xf $(BUILD)/handout/files.tar -C $(HANDOUT_FOLDER)
	@sed -e '1s/ mm.c says how it works\.//' -e '/^ \*$$/,/^void mm_dump/d' -e '/^ \* which invariant/c\' \
		-e ' * what is wrong. */\' -e 'int mm_check(void);' mm.h >$(HANDOUT_FOLDER)/mm.h
	@cp tools/handout/README.md $(HANDOUT_FOLDER)
	@{ cat tools/handout/start.txt && sed '1,/^#include "mm.h"/d' examples/bump.c; } >$(HANDOUT_FOLDER)/mm.c
	$(call say,tar $(HANDOUT).tar.gz) tar -czf $(call quote,$(HANDOUT_TO)/$(HANDOUT).tar.gz) -C $(BUILD)/handout $(HANDOUT)
