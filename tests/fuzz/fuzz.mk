# libFuzzer needs clang, and everything compiled for it, so it gets a build folder of its own.
FUZZ_CC ?= clang
FUZZ_FLAGS := -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: fuzz fuzzer
fuzzer:
	+$(MAKE) CC=$(FUZZ_CC) CFLAGS='-O1 -g' SANITIZE='$(FUZZ_FLAGS)' BUILD='$(BUILD)/fuzz' '$(BUILD)/fuzz/fuzzer'

fuzz: fuzzer
	@BUILD='$(BUILD)/fuzz' tests/fuzz/run $(TARGETS)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzzer.o $(BUILD)/tests/fuzz/targets.o $(BUILD)/core.a
	$(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

$(BUILD)/tests/unit/test_findings: $(BUILD)/tests/fuzz/targets.o

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
