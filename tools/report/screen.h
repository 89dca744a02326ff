/* One frame of `tern status --watch`. */
#ifndef TOOLS_REPORT_SCREEN_H
#define TOOLS_REPORT_SCREEN_H

#include <jansson.h>
#include <stdio.h>

struct screen {
    int lines, columns; /* that a frame may fill */
    bool terminal;      /* on which a line has to clear what was there */
};

/* `status` and `events` are as docs/protocol.md gives them. `notice` may be empty. */
void screen_draw(FILE *to, struct screen screen, const json_t *status, const json_t *events,
                 const char *notice);

#endif
