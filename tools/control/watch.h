/* `tern status --watch`. */
#ifndef TOOLS_CONTROL_WATCH_H
#define TOOLS_CONTROL_WATCH_H

/* Returns the exit status. */
int watch_job(const char *job);

#endif
