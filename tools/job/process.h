/* Starting child processes, and looking at others. */
#ifndef TOOLS_JOB_PROCESS_H
#define TOOLS_JOB_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

enum { CHILD_DESCRIPTORS = 4, NO_DESCRIPTOR = -1, EXIT_SIGNALLED = 128 };

/* Forks into a new session, where the terminal's signals don't reach. The child has only these
 * descriptors, as 0 to 3, with /dev/null for a missing one of the first three. */
pid_t process_fork(const int descriptors[CHILD_DESCRIPTORS]);

/* In a child: asks for a signal when the parent dies, and exits if it already has. */
void process_follow(pid_t parent, int signal_number);

/* Runs a program with signals as usual, and with NAME=VALUE settings unless they are nullptr. */
[[noreturn]] void process_exec(char *const *words, char *const *settings);

/* The start of what a program prints within a time. Its standard error is ours. */
char *process_capture(char *const *words, char *const *settings, double seconds, int *status);

/* A status from waitpid as a shell gives it. */
int process_status(int waited);

/* The absolute path of an executable, which is looked for in PATH if it has no slash, or nullptr.
 */
char *process_find(const char *name);

struct process_facts {
    bool stopped;
    pid_t parent; /* 0 if there is no such process */
};

struct process_facts process_facts(pid_t pid);

bool is_same_file(const char *first, const char *second);

/* A hash of all of an open file. */
uint64_t file_hash(int file);

void raise_descriptor_limit(void);

#endif
