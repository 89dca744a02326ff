#include "tools/power/power.h"

#include "runtime/link/home.h"
#include "runtime/options/power.h"
#include "tools/command.h"
#include "tools/control/request.h"
#include "tools/option.h"

#include <math.h>
#include <strings.h>

static const char HELP[] =
    "Usage: tern power [--json]\n"
    "       tern power NAME --cap WATTS\n"
    "       tern power --restore\n\n"
    "Shows what this host can measure and control, and why not the rest.\n\n"
    "  --json        as JSON; \"power\" follows Variorum 0.8\n"
    "  --cap WATTS   give a running job this power cap\n"
    "  --restore     put back the settings that killed jobs have left on this host;\n"
    "                as root, those of all users\n";

static int change_cap(const char *job, char *text) {
    struct problem problem;
    if (!check_job_name(job, &problem))
        return command_fail(EXIT_USAGE, "%s", problem.text);
    char *unit;
    const double cap = strtod(text, &unit);
    unit = trim(unit);
    if (!(cap >= 1 && cap <= MOST_WATTS) || (*unit && strcasecmp(unit, "W") != 0))
        return command_fail(EXIT_USAGE, "--cap takes watts from 1 to 1e9, not '%.80s'", text);
    json_t *answer =
        request_ask(job, json_pack("{ss sf}", "is", "power", "cap", cap), INFINITY, &problem);
    if (!answer)
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    puts(field_text(answer, "text"));
    json_decref(answer);
    return EXIT_SUCCESS;
}

int power_main(int argc, char **argv) {
    enum { JSON = 256, CAP, RESTORE };
    static const struct option known[] = {{"json", no_argument, nullptr, JSON},
                                          {"cap", required_argument, nullptr, CAP},
                                          {"restore", no_argument, nullptr, RESTORE},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    bool json = false, restore = false;
    char *cap = nullptr;
    struct problem problem;
    for (int option;
         (option = option_next(*argv, argc, argv, ":h", known, &problem)) != NO_MORE_OPTIONS;) {
        switch (option) {
        case JSON:
            json = true;
            break;
        case CAP:
            cap = optarg;
            break;
        case RESTORE:
            restore = true;
            break;
        case 'h':
            return fputs(HELP, stdout) < 0;
        default:
            return command_fail(EXIT_USAGE, "%s", problem.text);
        }
    }
    if (json + restore + (cap != nullptr) > 1)
        return command_fail(EXIT_USAGE, "give only one of --json, --cap and --restore");
    if (argc - optind != (cap != nullptr))
        return command_fail(EXIT_USAGE, "one job's name and --cap go together; tern status NAME "
                                        "shows what a job draws");
    if (cap)
        return change_cap(trim(argv[optind]), cap);
    return restore ? power_restore() : power_survey(json);
}
