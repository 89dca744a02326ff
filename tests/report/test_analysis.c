/* The critical path, the findings and the live view, on made-up input. */
#include "checks.h"
#include "tools/report/findings.h"
#include "tools/report/screen.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FLOW(id, from_track, sent, to_track, arrived) \
    {(id), (arrived), (to_track), true}, {            \
        (id), (sent), (from_track), false             \
    }

static struct path path_of(struct slice *slices, size_t slice_count, struct flow_end *ends,
                           size_t end_count) {
    const struct path path =
        path_find(&(struct trace){slices, ends, slice_count, end_count, nullptr, 0});
    kept(path.entries);
    return path;
}

static void assert_on_path(const struct path *path, const char *entry, double nanoseconds) {
    assert_near(1e9 * number(path->entries, text_of("%s/seconds", entry)), nanoseconds, 1e-6);
}

TEST(the_path_leaves_a_handler_where_it_sends) {
    struct slice slices[] = {{0, 100, 1, 1, "send", true, 0},
                             {100, 190, 1, 3, "aside", true, 0},
                             {500, 900, 3, 2, "receive", true, 0.5},
                             {900, 950, 1, 2, "moved", true, 0}};
    struct flow_end ends[] = {FLOW(7, 1, 30, 3, 500)};
    const struct path path = path_of(slices, COUNT(slices), ends, COUNT(ends));
    assert_on_path(&path, "send", 30);
    assert_on_path(&path, "receive", 200);
    assert_on_path(&path, "moved", 50);
    assert_on_path(&path, "aside", 0);
    assert_near(1e9 * path.seconds, 280, 1e-6);
    assert_near(1e9 * path.work, 440, 1e-6);
    assert_near(1e9 * path.elapsed, 950, 1e-6);
    assert_int_equal(path.ranks, 2);
}

TEST(a_reduction_waits_for_its_slowest_contribution) {
    struct slice slices[] = {{0, 300, 1, 1, "slow", true, 0},
                             {300, 310, 1, 2, "quick", true, 0},
                             {400, 440, 1, 2, "result", true, 0},
                             {400, 401, 2, 0, "result", false, 0}};
    struct flow_end ends[] = {FLOW(1, 1, 299, 2, 400), FLOW(2, 1, 309, 2, 400),
                              FLOW(3, 2, 400, 1, 400), FLOW(4, 9, 0, 1, 400),
                              FLOW(5, 1, 430, 1, 10)};
    const struct path path = path_of(slices, COUNT(slices), ends, COUNT(ends));
    assert_on_path(&path, "slow", 299);
    assert_on_path(&path, "quick", 0);
    assert_on_path(&path, "result", 40);
}

TEST(a_damaged_trace_overflows_no_sum) {
    constexpr int64_t LONGEST = 1'000'000'000'000'000'000;
    struct slice slices[20];
    for (size_t i = 0; i < COUNT(slices); i++)
        slices[i] = (struct slice){(int64_t)i, (int64_t)i + LONGEST, 1, 1, "long", true, 0};
    assert_near(path_of(slices, COUNT(slices), nullptr, 0).seconds, 20e9, 1);
}

/* Two ranks that are busy nearly all of 10 s, with some fields changed. */
static const char *findings_with(const char *changes, struct path path) {
    json_t *report = kept(json_loads(
        "{\"state\":\"ended\",\"seconds\":10,\"event_totals\":{},"
        "\"totals\":{\"seconds\":20,\"busy\":19.5,\"idle\":0.4,\"runtime\":0.1,\"handlers\":5000,"
        "\"imbalance\":1.01},"
        "\"ranks\":[{\"active\":true,\"objects\":16,\"step_seconds\":0.1},{\"active\":true}]}",
        0, nullptr));
    char *quoted = formatted("%s", changes);
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    assert_int_equal(json_object_update_recursive(report, kept(json_loads(quoted, 0, nullptr))), 0);
    free(quoted);
    struct finding list[MOST_FINDINGS];
    const size_t count = findings_list(&(struct evidence){report, path}, list);
    const char *titles = "";
    for (size_t i = 0; i < count; i++)
        titles = text_of("%s%s%s", titles, i ? "; " : "", list[i].title);
    return titles;
}

TEST(each_trouble_has_its_finding_and_no_other) {
    static const char *const cases[][2] = {
        {"{}", "Nothing stands out"},
        {"{'totals':{'handlers':1e8}}", "Objects are too small"},
        {"{'totals':{'busy':14,'idle':6,'imbalance':1.42}}", "The load was uneven"},
        {"{'totals':{'busy':14,'idle':6}}", "Time was lost to communication"},
        {"{'totals':{'busy':14,'idle':6,'crowded':true}}", "Ranks shared processors"},
        {"{'totals':{'busy':10,'idle':10,'imbalance':1.3}}",
         "Time was lost to communication; The load was uneven"},
        {"{'totals':{'busy':14,'idle':6},'ranks':[{'active':true,'objects':2},{'active':true}]}",
         "Too few objects; Time was lost to communication"},
        {"{'ranks':[{'active':true,'objects':2},{'active':true}]}", "Nothing stands out"},
        {"{'ranks':[{'active':true,'step_seconds':1,'heaviest':{'step_seconds':0.7}},"
         "{'active':true}]}",
         "One object bounds the step"},
        {"{'ranks':[{'active':true,'step_seconds':1,'heaviest':{'step_seconds':0.7}}]}",
         "Nothing stands out"},
        {"{'totals':{'busy':14,'idle':6,'busy_in_tasks':13},'ranks':[{'active':true,'objects':2},{'"
         "active':true}]}",
         "Time was lost to communication"},
        {"{'totals':{'busy':14,'idle':6,'starved':2}}", "Ranks shared processors"},
        {"{'totals':{'busy':14,'idle':6,'rested':5},'event_totals':{'throttle':{'count':2}}}",
         "Chips were held back"},
        {"{'totals':{'runtime':3}}", "Tern itself took time"},
        {"{'state':'running','event_totals':{'failure':{'count':1}}}",
         "The job hadn't ended; The job recovered"},
        {"{'state':'failed'}", "The job failed"},
        {"{'totals':{'simulated':true},'event_totals':{'throttle':{'count':2}}}",
         "Simulated chips were held back"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(findings_with(cases[i][0], (struct path){}), cases[i][1]);
    json_t *entries = kept(json_pack("{s{sf}}", "sweep", "seconds", 1.0));
    assert_string_equal(findings_with("{}", (struct path){1, 3, 2, 2, .entries = entries}),
                        "The critical path bounds the run");
    assert_string_equal(findings_with("{}", (struct path){1, 30, 15, 2, .entries = entries}),
                        "More ranks could help");
}

TEST(figures_read_well) {
    assert_string_equal(as_time(0.01234).text, "12.3 ms");
    assert_string_equal(as_time(9000).text, "2.50 h");
    assert_string_equal(as_bytes(3 << 20).text, "3 MiB");
    assert_string_equal(as_count(1234007).text, "1,234,007");
    assert_string_equal(as_percent(0.034).text, "3.4%");
    assert_string_equal(as_measure(2.5e9, "Hz").text, "2.50 GHz");
    assert_string_equal(phrase("a\033[2J\xc2\x9bz").text, "a?[2J??z");
}

static const char *frame_of(int ranks, struct screen screen) {
    json_t *list = json_array();
    for (int i = 0; i < ranks; i++)
        json_array_append_new(list, json_pack("{sb sf si sf sb ss}", "active", i != 1, "busy", 0.5,
                                              "objects", 3, "celsius", i == 2 ? 81.0 : 50.0,
                                              "simulated", true, "host", "a\033b"));
    char *text;
    size_t size;
    FILE *to = open_memstream(&text, &size);
    screen_draw(to, screen, kept(json_pack("{ss so}", "job", "wave", "ranks", list)),
                kept(json_pack("[{ss ss} {ss ss si}]", "event", "balance", "reason", "older",
                               "event", "resize", "reason", "newer", "to", 4)),
                "");
    fclose(to);
    const char *frame = text_of("%s", text);
    free(text);
    return frame;
}

TEST(a_frame_shows_ranks_and_events_and_fits_its_terminal) {
    const char *frame = frame_of(3, (struct screen){24, 100, false});
    assert_non_null(strstr(frame, "0 |##########          |  50%"));
    assert_non_null(strstr(frame, "1 |masked"));
    assert_non_null(strstr(frame, "81.0 °C"));
    assert_non_null(strstr(frame, "simulated  a?b"));
    assert_non_null(strstr(frame, "newer; to 4"));
    assert_true(strstr(frame, "newer") < strstr(frame, "older"));

    frame = frame_of(1000, (struct screen){24, 62, false});
    assert_non_null(strstr(frame, "-999 |"));
    assert_non_null(strstr(frame, "81.0"));
    assert_non_null(strstr(frame, "newer"));
    assert_in_range(count_lines_starting(frame, ""), 10, 24);
    for (; *frame; frame += strcspn(frame, "\n") + 1)
        assert_in_range(strcspn(frame, "\n"), 0, 62 + strlen("°") - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_leaves_a_handler_where_it_sends),
        cmocka_unit_test(a_reduction_waits_for_its_slowest_contribution),
        cmocka_unit_test(a_damaged_trace_overflows_no_sum),
        cmocka_unit_test(each_trouble_has_its_finding_and_no_other),
        cmocka_unit_test(figures_read_well),
        cmocka_unit_test(a_frame_shows_ranks_and_events_and_fits_its_terminal),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
