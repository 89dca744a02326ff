/* The man page and the completion, against what `tern --help` lists. */
#include "support.h"

#include <string.h>

/* What bash offers for the last of the words after `tern`, a line each and one before the first. */
static const char *completions(const char *words) {
    const char *script = ". \"$1\"; IFS=, read -ra COMP_WORDS <<<\"$2,$3,\";"
                         "COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                         "$(complete -p tern | sed 's/.*-F //; s/ .*//') \"$2\""
                         " \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\";"
                         "echo; printf '%s\\n' \"${COMPREPLY[@]}\"";
    const struct outcome *o = RUN(.program = "/bin/bash",
                                  .args = LIST("-c", script, "bash", SOURCE_DIR "/tools/tern.bash",
                                               BIN_DIR "/tern", words));
    assert_succeeded(o);
    assert_outcome(o, !*o->err);
    return o->out;
}

static void both_name_every_command(void **) {
    const char *page = read_text(SOURCE_DIR "/docs/tern.1");
    const char *offered = completions("");
    const char *line = strstr(RUN(.program = "tern", .args = LIST("--help"))->out, "Commands:");
    assert_non_null(line);
    int count = 0;
    for (; (line = strstr(line, "\n  ")); count++) {
        line += strlen("\n  ");
        const char *name = text_of("%.*s", (int)strcspn(line, " "), line);
        if (!count_lines_starting(page, text_of(".SS tern %s", name)))
            fail_msg("the man page lacks %s", name);
        if (!strstr(offered, text_of("\n%s\n", name)))
            fail_msg("the completion lacks %s", name);
    }
    assert_true(count >= 12);
}

static void options_and_their_values_are_completed(void **) {
    assert_string_equal(completions("ch"), "\ncheckpoint\n");
    assert_string_equal(completions("stop,wave,--di"), "\n--dir\n--discard\n");
    assert_string_equal(completions("run,--no"), "\n--no-standby\n");
    assert_string_equal(completions("replay,--lb,gr"), "\ngreedy\ngraph\n");
    assert_string_equal(completions("replay,--generate,h"), "\nhotspot\n");
    assert_string_equal(completions("sched,c"), "\ncancel\nclose\n");
    assert_string_equal(completions("report,--o"), "\n--output\n");
    assert_string_equal(completions("nonsense,--"), "\n\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_name_every_command),
        cmocka_unit_test(options_and_their_values_are_completed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
