/* Job files, submissions and requests: what they mean, and how bad ones are refused. */
#include "queued.h"
#include "runtime/link/socket.h"
#include "tools/sched/core/spec.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static struct spec spec_of(const char *line) {
    struct words words = {};
    struct problem problem;
    struct spec spec;
    assert_true(spec_split(text_of("job %s", line), &words, &problem));
    assert_true(spec_parse(&spec, &words, &problem));
    words_free(&words);
    return spec;
}

static void a_line_gives_kind_sizes_and_times(void **) {
    const struct {
        const char *line;
        struct demand demand;
    } cases[] = {
        {"-n 4 --limit 1H a", {RIGID, 4, 4, 4, .work = 4 * 3600}},
        {"-n2-8 --moldable a --prefer 3", {MOLDABLE, 2, 8, 8, .work = INFINITY}},
        {"--prefer=3 -n 2-8 --estimate 1.5m --limit 1d a", {MALLEABLE, 2, 3, 8, .work = 3 * 90}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct spec spec = spec_of(cases[i].line);
        const struct demand *got = &spec.demand, *due = &cases[i].demand;
        assert_true(got->kind == due->kind && got->least == due->least);
        assert_true(got->wanted == due->wanted && got->greatest == due->greatest);
        assert_true(got->work == due->work);
        spec_free(&spec);
    }
}

static const struct outcome *run_file(const char *text, const char *option) {
    return RUN(.program = TERN,
               .args = LIST("sched", "run", "--cores=2", scratch_file("jobs", text), option));
}

static void a_bad_line_stops_the_queue_before_any_job(void **) {
    static const char *const cases[][2] = {
        {"true", "-n RANKS"},
        {"-n 1", "a program"},
        {"-n 0 true", "-n takes"},
        {"-n 2-1 true", "-n takes"},
        {"-n 3-4 true", "needs 3 cores, and the queue has 2"},
        {"-n 1-2 --prefer 3 true", "--prefer takes"},
        {"-n 1 --at 1:30 true", "--at takes"},
        {"-n 1 --limit 0 true", "above 0"},
        {"-n 1 --env A true", "NAME=VALUE"},
        {"-n 1 --colour true", "unknown option '--colour'"},
        {"-n 1 --job ../up true", "no job name"},
        {"-n 1 --job first true", "already has a job named first"},
        {"-n 1 ./no-such-program", "no program './no-such-program'"},
        {"-n 1 true 'open", "closing ' is missing"},
        {"-n 1 true \\", "one line"},
        {"-n 1 true >out", "no shell"},
        {"-n 1 true \u2013steps 5", "typographic"},
        {"-n 1 true --tern-job=other", "--job"},
        {"-n 1 true --tern-power-cap=5", "power budget"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct outcome *o =
            run_file(text_of("-n 1 --job first true\n\n%s\n", cases[i][0]), "--power-cap=50");
        assert_refused(o, "tern: ", LIST("jobs:3: ", cases[i][1]));
        assert_string_equal(o->out, "");
    }
}

static void bad_command_lines_are_refused(void **) {
    assert_refused(run_file("# nothing\n", nullptr), "tern: ", LIST("has no jobs"));
    assert_refused(run_file("", "--hosts=a:1"), "tern: ", LIST("one --cores or one --hosts"));
    assert_refused(run_file("", "--power-cap=0"), "tern: ", LIST("--power-cap takes"));
    assert_refused(run_file("", "--queue=a/b"), "tern: ", LIST("no queue name"));
    assert_refused(run_file("-n 1 true", "--output=/dev/null"), "tern: ", LIST("cannot write in"));
    assert_refused(RUN(.program = TERN, .args = LIST("sched", "run", "--hosts=a:1,b")),
                   "tern: ", LIST("with their cores"));
    assert_refused(RUN(.program = TERN, .args = LIST("sched")), "tern: ", LIST("replay"));
    assert_refused(RUN(.program = TERN, .args = LIST("sched", "status", "--queue=never-started")),
                   "tern: ", LIST("no queue named never-started"));
}

static void a_bad_option_is_named_by_every_command(void **) {
    static const char *const commands[][2] = {
        {"run"},    {"status", "job"},  {"list"}, {"power"}, {"report", "file"},
        {"replay"}, {"sched", "status"}};
    static const char *const cases[][2] = {{"-xy", "unknown option '-x'"},
                                           {"-x", "unknown option '-x'"},
                                           {"-\u00e9", "unknown option '-\u00e9'"},
                                           {"--colour", "unknown option '--colour'"},
                                           {"--help=me", "--help takes no value"}};
    for (size_t c = 0; c < sizeof commands / sizeof *commands; c++) {
        const char *name = commands[c][0], *operand = commands[c][1];
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            const char *option = cases[i][0];
            assert_refused(RUN(.program = TERN,
                               .args = operand ? LIST(name, operand, option) : LIST(name, option)),
                           "tern: ", LIST(text_of("%s; see tern %s --help", cases[i][1], name)));
        }
    }
    assert_refused(RUN(.program = TERN, .args = LIST("status", "--json", "-xy")),
                   "tern: ", LIST("'-x'"));
    assert_refused(RUN(.program = TERN, .args = LIST("run", "--tern-lb=none")),
                   "tern: ", LIST("after the program"));
}

static void add_script(const char *folder, const char *name, const char *line) {
    const char *script = scratch_file(name, text_of("#!/bin/sh\n%s\n", line));
    assert_int_equal(chmod(script, 0700), 0);
    assert_int_equal(symlink(script, text_of("%s/%s", folder, name)), 0);
}

static void all_nodes_of_a_large_allocation_are_read(void **) {
    const char *folder = scratch_folder();
    add_script(folder, "squeue", "echo 7 7 node-1 nodes");
    add_script(folder, "scontrol", "seq -f node-%g.of-a-cluster-with-long-names 3000");
    assert_refused(RUN(.program = TERN,
                       .args = LIST("sched", "run", scratch_file("jobs", "-n 6001 true")),
                       .env = LIST(text_of("PATH=%s:%s", folder, getenv("PATH")), "SLURM_JOB_ID=7",
                                   "SLURM_JOB_NODELIST=nodes", "SLURM_TASKS_PER_NODE=2(x3000)")),
                   "tern: ", LIST("the queue has 6000"));
}

static int call(const struct job *queue) {
    const int socket = socket_connect(job_home(text_of(".queue-%s", queue->name)), "control");
    assert_true(socket >= 0);
    return socket;
}

static void assert_line_refused(const struct job *queue, const char *line) {
    char answer[64] = "";
    const int socket = call(queue);
    assert_true(send(socket, line, strlen(line), MSG_NOSIGNAL) > 0);
    assert_int_equal(poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 30000), 1);
    assert_true(read(socket, answer, sizeof answer - 1) > 0);
    assert_non_null(strstr(answer, "\"refused\""));
    close(socket);
}

static void the_queue_outlives_bad_requests(void **) {
    struct job *queue = queue_start("--at 1d -n 1 true", LIST("--cores=1"));
    const struct member later = queue_member(1);
    const int silent = call(queue);
    assert_line_refused(queue, "garbage\n");
    assert_line_refused(queue, "{\"is\":\"close\",\"protocol\":2}\n");
    assert_line_refused(queue, "{\"is\":\"submit\",\"protocol\":1,\"words\":[1]}\n");
    assert_line_refused(queue, text_of("%70000d\n", 1));
    assert_refused(queue_command("submit", LIST("-n2", "true")), "tern: ", LIST("needs 2 cores"));
    assert_refused(queue_command("submit", LIST("-n1", "true", "\xff")), "tern: ", LIST("UTF-8"));
    assert_refused(queue_command("cancel", LIST("other")), "tern: ", LIST("no job other"));
    assert_refused(queue_command("run", nullptr), "tern: ", LIST("already running"));
    assert_printed(queue_command("status", nullptr), text_of("%s expected  rigid", later.job.name));
    assert_succeeded(queue_command("close", nullptr));
    assert_refused(queue_command("submit", LIST("-n1", "true")), "tern: ", LIST("no more jobs"));
    assert_succeeded(queue_command("cancel", LIST(later.job.name)));
    const struct outcome *o = job_finish(queue);
    assert_succeeded(o);
    assert_printed(o, "0 done, 0 failed, 1 cancelled");
    close(silent);
}

static void a_job_files_text_stays_text(void **) {
    struct job *queue = queue_start(
        text_of("\xEF\xBB\xBF# two jobs\r\n\r\n"
                "  --at 0.2 -n 1 --env 'NOTE=a b' '" SUBJECT
                "' '%s' getenv NOTE # the second to come\r\n"
                "-n 1\t'" SUBJECT "' '%s' print $HOME `id` '$(id); x' \"a \\\"b\\\"\" \\* '' a#b",
                scratch_folder(), scratch_folder()),
        LIST("--cores=2"));
    const struct member second = queue_member(1), first = queue_member(2);
    assert_succeeded(job_finish(queue));
    assert_true(member_news(&first, "starts") < member_news(&second, "arrives"));
    assert_non_null(strstr(member_output(&second), "[a b]\n"));
    assert_non_null(
        strstr(member_output(&first), "[$HOME]\n[`id`]\n[$(id); x]\n[a \"b\"]\n[*]\n[]\n[a#b]\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_gives_kind_sizes_and_times),
        cmocka_unit_test(a_bad_line_stops_the_queue_before_any_job),
        cmocka_unit_test(bad_command_lines_are_refused),
        cmocka_unit_test(a_bad_option_is_named_by_every_command),
        cmocka_unit_test(all_nodes_of_a_large_allocation_are_read),
        QUEUE_TEST(the_queue_outlives_bad_requests),
        QUEUE_TEST(a_job_files_text_stays_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
