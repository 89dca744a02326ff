/* A mutation fuzzer for the reader of checkpoints. It is linked into a program, with the runtime,
 * and takes over where a restart of one rank would look for a checkpoint. Each mutant is restored
 * by a fork of that rank, which must refuse it with a message or get to the end of the restore.
 *
 * FUZZ_CORPUS is a pattern for sound checkpoints' folders. FUZZ_COUNT mutants, numbered from
 * FUZZ_SEED, are written to the folder of --tern-restart; the first bad one stays there. */
#include "ft/recovery.h"
#include "mutate.h"
#include "runtime/model/output.h"
#include "runtime/transport/world.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum verdict { RESTORED = 40, NOT_WHOLE, MALFORMED, VERDICTS };
enum { PATIENCE_SECONDS = 20, MOST_PARTS = 8, CORRUPTED_ONE_IN = 5 };

typeof(recovery_run) __real_recovery_run, __wrap_recovery_run;
void __real_output_restore(const char *path, uint64_t length, struct payload pending);
void __wrap_output_restore(const char *path, uint64_t length, struct payload pending);
[[noreturn]] __attribute__((format(printf, 1, 2))) void __wrap_fail(const char *format, ...);
const char *__asan_default_options(void);

/* As without the sanitizer, so that Tern can say that it is out of memory. */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}

/* A mutant must not choose a file to write to. */
void __wrap_output_restore(const char *, uint64_t length, struct payload pending) {
    __real_output_restore("/dev/null", length, pending);
}

/* A fork has no part in MPI, so it can't end the job in the usual way. */
void __wrap_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _exit(MALFORMED);
}

static int try_restore(const struct sources *sources, int log) {
    const pid_t child = ftruncate(log, 0) || lseek(log, 0, SEEK_SET) ? -1 : fork();
    if (child == 0) {
        dup2(log, STDERR_FILENO);
        alarm(PATIENCE_SECONDS);
        _exit(__real_recovery_run(sources).parts ? RESTORED : NOT_WHOLE);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        abort();
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

enum treatment { NONE, CORRUPTED, FORGED };

static void write_mutant(const char *from, const char *to, enum treatment how, uint64_t *random) {
    uint64_t victim = 0;
    for (uint64_t i = 0; i < MOST_PARTS; i++) {
        const struct words part = part_read(from, i);
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/part-%" PRIu64, to, i);
        unlink(path);
        if (!part.at)
            continue;
        /* The first has most kinds of record. */
        if (i == 0 && draw(random, 2))
            victim = draw(random, part.at[PARTS]);
        if (i != victim || how == NONE)
            part_write(to, i, part.at, 8 * part.count);
        else
            (how == FORGED ? write_forged : write_corrupted)(to, part, random);
        free(part.at);
    }
}

static int judge(const char *from, const struct sources *sources, enum treatment how,
                 uint64_t number) {
    static int log = -1;
    if (log < 0)
        log = memfd_create("log", 0);
    uint64_t random = number;
    write_mutant(from, sources->restart, how, &random);
    const int verdict = try_restore(sources, log);
    if (how == FORGED ? verdict >= RESTORED && verdict < VERDICTS
                      : verdict == (how == NONE ? RESTORED : NOT_WHOLE))
        return verdict;
    char said[1 << 14] = "";
    if (pread(log, said, sizeof said - 1, 0) >= 0)
        fprintf(stderr, "mutant %" PRIu64 " of %s ended with %d:\n%s\n", number, from, verdict,
                said);
    world_exit(1);
}

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value ? value : otherwise;
}

struct recovery __wrap_recovery_run(const struct sources *sources) {
    glob_t corpus;
    if (world.ranks > 1 || glob(setting("FUZZ_CORPUS", ""), 0, nullptr, &corpus) ||
        !corpus.gl_pathc)
        tern_fail("the fuzzer needs one rank, and checkpoints that match FUZZ_CORPUS");
    for (size_t i = 0; i < corpus.gl_pathc; i++)
        judge(corpus.gl_pathv[i], sources, NONE, 0);
    const uint64_t first = strtoull(setting("FUZZ_SEED", "0"), nullptr, 10);
    const uint64_t count = strtoull(setting("FUZZ_COUNT", "1"), nullptr, 10);
    unsigned long corrupted = 0, forged[VERDICTS] = {};
    for (uint64_t number = first; number - first < count; number++) {
        const enum treatment how = number % CORRUPTED_ONE_IN ? FORGED : CORRUPTED;
        const int verdict = judge(corpus.gl_pathv[number / CORRUPTED_ONE_IN % corpus.gl_pathc],
                                  sources, how, number);
        ++*(how == FORGED ? &forged[verdict] : &corrupted);
    }
    printf("corrupted and refused: %lu\nforged and refused by the header: %lu\n"
           "forged and refused by the decoder: %lu\nforged and restored: %lu\n",
           corrupted, forged[NOT_WHOLE], forged[MALFORMED], forged[RESTORED]);
    globfree(&corpus);
    world_exit(0);
}
