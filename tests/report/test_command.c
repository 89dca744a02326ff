/* `tern report` on good files and bad. */
#include "checks.h"

#include <string.h>

#define TRACE_HEAD "{\"traceEvents\":[\n{\"cat\":\"tern\"}"
#define HANDLER(name, start, object)                                                       \
    ",\r\n {\"cat\":\"entry\",\"tid\":1,\"name\":\"" name "\",\"dur\":1000,\"ts\":" #start \
    ",\"args\":{\"id\":" #object "}}"

static const char TRACE[] =
    TRACE_HEAD HANDLER("a", 0, 1) HANDLER("b", 1000, 1) HANDLER("c", 2000, 2) "\n]}\n";

static const char *report;

static int generate(void **) {
    report = new_path("report.json");
    return RUN(.program = "report-generate", .args = LIST("4", report))->status;
}

static void assert_file_refused(const char *text, const char *why) {
    assert_refused(TERN_REPORT(scratch_file("given.json", text)),
                   "tern: ", LIST("given.json", why));
}

TEST(the_summary_is_short_and_labels_what_is_simulated) {
    const struct outcome *o = TERN_REPORT(report);
    assert_succeeded(o);
    assert_printed(o, "generated, job made-up, ended with status 0\ntime: 10 min; ranks: 3 of 4");
    assert_printed(o, "energy, simulated: ");
    assert_printed(o, "1 failure undid 12 s of work, and recovering took 4 s");
    assert_outcome(o, strstr(o->out, "block_sweep") < strstr(o->out, "block_exchange"));
    assert_outcome(o, !strchr(o->out, '\033') && count_lines_starting(o->out, "") < 50);
}

TEST(a_trace_gives_the_most_speed_up) {
    const struct outcome *o = TERN_REPORT(scratch_file("trace.json", TRACE));
    assert_succeeded(o);
    assert_printed(o, "3 ms of work and a critical path of 2 ms");
    assert_printed(o, "or 1.5 times as fast as this run");
    assert_printed(TERN_REPORT(scratch_file("trace.json", TRACE_HEAD "]}"), report), "block_sweep");
}

TEST(a_cut_off_file_is_called_so) {
    const char *whole = read_text(report);
    const int length = (int)strlen(whole);
    for (int kept = 1; kept < length - 1; kept += length / 13)
        assert_file_refused(text_of("%.*s", kept, whole), "cut off");
    for (int lost = 2; lost < 90; lost += lost < 5 ? 1 : 9)
        assert_file_refused(text_of("%.*s", (int)strlen(TRACE) - lost, TRACE), "cut off");
}

TEST(a_foreign_file_is_called_so) {
    assert_file_refused(" \n", "empty");
    assert_file_refused("rank,busy\n", "not a Tern report");
    assert_file_refused("{\"phases\":[]}", "JSON, but not a Tern report");
    assert_file_refused("{\n\"a\":1,,\"b\":2}", "line 2");
    assert_file_refused("{\"traceEvents\":[{\"ph\":\"X\"}]}", "not one that --tern-trace wrote");
    assert_file_refused("{\"format\":\"tern-report\",\"version\":2}", "version 2");
    assert_file_refused("{\"format\":\"tern-report\",\"version\":1}", "damaged");
    assert_file_refused("{\"format\":\"tern-report\",\"ranks\":[{\"busy\":\"1\"}]}",
                        "busy\" is text");
    assert_file_refused("{\"format\":\"tern-report\",}", "line 1");
    assert_file_refused(TRACE_HEAD HANDLER("a", "0", 1) "]}", "no number");
    assert_refused(TERN_REPORT("/dev/zero"), "tern: ", LIST("not a Tern report"));
    assert_refused(TERN_REPORT(scratch_folder()), "tern: ", LIST("cannot read", "directory"));
    assert_refused(TERN_REPORT(report, report), "tern: ", LIST("second report"));
}

TEST(absurd_figures_still_give_a_page) {
    static const char *const figures[] = {"1e308", "-5", "0", "null", "[]"};
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        const char *x = figures[i];
        const char *file = scratch_file(
            "odd.json",
            text_of(
                "{\"format\":\"tern-report\",\"version\":1,\"state\":\"\",\"seconds\":%s,"
                "\"totals\":{\"busy\":%s,\"events\":%s},\"ranks\":[%s],\"entries\":{\"a\":%s},"
                "\"regions\":{},\"events\":[%s,{\"event\":\"failure\",\"at\":%s}],"
                "\"event_totals\":{\"failure\":{\"count\":%s}},\"traffic\":{\"bytes\":[[%s],[1]]},"
                "\"timeline\":{\"bin_seconds\":%s,\"imbalance\":[%s,2],\"busy_percent\":[[%s]]}}",
                i < 3 ? x : "1", x, x, x, x, x, x, x, x, x, x, x));
        assert_succeeded(TERN_REPORT(file));
        assert_succeeded(TERN_REPORT(file, "-o", new_path("page.html")));
    }
}

TEST(the_page_replaces_no_input_and_a_failed_write_is_told) {
    assert_refused(TERN_REPORT(report, "-o", report), "tern: ", LIST("would replace"));
    assert_string_equal(field_text(load(report), "program"), "generated");
    assert_refused(TERN_REPORT(report, "-o", "/dev/full"), "tern: ", LIST("cannot write"));
    assert_refused(TERN_REPORT(report, "-o"), "tern: ", LIST("needs"));
    assert_refused(TERN_REPORT("-o", "page.html"), "tern: ", LIST("takes a report"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_summary_is_short_and_labels_what_is_simulated),
        cmocka_unit_test(a_trace_gives_the_most_speed_up),
        cmocka_unit_test(a_cut_off_file_is_called_so),
        cmocka_unit_test(a_foreign_file_is_called_so),
        cmocka_unit_test(absurd_figures_still_give_a_page),
        cmocka_unit_test(the_page_replaces_no_input_and_a_failed_write_is_told),
    };
    return cmocka_run_group_tests(tests, generate, nullptr);
}
