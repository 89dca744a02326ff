/* What the compiler makes of the public headers, in C and in C++. */
#include "driver.h"

/* Each pair differs only in the mistake. */
static const struct {
    const char *right, *wrong;
} statements[] = {
#define PAYLOAD(before, after) {before "right" after, before "wrong" after}
    PAYLOAD("tern_send(on_message, to, ", ")"),
    PAYLOAD("tern_send_array(on_array, to, ", ", 1)"),
    PAYLOAD("tern_send_tagged(on_gather, to, 0, ", ")"),
    PAYLOAD("tern_send_tagged_array(on_arrays, to, 0, ", ", 1)"),
    PAYLOAD("tern_send_after(on_message, to, 1, ", ")"),
    PAYLOAD("tern_multicast(on_message, &to, 1, ", ")"),
    PAYLOAD("tern_multicast_array(on_array, &to, 1, ", ", 1)"),
    PAYLOAD("tern_create(on_message, tern_grid(1), ", ")"),
    PAYLOAD("tern_create_array(on_array, tern_grid(1), ", ", 1)"),
    PAYLOAD("tern_insert(on_message, to, 0, ", ")"),
    PAYLOAD("tern_insert_array(on_array, to, 0, ", ", 1)"),
    PAYLOAD("tern_reduce(on_message, to, TERN_SUM, ", ")"),
    PAYLOAD("tern_reduce_array(on_array, to, TERN_SUM, ", ", 1)"),
    PAYLOAD("tern_allreduce(on_message, TERN_SUM, ", ")"),
    PAYLOAD("tern_allreduce_array(on_array, TERN_SUM, ", ", 1)"),
    PAYLOAD("tern_configure(setting, ", ")"),
    PAYLOAD("tern_spawn(task, ", ")"),
    {"tern_send(on_message, to, right)", "tern_send(on_message, to, *right)"},
    {"tern_send(on_message, to, right)", "tern_send(on_message, to, (const void *)right)"},
    {"tern_value(NULL, &pair)", "tern_value(NULL, &pointer)"},
#define KIND(call, right, wrong, rest) {call "(" right rest, call "(" wrong rest}
    KIND("tern_signal", "on_signal", "on_message", ", to)"),
    KIND("tern_send", "on_message", "on_gather", ", to, right)"),
    KIND("tern_send", "on_message", "task", ", to, right)"),
    KIND("tern_send_array", "on_array", "on_message", ", to, right, 1)"),
    KIND("tern_send_tagged", "on_gather", "on_message", ", to, 0, right)"),
    KIND("tern_step", "on_signal", "on_array", ")"),
    KIND("tern_barrier", "on_signal", "on_message", ")"),
    KIND("tern_spawn", "task", "on_message", ", right)"),
};

struct language {
    const char *compiler, *name, *standard;
};

/* Without -Werror: a mere warning is not enough. */
static const struct outcome *compile(const struct language *language, const char *statement) {
    return RUN(.program = language->compiler,
               .args = LIST("-fsyntax-only", "-x", language->name, language->standard,
                            ("-I" SOURCE_DIR "/include"), text_of("-DSTATEMENT=%s", statement),
                            (SOURCE_DIR "/tests/runtime/programs/statement.c")));
}

static void rejects_mistakes(const struct language *language) {
    const char *all_right = "";
    for (size_t i = 0; i < LENGTH(statements); i++) {
        all_right = text_of("%s%s;", all_right, statements[i].right);
        assert_status(compile(language, statements[i].wrong), 1);
    }
    assert_succeeded(compile(language, all_right));
}

TEST(mistakes_do_not_compile_as_c) {
    rejects_mistakes(&(const struct language){C_COMPILER, "c", "-std=c11"});
    rejects_mistakes(&(const struct language){C_COMPILER, "c", "-std=c23"});
}

TEST(mistakes_do_not_compile_as_cxx) {
    rejects_mistakes(&(const struct language){CXX_COMPILER, "c++", "-std=c++11"});
    rejects_mistakes(&(const struct language){CXX_COMPILER, "c++", "-std=c++23"});
}

TEST(a_program_may_span_files_and_languages) {
    const struct outcome *o =
        ATTEMPT("two-languages", 3, "--tern-chaos=5", "--tern-lb=all_on_first");
    assert_succeeded(o);
    assert_printed(o, "total: 50\n");
    assert_printed(o, "dearest: 20 at 5\n");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_do_not_compile_as_c),
        cmocka_unit_test(mistakes_do_not_compile_as_cxx),
        cmocka_unit_test(a_program_may_span_files_and_languages),
    };
    return RUN_TESTS(tests, argc, argv);
}
