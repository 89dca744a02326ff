/* The page as a browser sees it. Skipped where there is no chromium on PATH. */
#include "checks.h"

#include <string.h>
#include <unistd.h>

static const char *draw(const char *report, const char *trace) {
    const char *page = new_path("page.html");
    assert_succeeded(TERN_REPORT("-o", page, report, trace));
    return page;
}

/* The document after parsing, in which text has its '<' escaped and markup doesn't. */
static const struct outcome *browse(const char *page) {
    if (RUN(.program = "/bin/sh", .args = LIST("-c", "command -v chromium"))->status)
        skip();
    const struct outcome *o =
        RUN(.program = "/usr/bin/env", .seconds = 120,
            .args = LIST("chromium", "--headless", "--disable-gpu", "--disable-quic",
                         "--no-first-run", "--disable-background-networking",
                         "--disable-component-update", "--disable-sync", "--dump-dom",
                         text_of("--user-data-dir=%s", scratch_folder()),
                         text_of("file://%s", page), geteuid() ? nullptr : "--no-sandbox"));
    assert_succeeded(o);
    assert_printed(o, "&lt;img src=x onerror='alert(1)'&gt; &amp; \"so\"");
    for (const char *const *tag = LIST("<img", "<script", "<link", "href=", "nan", "url("); *tag;
         tag++)
        check_outcome(o, !strstr(o->out, *tag), "no %s", *tag);
    return o;
}

static void assert_headings(const struct outcome *o, const char *const *headings) {
    const char *at = o->out;
    for (; *headings && at; headings++)
        check_outcome(o, (at = strstr(at, text_of("<h2>%s", *headings))) != nullptr, "next, %s",
                      *headings);
}

TEST(a_run_on_two_ranks) {
    const char *report = new_path("report.json");
    const char *trace = new_path("trace.json");
    assert_succeeded(SUBJECT(2, "20", "--tern-lb=rotate", "--tern-lb-period=5",
                             text_of("--tern-report=%s", report),
                             text_of("--tern-trace=%s", trace)));
    const struct outcome *o = browse(draw(report, trace));
    assert_headings(o, LIST("Findings", "Utilisation", "Costliest entries", "Regions",
                            "Critical path", "Traffic", "Ranks", "Events"));
    assert_printed(o, "<title>balance at ");
    assert_printed(o, ">rank 1</text>");
}

TEST(a_thousand_ranks) {
    const char *report = new_path("report.json");
    assert_succeeded(RUN(.program = "report-generate", .args = LIST("1000", report)));
    const char *page = draw(report, nullptr);
    assert_in_range(strlen(read_text(page)), 1, 1 << 20);
    const struct outcome *o = browse(page);
    assert_headings(o, LIST("Findings", "Utilisation", "Busy time", "Imbalance", "Temperature",
                            "Power <small><span class=\"label\">simulated", "Traffic", "Ranks"));
    assert_printed(o, "a row is the mean of 8 ranks");
    assert_printed(o, "class=\"undone\"></rect>");
    assert_printed(o, "<td class=\"text\">333</td>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_on_two_ranks),
        cmocka_unit_test(a_thousand_ranks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
