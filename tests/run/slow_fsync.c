/* Preloaded: the first fsync of the tern command takes over 5 s. It makes the folder SLOW_MARK. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fsync(int file) {
    const char *mark = getenv("SLOW_MARK");
    if (mark && !strcmp(program_invocation_short_name, "tern") && !mkdir(mark, 0700))
        usleep(5200000);
    return (int)syscall(SYS_fsync, file);
}
