#include "power/folder.h"

#include "runtime/controller.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

bool folder_make(const char *path) {
    if (!mkdir(path, 0777) || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return false;
    char *copy = formatted("%s", path);
    const char *parent = dirname(copy);
    const bool made = strcmp(parent, path) != 0 && folder_make(parent);
    free(copy);
    return made && (!mkdir(path, 0777) || errno == EEXIST);
}
