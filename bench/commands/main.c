/* tern-bench-commands: each subcommand of tern from start to exit, and how its time grows. */
#include "files.h"
#include "live.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static constexpr int MIB = 1 << 20;
static constexpr int MILLION = 1000000;
static constexpr int HEAVY_OBJECTS = 4096;

/* The objects, two copies each of two checkpoints, and some to spare. */
static constexpr double MEMORY_A_BYTE = 5.3;

static char folder[] = "/tmp/tern-bench-XXXXXX";

static void remove_files(const char *options) {
    struct command command = {};
    add_words(&command, words("find %s %s -delete", folder, options));
    free(output_of(&command));
}

static void remove_folder(void) {
    remove_files("");
}

static struct growth live(int64_t objects, int64_t bytes) {
    remove_files("-mindepth 1");
    return time_live_commands(&(struct work){.objects = objects, .bytes = bytes});
}

static struct growth on_files(long count) {
    remove_files("-mindepth 1");
    return time_file_commands(count);
}

static void compare_live(const char *suffix, int64_t objects, int64_t bytes, const char *size) {
    const struct growth small = live(objects / GROWTH, bytes), large = live(objects, bytes);
    growth_report(suffix, &small, &large, size);
}

int main(int argc, char **argv) {
    const settings s = read_settings(
        argc, argv, "Times each subcommand of tern, at one size and at ten times that.");
    if (!mkdtemp(folder) || atexit(remove_folder) || chdir(folder))
        err(EXIT_FAILURE, "cannot make %s", folder);
    const bool roomy = host_memory("MemAvailable") > MEMORY_A_BYTE * HEAVY_OBJECTS * MIB;
    const struct growth tiny = live(128, 1024), few = on_files(s.quick ? 200 : MILLION / GROWTH);
    growth_report("", nullptr, &tiny, "128 objects of 1 KiB");
    if (s.quick) {
        growth_report("", nullptr, &few, "small files");
        return EXIT_SUCCESS;
    }
    const struct growth many = on_files(MILLION);
    growth_report("", &few, &many, "large files");
    compare_live("-many", MILLION, 64, "a million objects");
    if (roomy)
        compare_live("-4g", HEAVY_OBJECTS, MIB, "4 GiB");
    else
        report("checkpoint-4g", NAN, "ms", NAN, "it needs 22 GiB of free memory");
    return EXIT_SUCCESS;
}
