#include "checks.h"

static const char *const arguments[] = {"--parts", "19", "--steps", "12", nullptr};
static const struct app_case app = {"mesh", arguments};

/* Weighted rings of 10 vertices that don't touch, each followed by an isolated vertex. */
static const char *rings_file(int rings) {
    const char *text = text_of("%d %d 11\r\n", 11 * rings, 10 * rings);
    for (int first = 1; first < 11 * rings; first += 11) {
        for (int i = 0; i < 10; i++)
            text = text_of("%s%d %d %d %d %d\r\n", text, 3 * i, first + (i + 1) % 10, 1 + i,
                           first + (i + 9) % 10, 1 + (i + 9) % 10);
        text = text_of("%s1\r\n", text);
    }
    return scratch_file("rings.graph", text);
}

static void the_parts_make_no_difference(void **) {
    const char *path = rings_file(8);
    const struct outcome *o =
        run_alone((struct app_case){"mesh", LIST(path, "--parts=1", "--steps=9")});
    assert_printed(o, "vertices: 88\nsame as serial: 88\n");
    /* Cut by METIS between rings and through them; in runs; with parts left empty. */
    static const int parts[] = {2, 11, 30, 200};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        assert_same_on(
            (struct app_case){"mesh", LIST(path, text_of("--parts=%d", parts[i]), "--steps=9")},
            checksum_of(o), 3, LIST("TERN_CHAOS=5"));
}

static void the_checksum_covers_the_values(void **) {
    const char *path = scratch_file("pair.graph", "3 1\n3\n\n1\n");
    assert_string_not_equal(
        checksum_of(run_alone((struct app_case){"mesh", LIST(path, "--steps=0")})),
        checksum_of(run_alone((struct app_case){"mesh", LIST(path, "--steps=1")})));
}

static void one_checksum_anywhere(void **) {
    const char *checksum = checksum_of(run_alone(app));
    assert_same_on_any_ranks(app, checksum, 2);
    assert_same_under_chaos(app, checksum);
}

static void one_checksum_across_hosts(void **) {
    assert_same_across_hosts(app, checksum_of(run_alone(app)));
}

static void explains_its_arguments(void **) {
    const char *path = scratch_file("loop %s.graph", "2 1\n2\n2\n");
    assert_app_helps("mesh", LIST("FILE.graph", "--parts", "--steps"));
    assert_app_refuses((struct app_case){"mesh", LIST(path)}, 3,
                       LIST(text_of("%s:3: vertex 2 lists itself", path)));
    assert_app_refuses((struct app_case){"mesh", LIST("--parts", "0")}, 0, LIST("--parts", "'0'"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_make_no_difference),
        cmocka_unit_test(the_checksum_covers_the_values),
        cmocka_unit_test(one_checksum_anywhere),
        cmocka_unit_test(one_checksum_across_hosts),
        cmocka_unit_test(explains_its_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
