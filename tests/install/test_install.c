/* Builds user/user.c outside the checkout in each way that docs/install.md gives, and runs it. */
#include "support.h"

#include <string.h>
#include <unistd.h>

enum { BUILD_SECONDS = 600 };

/* Runs a script that must succeed, with these as $1 and so on. */
#define SHELL(script, ...) shell(LIST("-ec", (script), "sh", __VA_ARGS__))

static const struct outcome *shell(const char *const *args) {
    const struct outcome *o = RUN(.program = "/bin/sh", .args = args, .seconds = BUILD_SECONDS);
    assert_succeeded(o);
    return o;
}

static void skip_without(const char *const *tools) {
    for (; *tools; tools++) {
        if (!*SHELL("command -v \"$1\" || true", *tools)->out) {
            print_message("Skipped, because %s is not installed\n", *tools);
            skip();
        }
    }
}

static const char *new_project(void) {
    const char *folder = scratch_folder();
    SHELL("cp -RT \"$1\" \"$2\"", (SOURCE_DIR "/tests/install/user"), folder);
    return folder;
}

static void assert_survives(const char *tern, const char *program) {
    const char *folder = scratch_folder();
    const struct outcome *o =
        RUN(.program = SOURCE_DIR "/tests/install/survive", .args = LIST(tern, program, folder));
    assert_succeeded(o);
    assert_outcome(o, !access(text_of("%s/killed", folder), F_OK));
    assert_outcome(o, count_lines_starting(o->err, "started") == 1);
    assert_printed(o, "ended after ");
}

/* Installed in one place and then moved, so that no path of the first can work. */
static const char *prefix(void) {
    static const char *moved;
    if (!moved) {
        const char *folder = scratch_folder();
        SHELL("\"$1\" --install \"$2\" --prefix \"$3/first\"; mv \"$3/first\" \"$3/moved\"", CMAKE,
              BUILD_DIR, folder);
        moved = text_of("%s/moved", folder);
    }
    return moved;
}

static void assert_complete(const char *root) {
    for (const char *const *file =
             LIST("bin/tern", "include/tern.h", "include/tern/send.h", "share/man/man1/tern.1",
                  "share/bash-completion/completions/tern", "share/doc/tern/install.md");
         *file; file++)
        if (access(text_of("%s/%s", root, *file), R_OK))
            fail_msg("%s/%s is missing", root, *file);
}

static void only_public_names_are_exported(void **) {
    const char *folder = text_of("%s/" LIBDIR, prefix());
    const struct outcome *o = SHELL("cd \"$1\"; { nm -P -D --defined-only libtern.so;"
                                    "nm -P -g --defined-only libtern.a; } | grep -v ':$'",
                                    folder);
    assert_outcome(o, count_lines_starting(o->out, "tern_main ") == 2);
    for (const char *line = o->out; *line; line = strchr(line, '\n') + 1)
        check_outcome(o, !strncmp(line, "tern_", strlen("tern_")), "no %.40s", line);
}

static void assert_linked(const char *program, bool shared) {
    const struct outcome *o = SHELL("readelf -d \"$1\"", program);
    assert_outcome(o, (strstr(o->out, "[libtern.so.0]") != nullptr) == shared);
}

static void assert_project_survives(const char *project) {
    const char *tern = read_text(text_of("%s/build/command", project));
    for (int shared = 0; shared < 2; shared++) {
        const char *program = text_of("%s/build/user-%s", project, shared ? "tern" : "static");
        assert_linked(program, shared);
        assert_survives(tern, program);
    }
}

static void find_package_finds_both_libraries(void **) {
    assert_complete(prefix());
    const char *project = new_project();
    SHELL("cd \"$1\"; \"$2\" -B build -DCMAKE_C_COMPILER=\"$3\" -DCMAKE_PREFIX_PATH=\"$4\";"
          "\"$2\" --build build",
          project, CMAKE, CC, prefix());
    assert_project_survives(project);
}

static void assert_pkg_config_works(const char *root, const char *package) {
    const char *project = new_project();
    SHELL("cd \"$1\"; export PKG_CONFIG_PATH=\"$3/" LIBDIR "/pkgconfig\";"
          "\"$2\" user.c -o user $(pkg-config --cflags --libs \"$4\")",
          project, CC, root, package);
    assert_linked(text_of("%s/user", project), !strcmp(package, "tern"));
    assert_survives(text_of("%s/bin/tern", root), text_of("%s/user", project));
}

static void pkg_config_finds_both_libraries(void **) {
    assert_pkg_config_works(prefix(), "tern");
    assert_pkg_config_works(prefix(), "tern-static");
}

static void the_debian_package_holds_all_of_it(void **) {
    skip_without(LIST("dpkg-deb", "dpkg-shlibdeps", "file"));
    const char *folder = scratch_folder();
    const struct outcome *o = SHELL("cd \"$1\"; \"$2\" --config \"$3/CPackConfig.cmake\";"
                                    "dpkg-deb -x tern_*.deb root; dpkg-deb -f tern_*.deb",
                                    folder, CPACK, BUILD_DIR);
    assert_outcome(o, strstr(printed_value(o, "Depends: "), "libhwloc"));
    assert_complete(text_of("%s/root/usr", folder));
    assert_pkg_config_works(text_of("%s/root/usr", folder), "tern");
}

/* A repository of the sources as they are now, committed or not. */
static const char *repository_url(void) {
    const char *folder = scratch_folder();
    SHELL("cd \"$1\"; cp -R CMakeLists.txt cmake include runtime lb ft power tools apps bench tests"
          " \"$2\"; cd \"$2\"; export GIT_CONFIG_GLOBAL=/dev/null; unset GIT_DIR GIT_INDEX_FILE;"
          "git init -q -b main; git add .; git -c user.name=test -c user.email=test commit -qm all",
          SOURCE_DIR, folder);
    return text_of("file://%s", folder);
}

static void assert_says_what_it_lacks(const char *tern, const char *program) {
    const char *const *metis = LIST("graph", "built without", "METIS");
    assert_refused(RUN(.program = program, .args = LIST(".", "crash", "--tern-lb=graph")),
                   "tern: ", metis);
    assert_refused(RUN(.program = tern, .args = LIST("replay", "--generate=noise", "--lb=graph")),
                   "tern: ", metis);
    const struct outcome *o = RUN(.program = tern, .args = LIST("replay", "--generate=noise"));
    assert_succeeded(o);
    assert_outcome(o, strstr(o->out, "refine") && !strstr(o->out, "graph"));
    assert_complained(RUN(.program = program, .args = LIST(".", "crash")),
                      "built without libunwind");
    assert_printed(RUN(.program = tern, .args = LIST("power")), "built without libsensors");
    assert_refused(RUN(.program = program, .args = LIST(".", "crash", "--tern-max-temp=80")),
                   "tern: ", LIST("built without libsensors"));
}

/* The one build of Tern here, so it is also that by clang, and that with the fewest libraries. */
static void fetch_content_builds_the_least(void **) {
    skip_without(LIST("git", "clang-22", "ninja"));
    const char *project = new_project();
    const struct outcome *o =
        SHELL("cd \"$1\"; \"$2\" -G Ninja -B build -DTERN_URL=\"$3\" -DMPI_C_COMPILER=\"$4\""
              " -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Debug -DTERN_METIS=OFF"
              " -DTERN_UNWIND=OFF -DTERN_SENSORS=OFF >&2; \"$2\" --build build >&2;"
              "ls build/_deps/tern-build; readelf -d build/user-static $(cat build/command)",
              project, CMAKE, repository_url(), MPICC);
    assert_outcome(o, count_lines_starting(o->out, "runtime") == 1);
    for (const char *const *folder = LIST("apps", "bench", "tests"); *folder; folder++)
        assert_outcome(o, !count_lines_starting(o->out, *folder));
    for (const char *const *library = LIST("libmetis", "libunwind", "libsensors"); *library;
         library++)
        assert_outcome(o, !strstr(o->out, *library));
    assert_project_survives(project);
    assert_says_what_it_lacks(read_text(text_of("%s/build/command", project)),
                              text_of("%s/build/user-tern", project));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_public_names_are_exported),
        cmocka_unit_test(find_package_finds_both_libraries),
        cmocka_unit_test(pkg_config_finds_both_libraries),
        cmocka_unit_test(the_debian_package_holds_all_of_it),
        cmocka_unit_test(fetch_content_builds_the_least),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
