/* Which flags a handout's Makefile gives the allocator. */
#include <string.h>

#include "check.h"
#include "driver/course/makefile.h"

/* Returns the words that start with a dash, for the caller to free. */
static char *flags_of(const char *text)
{
    char folder[] = "/tmp/makefile-XXXXXX";
    char *const path = path_join(must_have(mkdtemp(folder)), "Makefile");
    list_t words = {0};
    list_t flags = {0};
    CHECK(!makefile_read(folder, &words));
    write_file(path, text, strlen(text));
    CHECK(makefile_read(folder, &words));
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i] == '-')
            list_add(&flags, words.items[i]);
    char *const joined = list_join(&flags, " ");
    CHECK(remove(path) == 0 && remove(folder) == 0);
    list_free(&flags);
    list_free(&words);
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
        {"%.o: %.c\n\t$(CC) -O1\nmm.o: mm.h\nmdriver: $(OBJS)\n\t$(CC) -m32 -o $@", "-m32 -o -O1"},
        {"ifdef DEBUG\nCFLAGS = -O0\nelse\nCFLAGS = -O2\nendif\nCFLAGS += -g", "-O2 -g"},
        {"B = 32\nifeq ($(B), 32)\n  CFLAGS = -m32\nelse\n  CFLAGS = -m64\nendif", "-m32"},
        {"ifneq (a,a)\nifndef B\nCFLAGS = -a\nelse\nCFLAGS = -b\nendif\nendif\nCPPFLAGS = -c",
         "-c"},
        {"CFLAGS = $(shell echo -m32 $(X)) -g", "-g"},
        {"CFLAGS = $(CFLAGS)", ""},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char *const flags = flags_of(CASES[i][0]);
        if (strcmp(flags, CASES[i][1]) != 0)
            check_failed("case", (int)i, flags);
        free(flags);
    }
}

int main(void)
{
    RUN(each_makefile_gives_its_flags);
}
