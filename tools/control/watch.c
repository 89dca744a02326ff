#include "tools/control/watch.h"

#include "tools/command.h"

int watch_job(const char *job) {
    return command_fail(EXIT_USAGE, "cannot watch %s: not built yet", job);
}
