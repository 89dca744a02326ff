#include "mock.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *root, *synthetic;

static int remove_entry(const char *path, const struct stat *, int, struct FTW *walk) {
    return walk->level ? remove(path) : 0;
}

const char *mock_path(const char *path) {
    return text_of("%s%s", root, path);
}

static void make_folders_above(const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        (void)mkdir(mock_path(text_of("%.*s", (int)(slash - path), path)), 0755);
}

void mock_write(const char *path, const char *format, ...) {
    make_folders_above(path);
    const char *draft = text_of("%s/draft", root);
    FILE *file = fopen(draft, "w");
    assert_non_null(file);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fputc('\n', file);
    assert_int_equal(fclose(file) || rename(draft, mock_path(path)), 0);
}

double mock_number(const char *path) {
    return strtod(read_text(mock_path(path)), nullptr);
}

void mock_begin(const char *topology) {
    const char *inherited = getenv("TERN_TEST_MOCK");
    if (!root)
        root = text_of("%s", inherited ? inherited : scratch_folder());
    synthetic = topology;
    assert_int_equal(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
    mock_write(MOCK_MARK, "1");
    /* MPICH's UCX complains without the first. */
    make_folders_above("/sys/class/net/");
    make_folders_above("/sys/class/hwmon/");
}

const char *const *mock_environment(void) {
    static const char *settings[8];
    memcpy(settings,
           LIST(("LD_PRELOAD=" UMOCKDEV_PRELOAD), text_of("UMOCKDEV_DIR=%s", root),
                text_of("TERN_TEST_MOCK=%s", root), text_of("TERN_POWER_JOURNAL=%s", root),
                text_of("HWLOC_SYNTHETIC=%s", synthetic), "HWLOC_THISSYSTEM=1",
                "ASAN_OPTIONS=verify_asan_link_order=0"),
           sizeof settings);
    return settings;
}

static void link_to(const char *path, const char *target) {
    make_folders_above(path);
    make_folders_above(text_of("%s/", target));
    assert_int_equal(symlink(mock_path(target), mock_path(path)), 0);
}

void mock_sensors(int number, const char *name, const char *device, const char *const *labels) {
    mock_write(text_of(HWMON "%d/name", number), "%s", name);
    for (int i = 0; labels[i]; i++) {
        mock_write(text_of(HWMON "%d/temp%d_input", number, i + 1), "40000");
        if (*labels[i])
            mock_write(text_of(HWMON "%d/temp%d_label", number, i + 1), "%s", labels[i]);
    }
    if (!device)
        return;
    link_to(text_of(HWMON "%d/device", number), text_of("/sys/devices/%s", device));
    link_to(text_of("/sys/devices/%s/subsystem", device),
            text_of("/sys/bus/%.*s", (int)strcspn(device, "/"), device));
}

void mock_policy(int number, const char *cpus, const char *table) {
    const char *const files[][2] = {{"affected_cpus", cpus},
                                    {"cpuinfo_min_freq", "1000000"},
                                    {"cpuinfo_max_freq", "3000000"},
                                    {"scaling_min_freq", "1000000"},
                                    {"scaling_max_freq", "2600000"},
                                    {"scaling_cur_freq", "2500000"},
                                    {"scaling_available_frequencies", table}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (files[i][1])
            mock_write(text_of(POLICY "%d/%s", number, files[i][0]), "%s", files[i][1]);
}

void mock_zone(const char *number, const char *name, bool limited) {
    const char *const files[][2] = {{"name", name},
                                    {"energy_uj", "499000000"},
                                    {"max_energy_range_uj", "500000000"},
                                    {"enabled", "0"},
                                    {"constraint_0_name", "short_term"},
                                    {"constraint_0_power_limit_uw", "150000000"},
                                    {"constraint_1_name", "long_term"},
                                    {"constraint_1_power_limit_uw", "100000000"}};
    for (size_t i = 0; i < (limited ? sizeof files / sizeof *files : 3); i++)
        mock_write(text_of(ZONE "%s/%s", number, files[i][0]), "%s", files[i][1]);
}
