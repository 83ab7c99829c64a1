/* Which flags a handout's Makefile gives the allocator. */
#include <string.h>

#include "check.h"
#include "driver/course/makefile.h"

static makefile_result_t result;

/* Returns the words that start with a dash, which the caller frees. Sets `result`. */
static char *flags_of(const char *text)
{
    static const char INCLUDED[] = "CFLAGS += -Os\n";
    char folder[] = "/tmp/makefile-XXXXXX";
    char *const path = path_join(must_have(mkdtemp(folder)), "Makefile");
    list_t flags = {0};
    char *const included = path_join(folder, "flags.mk");
    write_file(included, INCLUDED, strlen(INCLUDED));
    CHECK(!makefile_read(folder, 0, &result));
    list_free(&result.words);
    write_file(path, text, strlen(text));
    CHECK(makefile_read(folder, 0, &result));
    for (size_t i = 0; i < result.words.count; i++)
        if (*result.words.items[i] == '-')
            list_add(&flags, result.words.items[i]);
    char *const joined = list_join(&flags, " ");
    CHECK(remove(path) == 0 && remove(included) == 0 && remove(folder) == 0);
    list_free(&flags);
    list_free(&result.words);
    free(included);
    free(path);
    return joined;
}

static void each_makefile_gives_its_flags(void)
{
    static const char *const CASES[][2] = {
        {"CFLAGS = -O2 -m32 # -g", "-O2 -m32"},
        {"CFLAGS = -O2 \\\r\n\t-m32\r\n", "-O2 -m32"},
        {"CC = gcc -m32\nCPPFLAGS=-DA", "-m32 -DA"},
        {"CFLAGS = -m32\nCFLAGS := -O1", "-O1"},
        {"CFLAGS = -a\nCFLAGS += -b\nCFLAGS ?= -c", "-a -b"},
        {"CFLAGS = -a\nCFLAGS := $(CFLAGS) -b", "-a -b"},
        {"CFLAGS = $(OPT) ${STD}\nOPT = -O3\nexport STD = -std=c11", "-O3 -std=c11"},
        {"OLD_FLAGS = -m32\nCFLAGS = -g", "-g"},
        {"CFLAGS = -g\nall: CFLAGS += -O3\ndebug: CFLAGS += -O0\n", "-g -O3"},
        {"CFLAGS = -g\nmm.o: mm.c\n\tgcc -O1 -c mm.c\nother.o:\n\tgcc -m32", "-O1 -c"},
        {"%.o: %.c\n\t$(CC) -O1\nmm.o: mm.h\nmdriver: $(OBJS)\n\t$(CC) -m32 -o $@", "-m32 -O1"},
        {"ifdef DEBUG\nCFLAGS = -O0\nelse\nCFLAGS = -O2\nendif\nCFLAGS += -g", "-O2 -g"},
        {"B = 32\nifeq ($(B), 32)\n  CFLAGS = -m32\nelse\n  CFLAGS = -m64\nendif", "-m32"},
        {"ifneq (a,a)\nifndef B\nCFLAGS = -a\nelse\nCFLAGS = -b\nendif\nendif\nCPPFLAGS = -c",
         "-c"},
        {"CFLAGS = $(shell echo -x $(X)) -g", "-g"},
        {"ifeq (a,b)\nCFLAGS = -a\nelse ifeq (a,c)\nCFLAGS = -b\nelse\nCFLAGS = -c\nendif", "-c"},
        {"ifeq (a,a)\nCFLAGS = -a\nelse ifeq (b,b)\nCFLAGS = -b\nelse\nCFLAGS = -c\nendif", "-a"},
        {"ifeq \"a\" 'a'\nCFLAGS = -a\nendif\nifeq \"a\" \"b\"\nCFLAGS += -b\nendif", "-a"},
        {"EMPTY =\nifdef EMPTY\nCFLAGS = -a\nendif", ""},
        {"ifneq ($(shell uname -s),)\nCFLAGS = -m32\nendif", "-m32"},
        {"CFLAGS = -g\n-include absent.mk flags.mk\ninclude = -a", "-g -Os"},
        {"include Makefile\nCFLAGS = -g", "-g"},
        {"ifneq ($(filter debug,$(MAKECMDGOALS)),)\nCFLAGS = -O0\nendif", ""},
        {"CFLAGS = $(filter -O% -g,-a -O1 -g) $(findstring -b,-a) $(findstring -c,x-cx)",
         "-O1 -g -c"},
        {"A = a  b\nifeq ($(strip $(A) ),a b)\nCFLAGS = -a\nendif", "-a"},
        {"ifeq ($(wildcard absent *.mk),flags.mk)\nCFLAGS = -a\nendif", "-a"},
        {"CFLAGS = -g\nmdriver: mdriver.c mm.o\n\t$(CC) -DDEBUG mdriver.c mm.o", "-g"},
        {"CFLAGS = -O0\nmdriver: mdriver.c mm.c\n\t$(CC) -O3 -DA $^", "-O3 -DA"},
        {"CFLAGS = $(CFLAGS)", ""},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char *const flags = flags_of(CASES[i][0]);
        if (strcmp(flags, CASES[i][1]) != 0 || result.size_unknown ||
            result.unknown_conditions != 0)
            check_failed("case", (int)i, flags);
        free(flags);
    }
}

static void a_word_size_that_depends_on_a_function_is_unknown(void)
{
    static const char *const CASES[] = {
        "CFLAGS = $(if $(WIDE),,-m32)",
        "CFLAGS = -m$(shell getconf LONG_BIT)",
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        free(flags_of(CASES[i]));
        CHECK(result.size_unknown);
    }
}

int main(void)
{
    RUN(each_makefile_gives_its_flags);
    RUN(a_word_size_that_depends_on_a_function_is_unknown);
}
