/* The kernel's small files. A call that fails leaves the cause in errno. */
#ifndef POWER_SYSFS_H
#define POWER_SYSFS_H

#include <stddef.h>
#include <stdint.h>

#define SYSFS_CPUFREQ "/sys/devices/system/cpu/cpufreq"
#define SYSFS_POWERCAP "/sys/class/powercap"

enum { SYSFS_PATH = 128 };

struct sysfs_path {
    char text[SYSFS_PATH];
};

/* Empty if it would be too long. */
struct sysfs_path sysfs_path(const char *folder, const char *name);

/* The entries that match a shell pattern, in the order of their numbers. Free the list. */
struct sysfs_path *sysfs_list(const char *folder, const char *pattern, size_t *count);

/* Without its line end. */
bool sysfs_read_text(const char *path, char *text, size_t room);
bool sysfs_read(const char *path, uint64_t *number);

/* Returns how many numbers the file lists, up to `room`. */
size_t sysfs_read_list(const char *path, uint64_t *numbers, size_t room);

/* Safe in a signal handler. */
bool sysfs_write(const char *path, uint64_t number);

bool sysfs_is_writable(const char *path);

#endif
