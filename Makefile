VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
SANITIZE ?=
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers $(WERROR)
JOBS := $(shell nproc 2>/dev/null || echo 1)

.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

# A recipe that starts with $(call step,VERB) prints the verb and its target; V=1 prints the command, and -s nothing.
ifeq ($(V),1)
step =
QUIET :=
else
step = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-7s %s\n' $(1) '$@';)
QUIET := @
endif

ifneq ($(filter setup,$(MAKECMDGOALS)),)
# What the build finds is looked up as this file is read, so the other goals go to a fresh make after setup.
OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
setup:
	tests/setup $(OTHER_GOALS)
	$(if $(OTHER_GOALS),+$(MAKE) -j$(JOBS) all && $(MAKE) $(OTHER_GOALS))
$(OTHER_GOALS): setup
	@:
else

# Each with the oldest version that will do. docs/clusters.md lists them too.
MINIMUM_LIBRARIES := libdw:0.176 glib-2.0:2.68 sqlite3:3.26 libpcre2-8:10.34 jansson:2.11 zlib:1.2.11 libprotobuf-c:1.3
LIBRARIES := $(foreach library,$(MINIMUM_LIBRARIES),$(firstword $(subst :, ,$(library))))
GLIB_LIMITS := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
# libopcodes changed its interface in binutils 2.39, and has no version macro.
OPCODES_FLAGS := $(shell echo | $(CC) $(CPPFLAGS) -DPACKAGE -include dis-asm.h -E - 2>/dev/null | grep -q fprintf_styled_ftype || echo -DUNSTYLED_DISASSEMBLER)
SOURCE_FLAGS := $(OPCODES_FLAGS) $(GLIB_LIMITS) -std=gnu11 -D_GNU_SOURCE -DPROFKIT_VERSION='"$(VERSION)"' -I. -I$(BUILD) $(LIBRARY_FLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZE) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS)
# A static libbfd needs its own libraries named too, such as -lsframe -lzstd, and the libiberty of its release.
BFD_LIBS ?= -lopcodes$(BINUTILS_SUFFIX) -lbfd$(BINUTILS_SUFFIX) -liberty
LDLIBS += $(BFD_LIBS) $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -ldl -pthread

CORE_SOURCES := $(sort $(shell find lib formats -name '*.c' -not -path 'lib/record/*'))
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/formats/export/pprof.pb-c.o
COMMAND_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/*.c cmd/common/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

.PHONY: all static unit-tests test test-static test-oldest demo bench lint reference dist install uninstall clean recorder install-recorder uninstall-recorder
all: $(BUILD)/profkit $(BUILD)/man/profkit.1 recorder

-include lib/record/record.mk
include tests/fuzz/fuzz.mk

$(BUILD)/dependencies-found:
	@missing=; \
	for library in $(LIBRARIES); do pkg-config --exists $$library 2>/dev/null || missing="$$missing $$library"; done; \
	echo 'bfd_size_type f(asection *s) { return bfd_section_size(s); }' | \
	    $(CC) $(CPPFLAGS) -DPACKAGE -include bfd.h -fsyntax-only -x c - 2>/dev/null || \
	    missing="$$missing libbfd (of binutils 2.34 or later)"; \
	command -v protoc-c >/dev/null || missing="$$missing protoc-c"; \
	if [ -n "$$missing" ]; then \
	    echo "Missing development files for:$$missing. 'make setup' installs them." >&2; exit 1; \
	fi
	@for library in $(MINIMUM_LIBRARIES); do \
	    name=$${library%:*} minimum=$${library#*:}; \
	    pkg-config --atleast-version=$$minimum $$name && continue; \
	    echo "profkit needs $$name $$minimum or later, and this is $$(pkg-config --modversion $$name)." \
	        "docs/clusters.md shows how to bring a static profkit from another machine." >&2; exit 1; \
	done
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c | $(BUILD)/dependencies-found
	@mkdir -p $(@D)
	$(call step,CC) $(COMPILE) -c $< -o $@

$(BUILD)/lib/store/schema.o: $(wildcard lib/store/*.sql)
$(BUILD)/lib/render/html.o: $(wildcard lib/render/page/*)

$(BUILD)/formats/export/pprof.o: $(BUILD)/formats/export/pprof.pb-c.o

$(BUILD)/formats/export/pprof.pb-c.o: formats/export/pprof.proto | $(BUILD)/dependencies-found
	@mkdir -p $(@D)
	$(QUIET)protoc-c --c_out=$(BUILD) $<
	$(call step,CC) $(COMPILE) -w -c $(@:.o=.c) -o $@

$(BUILD)/core.a: $(CORE_OBJECTS)
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/profkit: $(COMMAND_OBJECTS) $(BUILD)/core.a
	$(call step,LINK) $(LINK) $^ $(LDLIBS) -o $@

# pkg-config does not know of these, which libbfd and libelf need in some releases and not in others.
STATIC_EXTRAS = $(foreach name,sframe zstd,$(if $(filter /%,$(shell $(CC) -print-file-name=lib$(name).a)),-l$(name)))
STATIC_LIBS = $(BFD_LIBS) $(shell pkg-config --static --libs $(LIBRARIES)) $(STATIC_EXTRAS) -lm -ldl -pthread
STATIC_WRAPS := malloc calloc realloc posix_memalign mmap64 dlopen getpwuid getpwuid_r getpwnam_r
STATIC_OBJECTS := $(filter-out %/allocation.o,$(COMMAND_OBJECTS)) $(BUILD)/cmd/static/libc.o

static: $(BUILD)/static/profkit

$(BUILD)/static/profkit: $(STATIC_OBJECTS) $(BUILD)/core.a
	@mkdir -p $(@D)
	$(call step,LINK) $(LINK) -static -Wl,--strip-debug $(STATIC_WRAPS:%=-Wl,--wrap=%) $^ $(STATIC_LIBS) -o $@ || \
	    { echo "'make setup static' installs the static libraries." >&2; exit 1; }

$(UNIT_TESTS): %: %.o $(BUILD)/core.a
	$(call step,LINK) $(LINK) $(filter %.o,$^) $(BUILD)/core.a $(LDLIBS) -o $@

unit-tests: $(UNIT_TESTS)

test: all unit-tests
	@BUILD='$(BUILD)' SANITIZE='$(SANITIZE)' tests/run $(TESTS)

# The tests find the recorder, the manual and the objects beside the program.
test-static: all static
	$(QUIET)ln -sfr $(addprefix $(BUILD)/,libprofkit* include man cmd lib core.a) $(BUILD)/static
	@BUILD='$(BUILD)/static' tests/run $(or $(TESTS),cli/)

test-oldest:
	+@BUILD='$(BUILD)/oldest' tests/oldest $(TESTS)

demo: all
	@testdata/demo/run '$(abspath $(BUILD))'

bench: all
	@BUILD='$(BUILD)' tests/bench/run $(BENCHMARKS)

FILES ?= $(shell find cmd lib formats tests -name '*.[ch]')
# The analyzer's default budget of states makes lint five times slower.
LINT_FLAGS += -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=20000
lint: all
	$(call step,FORMAT) clang-format --dry-run -Werror $(FILES) $(shell find testdata -name '*.[ch]')
	$(call step,TIDY) printf '%s\n' $(filter %.c,$(FILES)) | \
	    xargs -P $(JOBS) -I {} clang-tidy --quiet {} -- $(SOURCE_FLAGS) $(WARNINGS) $(LINT_FLAGS)
	$(call step,SHELL) shellcheck -x $$(grep -rlE '^(#!/usr/bin/env (bash|bats)|# shellcheck shell=)' $(wildcard .ci tests testdata completions docs))

reference: $(BUILD)/profkit
	$< manual >$(BUILD)/commands.md && mv $(BUILD)/commands.md docs/commands.md

$(BUILD)/man/profkit.1: $(BUILD)/profkit
	$(QUIET)rm -rf $(@D) && mkdir $(@D)
	$(call step,MAN) for page in $$($< manual --list); do $< manual $$page >$(@D)/$$page.1 || exit; done

# What is committed, so that no stray file gets in.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=profkit-$(VERSION)/ -o $(BUILD)/profkit-$(VERSION).tar.gz HEAD

# make leaves a ~ in PREFIX=~/x as it is, and so would the quotes below.
override PREFIX := $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst <~,$(HOME),<$(PREFIX)),$(PREFIX))
SHARE = $(DESTDIR)$(PREFIX)/share

install: all install-recorder
	install -D -m 755 $(BUILD)/profkit "$(DESTDIR)$(PREFIX)/bin/profkit"
	install -D -m 644 -t "$(SHARE)/man/man1" $(BUILD)/man/*.1
	install -D -m 644 completions/profkit.bash "$(SHARE)/bash-completion/completions/profkit"
	install -D -m 644 completions/profkit.zsh "$(SHARE)/zsh/site-functions/_profkit"
	install -D -m 644 completions/profkit.fish "$(SHARE)/fish/vendor_completions.d/profkit.fish"
	for file in $(wildcard README.md) $$(find docs -type f); do \
	    install -D -m 644 $$file "$(SHARE)/doc/profkit/$$file" || exit; \
	done

uninstall: uninstall-recorder
	rm -f "$(DESTDIR)$(PREFIX)/bin/profkit" "$(SHARE)"/man/man1/profkit.1 "$(SHARE)"/man/man1/profkit-*.1 \
	    "$(SHARE)/bash-completion/completions/profkit" "$(SHARE)/zsh/site-functions/_profkit" \
	    "$(SHARE)/fish/vendor_completions.d/profkit.fish"
	rm -rf "$(SHARE)/doc/profkit"

clean:
	rm -rf $(BUILD)

-include $(CORE_OBJECTS:.o=.d) $(COMMAND_OBJECTS:.o=.d) $(UNIT_TESTS:=.d)
endif
