MM_TEST_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/mm/*.c) tools/workload.c memlib.c)
$(BUILD)/tests/mm_test: $(MM_TEST_OBJECTS)
