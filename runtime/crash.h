/* Saying where a rank was when it crashed. */
#ifndef RUNTIME_CRASH_H
#define RUNTIME_CRASH_H

/* After its report, a crash goes on to the handler that was there before. */
void crash_open(void);
void crash_close(void);

#endif
