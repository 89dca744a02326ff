/* The file of --tern-power-log. */
#include "power/log.h"

#include "unit.h"

#include <errno.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

static int write_one_row(const char *folder) {
    struct log *log = log_open(folder, 0, false);
    assert_non_null(log);
    log_add(log, &(struct log_row){.time = 1.5,
                                   .seconds = 0.25,
                                   .measured = {NAN, 2e9, 3.5},
                                   .speed = 1,
                                   .allowance = INFINITY,
                                   .simulated = true});
    return log_close(log);
}

static bool use_decimal_comma(void) {
    static const char LOCALEDEF[] = "/usr/bin/localedef";
    if (access(LOCALEDEF, X_OK))
        return false;
    const char *folder = scratch_folder();
    (void)RUN(.program = LOCALEDEF,
              .args = LIST("-i", "de_DE", "-f", "ISO-8859-1", text_of("%s/de_DE", folder)));
    setenv("LOCPATH", folder, 1);
    const bool made = setlocale(LC_NUMERIC, "de_DE");
    unsetenv("LOCPATH");
    return made;
}

TEST(numbers_have_a_point_in_any_locale) {
    if (!use_decimal_comma())
        skip();
    const char *folder = scratch_folder();
    assert_int_equal(write_one_row(folder), 0);
    assert_string_equal(strchr(read_text(text_of("%s/chip-0.csv", folder)), '\n'),
                        "\n1.5,0.25,,2000000000,3.5,1,,0,0,1\n");
    assert_string_equal(text_of("%g", 1.5), "1,5");
    setlocale(LC_NUMERIC, "C");
}

TEST(rows_that_were_lost_are_told_of) {
    const char *folder = scratch_folder();
    assert_int_equal(symlink("/dev/full", text_of("%s/chip-0.csv", folder)), 0);
    assert_int_equal(write_one_row(folder), ENOSPC);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_a_point_in_any_locale),
        cmocka_unit_test(rows_that_were_lost_are_told_of),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
