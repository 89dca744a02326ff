#include "power/journal.h"

#include "power/sysfs.h"
#include "runtime/controller.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A generation that is being replaced may take a moment to die. */
enum { LOCK_TRIES = 200, LOCK_PAUSE_MICROSECONDS = 10000, WRITER_WAITS = 100 };

/* An entry's name is its setting's path with this in place of each slash. */
enum { SLASH = '+' };

struct claim {
    struct claim *next;
    struct sysfs_path path, name;
    int entry;
    uint64_t original, value;
    bool changed;
};

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

static struct {
    struct claim *_Atomic claims;
    int folder;
    pid_t owner; /* 0 with no folder open. A forked child must leave the settings alone. */
    atomic_bool writing, abandoned;
} journal;

const char *journal_place(void) {
    const char *place = getenv("TERN_POWER_JOURNAL");
    return place && *place ? place : "/dev/shm";
}

static int open_folder(bool make) {
    char *path = formatted("%s/" JOURNAL_PREFIX "%lu", journal_place(), (unsigned long)geteuid());
    if (make)
        (void)mkdir(path, 0700);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    free(path);
    struct stat about;
    if (folder < 0 ||
        (!fstat(folder, &about) && about.st_uid == geteuid() && !(about.st_mode & 077)))
        return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

static struct sysfs_path replaced(const char *text, char from, char to) {
    struct sysfs_path result;
    snprintf(result.text, sizeof result.text, "%.*s", SYSFS_PATH - 1, text);
    for (char *at = result.text; (at = strchr(at, from));)
        *at = to;
    return result;
}

/* Whoever held the lock last may have removed the entry. */
static int lock_entry(int folder, const char *name, int flags) {
    for (;;) {
        const int entry = openat(folder, name, flags | O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (entry < 0)
            return -1;
        struct stat about;
        const bool locked = !flock(entry, LOCK_EX | LOCK_NB) && !fstat(entry, &about);
        if (locked && about.st_nlink)
            return entry;
        close(entry);
        errno = EWOULDBLOCK;
        if (!locked)
            return -1;
    }
}

/* Without its line end the entry was never finished, and the setting never changed. */
static bool read_entry(int entry, uint64_t *original) {
    char text[32] = "", *end;
    if (pread(entry, text, sizeof text - 1, 0) <= 0)
        return false;
    *original = strtoull(text, &end, 10);
    return end != text && *end == '\n';
}

/* A setting that the firmware has locked takes no write, but never changed either. */
static bool put_back(const char *path, uint64_t original) {
    if (sysfs_write(path, original))
        return true;
    const int error = errno;
    uint64_t present;
    const bool unchanged = sysfs_read(path, &present) && present == original;
    errno = error;
    return unchanged;
}

void journal_abandon(void) {
    if (journal.owner != getpid() || atomic_exchange(&journal.abandoned, true))
        return;
    /* The signal may have come to another thread, while this one's write is under way. */
    for (int i = 0; i < WRITER_WAITS && journal.writing; i++)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, nullptr);
    for (const struct claim *claim = journal.claims; claim; claim = claim->next)
        if (!claim->changed || put_back(claim->path.text, claim->original))
            unlinkat(journal.folder, claim->name.text, 0);
}

static void on_fatal_signal(int number) {
    journal_abandon();
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
    raise(number);
}

/* A signal that the program handles or ignores doesn't end it, and stays the program's. */
static void swap_handlers(sighandler_t from, sighandler_t to) {
    struct sigaction action = {.sa_handler = to}, present;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (!sigaction(fatal_signals[i], nullptr, &present) && present.sa_handler == from)
            sigaction(fatal_signals[i], &action, nullptr);
}

static bool open_journal(void) {
    static bool watching_exit;
    journal.folder = open_folder(true);
    if (journal.folder < 0)
        return false;
    journal.owner = getpid();
    if (!watching_exit)
        watching_exit = !atexit(journal_abandon);
    swap_handlers(SIG_DFL, on_fatal_signal);
    return true;
}

static bool record(struct claim *claim) {
    if (!sysfs_read(claim->path.text, &claim->value))
        return false;
    /* What a dead predecessor found is the original, and what it left is not. */
    claim->changed = read_entry(claim->entry, &claim->original);
    if (claim->changed)
        return true;
    claim->original = claim->value;
    return !ftruncate(claim->entry, 0) &&
           dprintf(claim->entry, "%" PRIu64 "\n", claim->original) > 0;
}

struct claim *journal_claim(const char *path) {
    if (!journal.owner && !open_journal())
        return nullptr;
    struct claim claim = {.next = journal.claims, .name = replaced(path, '/', SLASH)};
    claim.path = replaced(claim.name.text, SLASH, '/');
    for (int tries = 1; (claim.entry = lock_entry(journal.folder, claim.name.text, O_CREAT)) < 0;) {
        if (errno != EWOULDBLOCK || tries++ == LOCK_TRIES)
            return nullptr;
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    if (!record(&claim)) {
        const int error = errno;
        close(claim.entry);
        errno = error;
        return nullptr;
    }
    struct claim *kept = memcpy(must(malloc(sizeof claim)), &claim, sizeof claim);
    journal.claims = kept;
    return kept;
}

uint64_t journal_original(const struct claim *claim) {
    return claim->original;
}

bool journal_write(struct claim *claim, uint64_t value) {
    if (value == claim->value)
        return true;
    journal.writing = claim->changed = true;
    const bool written = !journal.abandoned && sysfs_write(claim->path.text, value);
    journal.writing = false;
    claim->value = written ? value : claim->value;
    return written;
}

void journal_release(void) {
    if (!journal.owner)
        return;
    /* A signal in the middle would find the work taken, and end the process with it half done. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    journal_abandon();
    swap_handlers(on_fatal_signal, SIG_DFL);
    for (struct claim *claim; (claim = journal.claims);) {
        journal.claims = claim->next;
        close(claim->entry);
        free(claim);
    }
    close(journal.folder);
    journal.owner = 0;
    journal.abandoned = false;
    sigprocmask(SIG_SETMASK, &before, nullptr);
}

static bool is_setting(const char *path) {
    static const char *const patterns[] = {
        SYSFS_CPUFREQ "/policy*/scaling_max_freq", SYSFS_POWERCAP "/intel-rapl:*/enabled",
        SYSFS_POWERCAP "/intel-rapl:*/constraint_*_power_limit_uw"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (!fnmatch(patterns[i], path, FNM_PATHNAME))
            return true;
    return false;
}

static void restore_entry(int folder, const char *name, struct restored *count, FILE *log) {
    const struct sysfs_path path = replaced(name, SLASH, '/');
    if (!is_setting(path.text))
        return;
    const int entry = lock_entry(folder, name, 0);
    if (entry < 0) {
        count->in_use += errno == EWOULDBLOCK;
        return;
    }
    uint64_t original = 0;
    const bool recorded = read_entry(entry, &original);
    const bool failed = recorded && !put_back(path.text, original);
    if (recorded && log)
        fprintf(log, "%s %s to %" PRIu64 "%s%s\n", failed ? "cannot restore" : "restored",
                path.text, original, failed ? ": " : "", failed ? strerror(errno) : "");
    count->failed += failed;
    count->restored += recorded && !failed;
    if (!failed)
        unlinkat(folder, name, 0);
    close(entry);
}

struct restored journal_restore_dead(FILE *log) {
    struct restored count = {};
    const int folder = open_folder(false);
    DIR *listing = folder < 0 ? nullptr : fdopendir(folder);
    if (!listing) {
        count.failed = errno != ENOENT;
        if (count.failed && log)
            fprintf(log, "cannot use the journal in %s: %s\n", journal_place(), strerror(errno));
        return count;
    }
    for (const struct dirent *entry; (entry = readdir(listing));)
        restore_entry(folder, entry->d_name, &count, log);
    closedir(listing);
    return count;
}
