#include "ambush.h"

#include <libunwind-ptrace.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_FRAMES = 40, KNOWN = 4093, BETWEEN_LOOKS_MICROSECONDS = 50 };

struct watch {
    unw_addr_space_t space;
    void *process;
    const char *const *prefixes;
    unw_word_t harmless[KNOWN]; /* addresses, since looking a name up is slow */
};

static bool is_awaited(struct watch *watch, unw_cursor_t *frame) {
    unw_word_t address = 0, offset;
    char name[64] = "";
    unw_get_reg(frame, UNW_REG_IP, &address);
    if (watch->harmless[address % KNOWN] == address)
        return false;
    unw_get_proc_name(frame, name, sizeof name, &offset);
    for (const char *const *prefix = watch->prefixes; *prefix; prefix++)
        if (!strncmp(name, *prefix, strlen(*prefix)))
            return true;
    watch->harmless[address % KNOWN] = address;
    return false;
}

static bool is_inside(struct watch *watch) {
    unw_cursor_t frame;
    if (unw_init_remote(&frame, watch->space, watch->process))
        return false;
    /* The innermost frame is at another address each time. */
    for (int depth = 0; depth < MOST_FRAMES && unw_step(&frame) > 0; depth++)
        if (is_awaited(watch, &frame))
            return true;
    return false;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool ambush(pid_t victim, const char *const *prefixes, double seconds) {
    struct watch watch = {
        unw_create_addr_space(&_UPT_accessors, 0), _UPT_create(victim), prefixes, {0}};
    unw_set_caching_policy(watch.space, UNW_CACHE_GLOBAL);
    bool killed = false;
    for (const double end = now() + seconds; !killed && now() < end;) {
        int status = 0;
        if (ptrace(PTRACE_SEIZE, victim, NULL, NULL))
            break;
        ptrace(PTRACE_INTERRUPT, victim, NULL, NULL);
        if (waitpid(victim, &status, __WALL) != victim || !WIFSTOPPED(status))
            break;
        killed = is_inside(&watch) && !kill(victim, SIGKILL);
        /* A signal that stopped it instead must still reach it. Its parent hears of its death only
         * after its tracer has. */
        const long pending = status >> 16 ? 0 : WSTOPSIG(status);
        if (killed || ptrace(PTRACE_DETACH, victim, NULL, pending))
            waitpid(victim, NULL, __WALL);
        else
            usleep(BETWEEN_LOOKS_MICROSECONDS);
    }
    _UPT_destroy(watch.process);
    unw_destroy_addr_space(watch.space);
    return killed;
}
