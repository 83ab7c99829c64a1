/* The values in JSON and CSV, and how text is quoted in each format. */
#include <locale.h>

#include "driver/report/csv.h"
#include "driver/report/json.h"
#include "driver/report/quote.h"
#include "tests/driver/sample.h"

static void json_has_each_traces_figures_and_their_totals(void)
{
    e.bits = 32;
    sample_breaks_rules();
    CAPTURE(json_print(stdout, &options, &e, 1));
    CHECK(*printed == '{' && has(printed, "\"allocator\": \"lab\""));
    CHECK(has(printed, "\"passed\", \"bits\": 32, \"util\": 0.5, \"kops\": 228.57142"));
    CHECK(has(printed, "\"perf_index\": 45,") && has(printed, "^ *\"error\": null"));
    CHECK(has(printed, "\"rules\": \\[\"first violation\", \"second violation\"]"));
    CHECK(has(printed, "\"name\": \"two.rep\", \"file\": \"set/two.rep\", \"valid\": true, "
                       "\"requests\": 3000, \"peak_bytes\": 100, \"heap_bytes\": 400, "
                       "\"util\": 0.25, \"seconds\": 0.0075, "));
    CHECK(has(printed, "\"libc\", \"seconds\": 0.0015}, .\"name\": \"libpeer.so\", "
                       "\"seconds\": 0.00375}]"));
    CHECK(lacks(printed, "findings"));
}

static void json_keeps_every_digit_of_a_large_count(void)
{
    outcomes[0].heap_bytes = 4000000001;
    CAPTURE(json_print(stdout, &options, &e, 1));
    CHECK(has(printed, "\"heap_bytes\": 4000000001,"));
}

static void json_has_null_for_what_is_not_known(void)
{
    sample_fails(1, FAULT_NULL);
    outcomes[0].kind = OUTCOME_SKIPPED;
    e.rules_checked = false;
    CAPTURE(json_print(stdout, &options, &e, 1));
    CHECK(has(printed, "\"failed\", .*\"util\": null, \"kops\": null"));
    CHECK(has(printed, "\"rules\": null,\n *\"error\": \"ERROR .trace 1"));
    CHECK(has(printed, "\"valid\": null, \"requests\": null, \"peak_bytes\": null"));
    CHECK(has(printed, "\"valid\": false, \"requests\": 3000, \"peak_bytes\": 100, \"heap_bytes\": "
                       "null, \"util\": null, \"seconds\": null, \"others\": \\[]"));
    outcomes[1].kind = OUTCOME_NO_TIME;
    CAPTURE(json_print(stdout, &options, &e, 1));
    CHECK(has(printed, "\"valid\": false, \"requests\": 3000"));
    e.bits = 0;
    options.why = true;
    CAPTURE(json_print(stdout, &options, &e, 1));
    CHECK(has(printed, "\"not built\", \"bits\": null") && lacks(printed, "one.rep|findings"));
}

static const char *csv(void)
{
    CAPTURE(csv_print(stdout, &options, &e, 1));
    return printed;
}

static void csv_has_the_totals(void)
{
    e.bits = 32;
    CHECK(has(csv(), "^lab,passed,32,2,2,0.5000,229,45,,,"));
    outcomes[1].kind = OUTCOME_SKIPPED;
    sample_breaks_rules();
    CHECK(has(csv(), "^lab,passed,32,1,1,0.7500,100,52,\"first violation; second violation\",,"));
}

static void csv_distinguishes_unchecked_rules_from_no_violations(void)
{
    e.rules_checked = false;
    CHECK(has(csv(), ",45,not checked,,"));
    e.bits = 0;
    e.error = "It cannot be read:\nthe cause\nmore";
    CHECK(has(csv(), "^lab,not built,,0,0,,,0,,\"It cannot be read:\nthe cause\","));
}

static void csv_quotes_separators_and_marks_formulas(void)
{
    static char *const CELLS[][2] = {
        {"a-b=c", "a-b=c"},   {"a,", "\"a,\""},
        {"a;b", "\"a;b\""},   {"a\"", "\"a\"\"\""},
        {"=a", "'=a"},        {"+a", "'+a"},
        {"-", "'-"},          {"@a", "'@a"},
        {"  =a", "'  =a"},    {"\ta", "\"'\ta\""},
        {"\ra", "\"'\ra\""},  {"\n=a", "\"'\n=a\""},
        {" ", " "},           {"", ""},
        {"a\nb", "\"a\nb\""},
    };
    options.rules_only = true;
    for (size_t i = 0; i < sizeof CELLS / sizeof *CELLS; i++) {
        e.source.name = CELLS[i][0];
        CHECK(same(csv(), kept(must_format("name,rules,error\n%s,,\n", CELLS[i][1]))));
    }
}

static bool quotes(void (*quote)(FILE *, const char *), const char *text, const char *wanted)
{
    CAPTURE(quote(stdout, text));
    return same(printed, wanted);
}

static void the_shell_gets_each_text_as_one_word(void)
{
    CHECK(quotes(quote_shell, "Az09+,-./_", "Az09+,-./_") && quotes(quote_shell, "", "''"));
    CHECK(quotes(quote_shell, "it's", "'it'\\''s'"));
    for (const char *c = " \t\n\"$&()*;<>?[\\`{|~#!"; *c != '\0'; c++)
        CHECK(quotes(quote_shell, (char[]){'a', *c, 0}, kept(must_format("'a%c'", *c))));
}

static void json_and_xml_get_only_characters_that_they_allow(void)
{
    CHECK(quotes(quote_json, " ~\x1f\x7f\n", "\" ~\\u001f\\u007f\\n\""));
    CHECK(quotes(quote_xml, " ~<>&\x1f", " ~&#60;&#62;&#38;&#65533;"));
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL)
        return;
    CHECK(quotes(quote_json, "\xef\xbf\xbf\xf0\x90\x80\x80\xf4\x8f\xbf\xbf",
                 "\"\\uffff\\ud800\\udc00\\udbff\\udfff\""));
    CHECK(quotes(quote_xml, "\xef\xbf\xbc\xef\xbf\xbe\xef\xbf\xbf", "&#65532;&#65533;&#65533;"));
}

int main(void)
{
    RUN(json_has_each_traces_figures_and_their_totals);
    RUN(json_keeps_every_digit_of_a_large_count);
    RUN(json_has_null_for_what_is_not_known);
    RUN(csv_has_the_totals);
    RUN(csv_distinguishes_unchecked_rules_from_no_violations);
    RUN(csv_quotes_separators_and_marks_formulas);
    RUN(the_shell_gets_each_text_as_one_word);
    RUN(json_and_xml_get_only_characters_that_they_allow);
}
