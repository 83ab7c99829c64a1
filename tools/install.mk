# The library, installation, and the source archive.
.PHONY: libmm own-allocator install uninstall dist

libmm: $(BUILD)/libmm.a ## build build/libmm.a, the allocator and memlib as a library

# Both prefix and PREFIX work. Some shells do not expand the tilde in PREFIX=~/.local.
prefix = /usr/local
PREFIX = $(prefix)
FULL_PREFIX = $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst ^~,$(HOME),^$(PREFIX)),$(PREFIX))

# The library is always our own mm.c, with malloc's alignment. It can be linked into a shared library.
$(BUILD)/library/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(call say,cc $<) $(COMPILE) -DMM_ALIGNMENT=16 -fPIC -fno-lto -MMD -MP -c $< -o $@

$(BUILD)/library/mm.o: | own-allocator
$(BUILD)/libmm.a: $(BUILD)/library/mm.o $(BUILD)/library/memlib.o
	rm -f $@
	$(AR) rcs $@ $^

own-allocator:
	@grep -q mm_usable_size mm.c && grep -q mm_dump mm.c || { \
		echo "mm.c is not this project's allocator, which the library needs: restore it" >&2; \
		exit 1; }

ifneq ($(and $(filter install,$(MAKECMDGOALS)),$(filter-out mm.c ./mm.c,$(MM))),)
$(error make install takes only our own allocator: leave out MM, and give that file to mdriver as an argument)
endif

define PKG_CONFIG_FILE
prefix=$(subst $() ,\ ,$(FULL_PREFIX))

Name: $(NAME)
Description: A compact, fast allocator for a heap of your own
Version: $(VERSION)
Cflags: -I$${prefix}/include/$(NAME)
Libs: -L$${prefix}/lib -lmm
endef

# These are passed through the environment, so that the shell does not interpret the path.
install uninstall: export ROOT = $(DESTDIR)$(FULL_PREFIX)
install: export PKG_CONFIG_TEXT = $(PKG_CONFIG_FILE)

# The programs find their other files relative to bin/, so the installed tree may be moved.
INSTALLED_PROGRAMS = $(BUILD)/mdriver $(if $(HAS_MMRUN),$(BUILD)/bin/mmrun)
INSTALLED_HEADERS = mm.h memlib.h
# What the driver needs in order to compile an allocator, at the same paths as in the project.
INSTALLED_DATA = $(wildcard traces/*.rep) traces/README.md mm.h memlib.h config.h \
	$(patsubst %,driver/course/%,rules.sh print_constants.h from_macros.h constants.h) \
	$(wildcard driver/allocator/compat/*.h driver/allocator/compat/lone/*.h driver/diagnose/relay/*)
DATA_FOLDERS = traces driver/course driver/allocator/compat/lone driver/allocator/compat \
	driver/allocator driver/diagnose/relay driver/diagnose driver
OWN_FOLDERS = include/$(NAME) $(DATA_FOLDERS:%=share/$(NAME)/%) share/$(NAME) lib/$(NAME)

install: $(BUILD)/libmm.a $(BUILD)/mdriver ## install under PREFIX (/usr/local), staged in DESTDIR
	install -d $(patsubst %,"$$ROOT"/%,bin lib/pkgconfig $(OWN_FOLDERS))
	install $(INSTALLED_PROGRAMS) "$$ROOT"/bin
	$(if $(HAS_MMRUN),install -m 644 $(MMRUN_LIBRARIES:%=$(BUILD)/%) "$$ROOT"/lib/$(NAME))
	$(if $(DRIVER_32),install $(DRIVER_32) "$$ROOT"/lib/$(NAME))
	install -m 644 $(BUILD)/libmm.a "$$ROOT"/lib
	install -m 644 $(INSTALLED_HEADERS) "$$ROOT"/include/$(NAME)
	for file in $(INSTALLED_DATA); do install -m 644 $$file "$$ROOT"/share/$(NAME)/$$file || exit; done
	printf '%s\n' "$$PKG_CONFIG_TEXT" >"$$ROOT"/lib/pkgconfig/$(NAME).pc
	chmod 644 "$$ROOT"/lib/pkgconfig/$(NAME).pc

# Files are removed by name, so traces that someone has added are kept, with their folder.
uninstall: ## remove what install put there
	rm -f $(patsubst %,"$$ROOT"/%,bin/mdriver lib/$(NAME)/mdriver-32 bin/mmrun $(MMRUN_LIBRARIES) lib/libmm.a \
		lib/pkgconfig/$(NAME).pc $(INSTALLED_HEADERS:%=include/$(NAME)/%) \
		$(INSTALLED_DATA:%=share/$(NAME)/%))
	rmdir $(patsubst %,"$$ROOT"/%,$(OWN_FOLDERS)) 2>/dev/null || true

# The files that git tracks. In an unpacked archive, all files that .gitignore does not match.
DIST = $(NAME)-$(VERSION)
DIST_TO = .
LIST_SOURCES = $(if $(wildcard .git),git ls-files,find . -type f ! -path './$(BUILD)/*' \
	$$(sed 's|/$$|/*|; s|^|! -path .|' .gitignore))

dist: ## write the sources as NAME-VERSION.tar.gz
	rm -rf $(BUILD)/dist
	mkdir -p $(BUILD)/dist/$(DIST)
	set -f; $(LIST_SOURCES) >$(BUILD)/dist/files
	tar -cf $(BUILD)/dist/files.tar -T $(BUILD)/dist/files
	tar -xf $(BUILD)/dist/files.tar -C $(BUILD)/dist/$(DIST)
	tar -czf '$(DIST_TO)/$(DIST).tar.gz' -C $(BUILD)/dist $(DIST)
	rm -rf $(BUILD)/dist
