#ifndef POWER_FOLDER_H
#define POWER_FOLDER_H

/* With those above it, unless it is there already. Sets errno if it fails. */
bool folder_make(const char *path);

#endif
