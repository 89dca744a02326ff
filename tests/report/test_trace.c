/* The trace: each flow has to lie in the slices that the program's logic says. */
#include "checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 5 };

static const json_t *events;

static bool is(const json_t *event, const char *field, const char *text) {
    return !strcmp(field_text(event, field), text);
}

static long long nanoseconds(const json_t *event, const char *field) {
    return llround(1e3 * field_real(event, field));
}

/* As a viewer binds it, but for regions. */
static const json_t *slice_around(const json_t *flow) {
    for (size_t i = json_array_size(events); i--;) {
        const json_t *slice = json_array_get(events, i);
        const long long into = nanoseconds(flow, "ts") - nanoseconds(slice, "ts");
        if (is(slice, "ph", "X") && !is(slice, "cat", "region") && into >= 0 &&
            field_whole(slice, "tid") == field_whole(flow, "tid") &&
            into <= nanoseconds(slice, "dur"))
            return slice;
    }
    fail_msg("flow %lld lies in no slice", field_whole(flow, "id"));
    return nullptr;
}

static const char *name_of(const json_t *slice) {
    return text_of("%s%s", is(slice, "cat", "reduction") ? "reduction of " : "",
                   field_text(slice, "name"));
}

static long index_of(const json_t *slice) {
    return strtol(field_text(dig(slice, "args"), "object") + strlen("cell["), nullptr, 10);
}

/* Counts flows by their ends, and by how far round the ring they go. */
static const json_t *count_flows(void) {
    json_t *counts = kept(json_object());
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (!is(json_array_get(events, i), "ph", "s"))
            continue;
        const json_t *finish = json_array_get(events, i + 1);
        assert_int_equal(field_whole(finish, "id"), field_whole(json_array_get(events, i), "id"));
        const json_t *from = slice_around(json_array_get(events, i));
        const json_t *to = slice_around(finish);
        const char *key = text_of("%s > %s", name_of(from), name_of(to));
        if (dig(from, "args/object") && dig(to, "args/object") && !is(to, "name", "cell_hear_all"))
            key = text_of("%s %+ld", key, (index_of(to) - index_of(from) + CELLS + 1) % CELLS - 1);
        json_object_set_new(counts, key, json_integer(field_whole(counts, key) + 1));
    }
    return counts;
}

static size_t count_of(const char *field, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count += is(json_array_get(events, i), field, text);
    return count;
}

TEST(every_handler_has_the_flow_that_set_it_off) {
    static const struct {
        const char *flow;
        int count;
    } expected[] = {
        {"cell_create > cell_exchange +0", CELLS},
        {"cell_exchange > cell_relax -1", CELLS * STEPS},
        {"cell_exchange > cell_relax +1", CELLS * STEPS},
        {"cell_relax > reduction of cell_decide", CELLS * STEPS},
        {"reduction of cell_decide > cell_decide", CELLS * STEPS},
        {"cell_decide > reduction of cell_finish", CELLS},
        {"reduction of cell_finish > cell_finish", 1},
        {"cell_finish > cell_hop +1", 1},
        {"cell_hop > cell_hop +1", HOPS - 1},
        {"leave > arrive +0", HOPS},
        {"cell_hop > cell_wake +1", 1},
        {"cell_wake > cell_hear_all", CELLS},
        {"cell_wake > cell_hear_some -1", 1},
        {"cell_wake > cell_hear_some +1", 1},
        {"cell_wake > split", 1},
        {"split > split", TASKS - 1},
    };
    const char *path = new_path("trace.json");
    assert_succeeded(SUBJECT(3, "5", "--tern-lb=none", text_of("--tern-trace=%s", path)));
    events = dig(load(path), "traceEvents");
    const json_t *counts = count_flows();
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        check_near(number(counts, expected[i].flow), expected[i].count, 0, expected[i].flow,
                   __LINE__);
    assert_int_equal(json_object_size(counts), sizeof expected / sizeof *expected);
    assert_int_equal(count_of("name", ODD_NAME), CELLS * STEPS);
    assert_int_equal(count_of("cat", "limit"), 0);
    assert_printed(TERN_REPORT(path), "on the critical path");
}

TEST(the_trace_stops_at_its_limit_and_the_job_does_not) {
    const char *path = new_path("trace.json");
    const char *report = new_path("report.json");
    assert_succeeded(SUBJECT(2, "5", "small", "--tern-trace-limit=1",
                             text_of("--tern-trace=%s", path),
                             text_of("--tern-report=%s", report)));
    assert_in_range(strlen(read_text(path)), 1, 1 << 20);
    events = dig(load(path), "traceEvents");
    assert_int_equal(count_of("cat", "limit"), 1);
    assert_int_equal(count_of("name", "cell_relax"), CELLS * STEPS);
    assert_near(number(load(report), "entries/cell_take/calls"), SMALL_SENDS, 0);
    assert_near(number(load(report), "entries/cell_wake/sends"), SMALL_SENDS, SMALL_SENDS * 0.2);
    assert_printed(TERN_REPORT(path), "Up to its limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_handler_has_the_flow_that_set_it_off),
        cmocka_unit_test(the_trace_stops_at_its_limit_and_the_job_does_not),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
