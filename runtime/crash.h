/* Saying where a rank was when it crashed. */
#ifndef RUNTIME_CRASH_H
#define RUNTIME_CRASH_H

/* After its report, a crash goes on to the handler that was there before. */
void crash_open(void);
void crash_close(void);

/* MPI is finalised, so from here on the process's exit status is the program's choice. */
void crash_hand_back(void);

#endif
