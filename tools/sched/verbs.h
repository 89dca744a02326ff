/* The verbs of `tern sched`. Each gets its own name as argv[0], and returns the exit status. */
#ifndef TOOLS_SCHED_VERBS_H
#define TOOLS_SCHED_VERBS_H

int sched_run(int argc, char **argv);
int sched_submit(int argc, char **argv);
int sched_control(int argc, char **argv); /* status, cancel and close */
int sched_replay(int argc, char **argv);

int sched_help(void);

#endif
