# libFuzzer needs clang, and everything compiled for it, so it gets a build folder of its own.
FUZZ_CC ?= clang
FUZZ_FLAGS := -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: fuzz fuzzer
fuzzer:
	+$(QUIET)$(MAKE) CC=$(FUZZ_CC) CFLAGS='-O1 -g' SANITIZE='$(FUZZ_FLAGS)' BUILD='$(BUILD)/fuzz' '$(BUILD)/fuzz/fuzzer'

fuzz: fuzzer
	@BUILD='$(BUILD)/fuzz' tests/fuzz/run $(TARGETS)

FUZZ_OBJECTS := $(BUILD)/tests/fuzz/targets.o $(BUILD)/tests/fuzz/parts.o
$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(FUZZ_OBJECTS) $(BUILD)/core.a
	$(call step,LINK) $(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

# A real program for gmon.out to be resolved against, with a profile of its own beside it as a seed.
FUZZ_SUBJECT := $(BUILD)/tests/fuzz/subject
FUZZ_DEFINES := -DFUZZ_SUBJECT='"$(FUZZ_SUBJECT)"'
LINT_FLAGS += $(FUZZ_DEFINES)
$(BUILD)/tests/fuzz/targets.o: SOURCE_FLAGS += $(FUZZ_DEFINES)
$(BUILD)/tests/fuzz/targets.o: | $(FUZZ_SUBJECT)
$(FUZZ_SUBJECT): testdata/demo/particles.c
	@mkdir -p $(@D)/seeds
	$(call step,CC) cc -O1 -g -pg $< -lm -o $@ && cd $(@D)/seeds && ../$(@F) 200 >/dev/null

$(BUILD)/tests/unit/test_findings: $(FUZZ_OBJECTS)

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
