# The search for patterns that waste memory, in each of the three ways that mm.c is built.
PATTERN_TOOLS = $(patsubst %,$(BUILD)/patterns-%,8 16 long)
PLAIN_NAMES = $(foreach name,init malloc free realloc check,-Dmm_$(name)=plain_$(name)) -Dteam=plain_team
$(BUILD)/patterns-16: private LAYOUT = -DMM_ALIGNMENT=16
$(BUILD)/patterns-long: private LAYOUT = -DMM_ALIGNMENT=16 -DMM_RUN_BYTES=$(PLAIN_RUN_BYTES)

$(PATTERN_TOOLS): mm.c examples/segregated.c \
		$(patsubst %,$(BUILD)/%.o,tools/bench/patterns tools/tracegen/phases memlib)
	@$(COMPILE) $(LAYOUT) $(PLAIN_NAMES) -c examples/segregated.c -o $@-plain.o
	@$(COMPILE) $(LAYOUT) -g0 -c mm.c -o $@-mm.o
	$(call say,link $@) $(LINK) $(filter %.o,$^) $@-plain.o $@-mm.o -lm -o $@

test: $(PATTERN_TOOLS)

SEEDS = 0 2000
.PHONY: patterns
patterns: $(PATTERN_TOOLS) ## compare heaps with best fit's on random programs; SEEDS='FIRST COUNT'
	@status=0; for tool in $^; do echo "$$tool"; $$tool $(SEEDS) || status=1; done; exit $$status
