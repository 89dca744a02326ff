/* A tree that umockdev shows to programs in place of /sys, with a journal folder of its own. */
#ifndef TESTS_POWER_MOCK_H
#define TESTS_POWER_MOCK_H

#include "unit.h"

#define HWMON "/sys/class/hwmon/hwmon"
#define POLICY "/sys/devices/system/cpu/cpufreq/policy"
#define ZONE "/sys/class/powercap/intel-rapl:"

/* It exists only in a mock. */
#define MOCK_MARK "/sys/mock"

/* Empties the tree, or makes it. The topology is in hwloc's synthetic form. */
void mock_begin(const char *topology);

/* What makes a program see it. */
const char *const *mock_environment(void);

/* Where a path of /sys really lies. */
const char *mock_path(const char *path);
__attribute__((format(printf, 2, 3))) void mock_write(const char *path, const char *format, ...);
double mock_number(const char *path);

/* Labels start at temp1, and each reads 40 C. `device` is such as "platform/coretemp.0", or
 * nullptr.
 */
void mock_sensors(int number, const char *name, const char *device, const char *const *labels);

/* From 1 to 3 GHz, with the ceiling at 2.6. `table` may be nullptr. */
void mock_policy(int number, const char *cpus, const char *table);

/* Its counter wraps at 500 J. With `limited`, it has a long-term limit of 100 W, switched off. */
void mock_zone(const char *number, const char *name, bool limited);

#endif
