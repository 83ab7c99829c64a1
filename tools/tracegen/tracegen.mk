# The synthetic traces, each as FILE:PATTERN:COUNT:SMALL:LARGE:SEED.
SYNTHETIC := \
	short1-bal:coalesce:2:120:1000:1 \
	short2-bal:uniform:3:20:3000:2 \
	coalesce:coalesce:2000:3000:7000:3 \
	alternate:alternate:2500:40:360:4 \
	random:uniform:900:1:24000:5 \
	grow:grow:4000:48:1000:6 \
	buffers:buffers:40:16:400:7 \
	small:objects:6000:8:160:8 \
	mixed:skewed:5000:4:8000:9 \
	phases:phases:12000:20:20000:10 \
	wobble:wobble:1500:180:1100:11 \
	drift:drift:1200:24:360:12 \
	server:server:150:16:600:13
TRACES_TO = traces
SEED =

$(BUILD)/tracegen: $(BUILD)/tools/tracegen/main.o $(BUILD)/tools/tracegen/workload.o
	$(call say,link $@) $(LINK) $^ -o $@

.PHONY: traces
traces: $(BUILD)/tracegen ## write the synthetic traces again; SEED=n gives them other sizes and counts
	@for trace in $(SYNTHETIC); do \
		$< $(if $(SEED),--vary $(call quote,$(SEED))) $$(echo $${trace#*:} | tr : ' ') >$<.rep && \
			mv $<.rep '$(TRACES_TO)'/$${trace%%:*}.rep || exit; \
	done
