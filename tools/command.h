/* The subcommands of `tern`. Each gets its own name as argv[0], and returns the exit status. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

enum { EXIT_USAGE = 2 };

int run_main(int argc, char **argv);
int status_main(int argc, char **argv);
int list_main(int argc, char **argv);
int mask_main(int argc, char **argv);
int resize_main(int argc, char **argv);
int drain_main(int argc, char **argv);
int checkpoint_main(int argc, char **argv);
int stop_main(int argc, char **argv);
int sched_main(int argc, char **argv);
int power_main(int argc, char **argv);
int report_main(int argc, char **argv);
int agent_main(int argc, char **argv);
int replay_main(int argc, char **argv);

/* Prints one line on standard error, and returns `status`. */
__attribute__((format(printf, 2, 3))) int command_fail(int status, const char *format, ...);

#endif
