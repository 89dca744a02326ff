#include "tools/run/program.h"

#include "runtime/link/channel.h"
#include "runtime/link/home.h"
#include "tools/job/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static constexpr double IDENTIFY_SECONDS = 30;

static json_t *identify(char *const *command, int *status) {
    char *output =
        process_capture(command, (char *[]){"TERN_IDENTIFY=1", nullptr}, IDENTIFY_SECONDS, status);
    const char *line = strstr(output, "{\"is\":\"tern\"");
    json_t *identity = line ? json_loads(line, JSON_DISABLE_EOF_CHECK, nullptr) : nullptr;
    free(output);
    return identity;
}

bool program_open(struct program *program, char *const *command, struct problem *problem) {
    program->path = process_find(*command);
    if (!program->path)
        return problem_set(problem, "cannot find an executable file %s%s", *command,
                           !strchr(*command, '/') && !access(*command, X_OK)
                               ? " in PATH; put ./ before its name"
                               : "");
    program->file = open(program->path, O_RDONLY | O_CLOEXEC);
    if (program->file < 0)
        return problem_set(problem, "cannot read %s: %s", *command, strerror(errno));
    int status;
    program->identity = identify(command, &status);
    if (!program->identity)
        return problem_set(problem,
                           "%s didn't answer as a Tern program (it ended with status %d); tern run "
                           "needs one whose main begins with tern_main",
                           *command, status);
    return field_whole(program->identity, "protocol") == PROTOCOL ||
           problem_set(problem, "%s uses another version of Tern than this command", *command);
}

/* Launchers differ in what they pass to other hosts. */
static bool is_passed_on(const char *setting) {
    const size_t name = strspn(setting, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return setting[name] == '=' && (starts_with(setting, "TERN_") || starts_with(setting, "OMP_") ||
                                    starts_with(setting, "LD_LIBRARY_PATH="));
}

static void put_command(FILE *script, const char *name, const char *word) {
    fprintf(script, "%s ", name);
    put_quoted(script, word);
}

char *program_script(const struct program *program, char *const *command, const char *job,
                     const char *folder) {
    char *text = nullptr, *here = get_current_dir_name();
    char *pinned = formatted("%s/bin/%s", folder, base_name(program->path));
    size_t size;
    FILE *script = must(open_memstream(&text, &size));
    put_command(script, "cd", here ? here : ".");
    fputs(" || exit", script);
    for (char **setting = environ; *setting; setting++)
        if (is_passed_on(*setting))
            put_command(script, "\nexport", *setting);
    fprintf(script, "\nexport TERN_JOB=%s TERN_AGENT=%s/" AGENT_SOCKET " TERN_GENERATION=\"$1\"\n",
            job, folder);
    /* The folder's token, which tells this run's files from an earlier one's. */
    fprintf(script, "export TERN_LAUNCH=%s\n", base_name(folder) + 1);
    put_command(script, "exec", pinned);
    for (char *const *word = command + 1; *word; word++)
        put_command(script, "", *word);
    fputc('\n', script);
    fclose(script);
    free(pinned);
    free(here);
    return must(text);
}
