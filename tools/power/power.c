#include "tools/command.h"

int power_main(int argc, char **argv) {
    (void)argc;
    return command_fail(EXIT_USAGE, "%s is not built yet", *argv);
}
