/* `tern report`. */
#include "tools/command.h"
#include "tools/job/process.h"
#include "tools/option.h"
#include "tools/report/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: tern report FILE [FILE] [-o PAGE.html]\n\n"
    "Says where a job's time went, and what to try. A FILE is what --tern-report or\n"
    "--tern-trace wrote; give either, or both. A trace adds the critical path.\n\n"
    "  -o, --output PAGE.html   draw it as one self-contained page instead\n";

static bool write_page(const char *path, const struct evidence *evidence, struct problem *problem) {
    FILE *file = fopen(path, "we");
    if (file)
        page_write(file, evidence);
    const bool written = file && !ferror(file);
    return (file && !fclose(file) && written) ||
           problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}

static int show(char *const *files, const char *page) {
    struct evidence evidence = {};
    struct problem problem;
    bool good = true;
    for (; good && *files; files++)
        good =
            page && is_same_file(page, *files)
                ? problem_set(&problem, "the page would replace %s; give -o another name", *files)
                : evidence_read(&evidence, *files, &problem);
    if (good && page)
        good = write_page(page, &evidence, &problem);
    else if (good)
        brief_write(stdout, &evidence);
    evidence_free(&evidence);
    return good ? EXIT_SUCCESS : command_fail(EXIT_FAILURE, "%s", phrase("%s", problem.text).text);
}

int report_main(int argc, char **argv) {
    static const struct option known[] = {
        {"output", required_argument, nullptr, 'o'}, {"help", no_argument, nullptr, 'h'}, {0}};
    const char *page = nullptr;
    struct problem problem;
    for (int option;
         (option = option_next(*argv, argc, argv, ":ho:", known, &problem)) != NO_MORE_OPTIONS;) {
        if (option == 'h')
            return fputs(HELP, stdout) < 0;
        if (option == BAD_OPTION)
            return command_fail(EXIT_USAGE, "%s", problem.text);
        page = optarg;
    }
    if (optind == argc || argc - optind > 2)
        return command_fail(EXIT_USAGE,
                            "report takes a report, a trace, or both; see tern report --help");
    return show(argv + optind, page);
}
