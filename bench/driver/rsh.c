/* Stands in for ssh when mpiexec starts its daemon on the benchmark's second host. */
#include "machine.h"

#include <argz.h>
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int host = 1;
    while (host < argc && argv[host][0] == '-') {
        host++;
    }
    const char *holder = getenv(HOST_VARIABLE);
    char *line = nullptr;
    size_t size = 0;
    if (!holder || host + 1 >= argc || argz_create(argv + host + 1, &line, &size) != 0) {
        errx(EXIT_FAILURE, "this program is for the launches of tern-bench only");
    }
    enter_host((pid_t)strtol(holder, nullptr, 10));
    /* mpiexec quotes its daemon's command for the shell that ssh would start. */
    argz_stringify(line, size, ' ');
    execl("/bin/sh", "sh", "-c", line, (char *)nullptr);
    err(EXIT_FAILURE, "cannot run /bin/sh");
}
