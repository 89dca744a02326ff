/* Keeps the manual true: its code is the real files', its commands work and print what it shows,
 * and the reference names all of the interface. */
#include "markdown.h"
#include "support.h"

#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *page(const char *name) {
    return read_text(text_of(SOURCE_DIR "/%s", name));
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

/* Works in a home folder like the reader's, with a built checkout in ~/tern. */
static int enter_home(void **) {
    return chdir(scratch_folder()) || mkdir("tern", 0700) ||
           symlink(SOURCE_DIR "/include", "tern/include") ||
           symlink(SOURCE_DIR "/docs", "tern/docs") || symlink(BUILD_DIR, "tern/build");
}

/* After the tutorial's set-up lines, and with this build's compilers. */
static void compile(const char *command) {
    const char *script = text_of("HOME=$PWD\n"
                                 "cc() { command \"$THIS_CC\" $SANITIZE \"$@\"; }\n"
                                 "mpicc() { command \"$THIS_MPICC\" $SANITIZE \"$@\"; }\n%s%s",
                                 first_block(page("docs/tutorial.md"), "sh"), command);
    const struct outcome *o =
        RUN(.program = "/bin/sh", .args = LIST("-ec", script),
            .env = LIST(("THIS_CC=" CC), ("THIS_MPICC=" MPICC), ("SANITIZE=" SANITIZE)));
    assert_succeeded(o);
    assert_outcome(o, o->err[0] == '\0');
}

/* "./program args", perhaps after "mpiexec -n N". */
static const struct outcome *launch(const char *command) {
    enum { MAX_WORDS = 16 };
    const char *words[MAX_WORDS + 1] = {nullptr};
    const char *ranks = after(command, "mpiexec -n ");
    const char *rest = ranks ? strchrnul(ranks, ' ') : command;
    for (int count = 0; *(rest += strspn(rest, " ")); rest = strchrnul(rest, ' ')) {
        assert_true(count < MAX_WORDS);
        words[count++] = between(rest, strchrnul(rest, ' '));
    }
    return RUN(.program = words[0], .args = words + 1,
               .ranks = ranks ? (int)strtol(ranks, nullptr, 10) : 0);
}

/* Whether the text is the one shown, in which "..." stands for anything. */
static bool matches(const char *shown, const char *text) {
    const char *pattern = "";
    for (const char *c = shown; *c; c += after(c, "...") ? 3 : 1)
        pattern = after(c, "...") ? text_of("%s*", pattern) : text_of("%s\\%c", pattern, *c);
    return fnmatch(pattern, text, 0) == 0;
}

/* A failing command's lines are from standard error, to which launchers add words of their own. */
static void check_command(const char *command, const char *shown) {
    if (after(command, "cc ") || after(command, "mpicc ")) {
        compile(command);
        assert_string_equal(shown, "");
        return;
    }
    const struct outcome *o = launch(command);
    const char *failure = strstr(shown, "[exit status 1]\n");
    assert_status(o, failure ? 1 : 0);
    const bool same = failure ? matches(text_of("...%s...", between(shown, failure)), o->err)
                              : matches(shown, text_of("%s%s", o->err, o->out));
    check_outcome(o, same, "the output that the page shows:\n%s", shown);
}

static int check_session(const char *session) {
    int commands = 0;
    for (const char *command; (command = after(session, "$ ")); commands++) {
        const char *line_end = strchrnul(command, '\n');
        const char *next = strstr(line_end, "\n$ ");
        session = next ? next + 1 : strchrnul(line_end, '\0');
        check_command(between(command, line_end), between(line_end + 1, session));
    }
    assert_string_equal(session, "");
    return commands;
}

static void the_tutorials_commands_print_what_it_shows(void **) {
    const char *rest = page("docs/tutorial.md");
    int commands = 0;
    for (struct block block; next_block(&rest, &block);)
        if (strcmp(block.language, "console") == 0)
            commands += check_session(block.text);
    assert_true(commands > 0);
}

/* A block of C comes from the file that the page linked to last. */
static void the_tutorials_code_is_that_of_its_files(void **) {
    const char *rest = page("docs/tutorial.md");
    const char *file = "";
    int excerpts = 0;
    for (struct block block; next_block(&rest, &block);) {
        for (const char *link = block.prose; (link = strstr(link, "](tutorial/")); link++)
            file = between(link + 2, strchrnul(link, ')'));
        if (strcmp(block.language, "c") != 0)
            continue;
        excerpts++;
        if (!strstr(page(text_of("docs/%s", file)), block.text))
            fail_msg("docs/%s doesn't hold this:\n%s", file, block.text);
    }
    assert_true(excerpts > 0);
}

static void the_tutorial_compiles_each_of_its_files(void **) {
    glob_t files;
    assert_int_equal(glob("tern/docs/tutorial/*.c", 0, nullptr, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strrchr(files.gl_pathv[i], '/');
        if (!strstr(page("docs/tutorial.md"), text_of("cc -O2 $steps%s ", name)))
            fail_msg("no command compiles %s", files.gl_pathv[i]);
    }
    globfree(&files);
}

static void the_readmes_program_gives_one_total(void **) {
    const char *source = scratch_file("readme.c", first_block(page("README.md"), "c"));
    assert_int_equal(symlink(source, "readme.c"), 0);
    compile("cc -O2 -std=c11 -Wall readme.c $flags -o readme");
    const struct outcome *alone = launch("./readme");
    const struct outcome *shaken = launch("mpiexec -n 3 ./readme --tern-chaos=1");
    assert_succeeded(alone);
    assert_succeeded(shaken);
    assert_string_equal(printed_value(alone, "total:"), printed_value(shaken, "total:"));
}

static const char *all_headers(void) {
    glob_t files;
    const char *text = page("include/tern.h");
    assert_int_equal(glob("tern/include/tern/*.h", 0, nullptr, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        text = text_of("%s%s", text, read_text(files.gl_pathv[i]));
    globfree(&files);
    return text;
}

/* Gives the next word that starts with the prefix, and moves `*text` past it; or gives nullptr. */
static const char *next_name(const char **text, const char *prefix) {
    while (**text) {
        const char *word = *text;
        while (isalnum((unsigned char)**text) || **text == '_')
            ++*text;
        if (*text == word)
            ++*text;
        else if (after(word, prefix))
            return between(word, *text);
    }
    return nullptr;
}

static bool has_name(const char *text, const char *name) {
    for (const char *found; (found = next_name(&text, name));)
        if (strcmp(found, name) == 0)
            return true;
    return false;
}

/* Include guards and names that end in an underscore are not for programs. */
static void assert_names_appear(const char *from, const char *prefix, const char *in,
                                const char *complaint) {
    int names = 0;
    int missing = 0;
    for (const char *name; (name = next_name(&from, prefix)); names++)
        if (fnmatch("*_", name, 0) != 0 && fnmatch("*_H", name, 0) != 0 && !has_name(in, name)) {
            print_error("%s %s\n", name, complaint);
            missing++;
        }
    assert_true(names > 0);
    assert_int_equal(missing, 0);
}

static void the_reference_has_every_public_name(void **) {
    assert_names_appear(all_headers(), "tern_", page("docs/api.md"), "is not in docs/api.md");
    assert_names_appear(all_headers(), "TERN_", page("docs/api.md"), "is not in docs/api.md");
}

static void the_pages_name_only_calls_that_exist(void **) {
    assert_names_appear(page("docs/api.md"), "tern_", all_headers(), "is not in include/");
    assert_names_appear(page("docs/tutorial.md"), "tern_", all_headers(), "is not in include/");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tutorials_code_is_that_of_its_files),
        cmocka_unit_test(the_tutorial_compiles_each_of_its_files),
        cmocka_unit_test(the_tutorials_commands_print_what_it_shows),
        cmocka_unit_test(the_readmes_program_gives_one_total),
        cmocka_unit_test(the_reference_has_every_public_name),
        cmocka_unit_test(the_pages_name_only_calls_that_exist),
    };
    return cmocka_run_group_tests(tests, enter_home, nullptr);
}
