#include "ft/part.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char MAGIC[8] = {'T', 'E', 'R', 'N', 'P', 'A', 'R', 'T'};

static uint64_t header_checksum(const struct part_header *header) {
    return XXH3_64bits(header, offsetof(struct part_header, header_checksum));
}

bool part_is_own(const char *path) {
    return strstr(strrchr(path, '/'), PART_OWN);
}

uint64_t part_random_id(void) {
    uint64_t id = 0;
    while (getrandom(&id, sizeof id, 0) < 0 && errno == EINTR)
        ;
    return id | 1;
}

void part_seal(struct part_header *header) {
    memcpy(header->magic, MAGIC, sizeof MAGIC);
    header->format = PART_FORMAT;
    header->header_checksum = header_checksum(header);
}

int part_put(int file, size_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

static const char *read_header(int file, struct part_header *header) {
    struct stat status;
    const ssize_t got =
        file < 0 || fstat(file, &status) ? -1 : pread(file, header, sizeof *header, 0);
    if (got < 0)
        return strerror(errno);
    if ((size_t)got < sizeof *header)
        return "it is cut off";
    if (memcmp(header->magic, MAGIC, sizeof MAGIC) != 0)
        return "it is not a finished part of a checkpoint";
    if (header->format != PART_FORMAT)
        return "its format is unknown; a later Tern may have written it";
    if (header->header_checksum != header_checksum(header) || header->part >= header->parts ||
        header->parts > PART_MOST || !(header->load >= 0 && header->load < 1e300))
        return "its header is corrupt";
    return header->size > (uint64_t)status.st_size - sizeof *header ? "it is cut off" : nullptr;
}

static const char *map(struct part *part, const char *path, bool check) {
    struct part_header header = {};
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *problem = read_header(file, &header);
    *part = (struct part){};
    if (!problem) {
        const size_t size = sizeof header + header.size;
        void *bytes =
            mmap(nullptr, size, PROT_READ, MAP_SHARED | (check ? MAP_POPULATE : 0), file, 0);
        if (bytes == MAP_FAILED) {
            problem = strerror(errno);
        } else {
            *part = (struct part){bytes, size};
            if (check && XXH3_64bits(part->header + 1, header.size) != header.records_checksum)
                problem = "its checksum is wrong";
        }
    }
    if (file >= 0)
        close(file);
    if (problem)
        part_close(part);
    return problem;
}

const char *part_open(struct part *part, const char *path) {
    return map(part, path, true);
}

const char *part_map(struct part *part, const char *path) {
    return map(part, path, false);
}

void part_close(struct part *part) {
    if (part->header)
        munmap((void *)part->header, part->mapped);
    *part = (struct part){};
}

int part_scan(const char *directory, part_visitor *found, void *argument) {
    DIR *listing = opendir(directory);
    if (!listing)
        return errno;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        if (entry->d_name[0] == '.' ||
            (size_t)snprintf(path, sizeof path, "%s/%s", directory, entry->d_name) >= sizeof path)
            continue;
        struct part_header header;
        const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        const char *problem = read_header(file, &header);
        if (file >= 0)
            close(file);
        found(path, problem ? nullptr : &header, problem, argument);
    }
    closedir(listing);
    return 0;
}
