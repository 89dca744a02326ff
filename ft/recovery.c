#include "ft/recovery.h"

#include "ft/disk.h"
#include "ft/spread.h"

#include <inttypes.h>
#include <string.h>

enum { ON_DISK = SPREAD_ON_DISK, MOST_COMPLAINTS = 8 };

/* A copy of a part. It travels in a letter, cut off after its path. */
struct copy {
    struct checkpoint_name name;
    uint64_t part, parts;
    double load;
    uint64_t position; /* in the root's list */
    int host;          /* or ON_DISK */
    int reader;
    bool own; /* not a buddy's */
    char path[];
};

/* What the root has decided in a round. */
struct choice {
    struct recovery recovery;
    uint64_t seed;
};

/* On the root. Copies that turn out bad become nullptr. */
static struct {
    VECTOR(struct copy *) copies;
    int *hosts;                /* of each rank */
    int *next_on_host;         /* for each rank, and round */
    int *readers;              /* for each host, the rank that was last given a part */
    uint64_t only_id, last_id; /* as in struct sources, or 0 */
    uint64_t highest;
    uint64_t reported; /* the lowest number that was said to have a gap, or 0 */
    int complaints;
} known;

static size_t copy_size(const struct copy *copy) {
    return sizeof *copy + strlen(copy->path) + 1;
}

static void complain(const char *path, const char *problem) {
    if (known.complaints++ < MOST_COMPLAINTS)
        (void)fprintf(stderr, "tern: can't use %s: %s\n", path, problem);
}

/* In a store, an unfinished copy is only to be expected. */
static void offer(const char *path, const struct part_header *header, const char *problem,
                  void *host) {
    if (problem) {
        if (*(const int *)host == ON_DISK)
            complain(path, problem);
        return;
    }
    if (known.only_id && header->checkpoint.id != known.only_id)
        return;
    struct copy *copy = memory_zeroed(1, sizeof *copy + strlen(path) + 1);
    *copy = (struct copy){.name = header->checkpoint,
                          .part = header->part,
                          .parts = header->parts,
                          .load = header->load,
                          .host = *(const int *)host,
                          .own = part_is_own(path)};
    memcpy(copy->path, path, strlen(path) + 1);
    collective_write(0, copy, copy_size(copy));
    free(copy);
}

static void offer_folder(const char *path, void *) {
    (void)part_scan(path, offer, &(int){ON_DISK});
}

static void offer_if_sound(const char *path, const struct part_header *header, const char *problem,
                           void *host) {
    if (!problem)
        offer(path, header, problem, host);
}

/* A directory may hold checkpoints, or be one. */
static void offer_directory(const char *directory) {
    if (*directory && !disk_list(directory, offer_folder, nullptr))
        (void)part_scan(directory, offer_if_sound, &(int){ON_DISK});
}

/* The last committed first, then the newest; for each part, the owner's, the buddy's, then disk. */
static int compare_copies(const void *first, const void *second) {
    const struct copy *a = *(struct copy *const *)first;
    const struct copy *b = *(struct copy *const *)second;
    if ((a->name.id == known.last_id) != (b->name.id == known.last_id))
        return a->name.id == known.last_id ? -1 : 1;
    if (a->name.number != b->name.number)
        return a->name.number > b->name.number ? -1 : 1;
    if (a->name.id != b->name.id)
        return a->name.id < b->name.id ? -1 : 1;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    if (a->own != b->own)
        return a->own ? -1 : 1;
    return a->host != b->host ? b->host - a->host : strcmp(b->path, a->path);
}

/* In ascending order, so a host's lowest rank, which names it, comes first. */
static void add_rank(int rank, int host) {
    known.hosts[rank] = known.next_on_host[rank] = host;
    if (rank != host)
        known.next_on_host[known.readers[host]] = rank;
    known.readers[host] = rank;
}

static void take_offers(const struct sources *sources) {
    int host = controller_host();
    collective_write(0, &host, sizeof host);
    if (sources->store && tern_rank() == host)
        (void)part_scan(sources->store, offer, &host);
    if (tern_rank() == 0) {
        offer_directory(sources->own);
        known.only_id = sources->origin_id;
        offer_directory(sources->restart);
        known.last_id = sources->last_id;
        known.hosts = memory_zeroed((size_t)tern_ranks(), sizeof *known.hosts);
        known.next_on_host = memory_zeroed((size_t)tern_ranks(), sizeof *known.next_on_host);
        known.readers = memory_zeroed((size_t)tern_ranks(), sizeof *known.readers);
    }
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    for (size_t i = 0; i < count; i++) {
        if (letters[i].size == sizeof host) {
            add_rank(letters[i].from, *(const int *)letters[i].bytes);
            continue;
        }
        struct copy *copy = memcpy(memory_get(letters[i].size), letters[i].bytes, letters[i].size);
        vector_add(&known.copies, copy);
        known.highest = MAX_OF(known.highest, copy->name.number);
    }
    if (known.copies.count)
        qsort(known.copies.at, known.copies.count, sizeof *known.copies.at, compare_copies);
}

/* Going back to an earlier checkpoint loses work, which the user should hear of. */
static void complain_of_gap(struct checkpoint_name name, uint64_t part) {
    if (!known.reported || name.number < known.reported) {
        known.reported = name.number;
        (void)fprintf(stderr,
                      "tern: can't use checkpoint %" PRIu64
                      ": there is no sound copy of part %" PRIu64 "\n",
                      name.number, part);
    }
}

/* Picks a copy of each part of the checkpoint whose first copy is at `*at`, and steps past it.
 * Returns whether no part is missing. */
static bool pick_copies(size_t *at, struct copy **picked) {
    const struct copy *first = known.copies.at[*at];
    uint64_t found = 0;
    bool on_disk = false;
    for (; *at < known.copies.count; ++*at) {
        struct copy *copy = known.copies.at[*at];
        if (!copy)
            continue;
        if (copy->name.id != first->name.id || copy->name.number != first->name.number)
            break;
        if (copy->parts != first->parts)
            continue;
        copy->position = *at;
        on_disk |= copy->host == ON_DISK;
        if (copy->part == found)
            picked[found++] = copy;
    }
    if (found < first->parts && on_disk)
        complain_of_gap(first->name, found);
    return found == first->parts;
}

/* The rank that gets the part's first objects, if that can read it; else its host's next. */
static int reader_of(const struct copy *copy, int rank) {
    if (copy->host == ON_DISK || copy->host == known.hosts[rank])
        return rank;
    return known.readers[copy->host] = known.next_on_host[known.readers[copy->host]];
}

static void write_part(int rank, const struct copy *copy, const struct spread_part *part) {
    collective_write(rank, copy, copy_size(copy));
    collective_write(rank, part->shares.at, part->shares.count * sizeof(struct image_share));
}

/* A part's reader gets two letters: the copy, and its shares. So do the other ranks of its host
 * that have a share, which spares their objects a copy. No rank has two shares of one part. */
static void write_to_readers(struct copy *const *picked, size_t count) {
    struct spread_part *parts = memory_zeroed(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct spread_part){
            .load = picked[i]->load, .host = picked[i]->host, .own = picked[i]->own};
    spread_parts(parts, count, known.hosts, tern_ranks());
    for (size_t i = 0; i < count; i++) {
        const int reader = picked[i]->reader = reader_of(picked[i], parts[i].shares.at->rank);
        struct image_share *const shares = parts[i].shares.at;
        for (size_t j = 0; j < parts[i].shares.count; j++)
            shares[j].guest =
                shares[j].rank != reader && known.hosts[shares[j].rank] == known.hosts[reader];
        write_part(reader, picked[i], &parts[i]);
        for (size_t j = 0; j < parts[i].shares.count; j++)
            if (shares[j].guest)
                write_part(shares[j].rank, picked[i], &parts[i]);
        vector_free(&parts[i].shares);
    }
    free(parts);
}

static struct choice hand_out_parts(void) {
    struct choice choice = {.recovery.highest = known.highest};
    struct copy **picked = memory_zeroed(known.copies.count, sizeof *picked);
    for (size_t at = 0; at < known.copies.count && !choice.recovery.parts;) {
        if (!known.copies.at[at])
            at++;
        else if (pick_copies(&at, picked))
            choice.recovery =
                (struct recovery){picked[0]->name, picked[0]->parts, known.highest, false};
    }
    for (size_t i = 0; i < choice.recovery.parts; i++)
        choice.recovery.from_disk |= picked[i]->host == ON_DISK;
    write_to_readers(picked, choice.recovery.parts);
    free(picked);
    choice.seed = part_random_id();
    return choice;
}

/* Tells the root of each copy that is bad. Returns how many are, over all ranks. */
static uint64_t check_parts(const struct letter *letters, size_t count, struct part *parts,
                            struct image_part *images) {
    uint64_t bad = 0;
    for (size_t i = 0; i < count; i++) {
        const struct copy *copy = letters[2 * i].bytes;
        const struct letter *shares = &letters[2 * i + 1];
        const bool guest = copy->reader != tern_rank();
        const char *problem = (guest ? part_map : part_open)(&parts[i], copy->path);
        if (!problem && (parts[i].header->checkpoint.id != copy->name.id ||
                         parts[i].header->part != copy->part))
            problem = "it has just been replaced";
        if (problem) {
            complain(copy->path, problem);
            collective_write(0, &copy->position, sizeof copy->position);
            bad++;
        } else {
            images[i] =
                (struct image_part){(const char *)(parts[i].header + 1),
                                    parts[i].header->size,
                                    copy->part,
                                    memcpy(memory_get(shares->size), shares->bytes, shares->size),
                                    shares->size / sizeof(struct image_share),
                                    guest};
        }
    }
    letters = collective_exchange(&count);
    for (size_t i = 0; i < count; i++) {
        struct copy **copy = &known.copies.at[*(const uint64_t *)letters[i].bytes];
        free(*copy);
        *copy = nullptr;
    }
    collective_combine(&bad, sizeof bad, collective_add);
    return bad;
}

/* Nothing is restored until every part has been checked. */
static bool try_to_restore(const struct choice *choice) {
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    count /= 2;
    struct part *parts = memory_zeroed(count, sizeof *parts);
    struct image_part *images = memory_zeroed(count, sizeof *images);
    const bool sound = !check_parts(letters, count, parts, images);
    if (sound)
        image_restore(images, count, choice->seed);
    for (size_t i = 0; i < count; i++) {
        part_close(&parts[i]);
        free((void *)images[i].shares);
    }
    free(images);
    free(parts);
    return sound;
}

struct recovery recovery_run(const struct sources *sources) {
    take_offers(sources);
    struct choice choice = {};
    do {
        if (tern_rank() == 0)
            choice = hand_out_parts();
        collective_share(&choice, sizeof choice);
    } while (choice.recovery.parts && !try_to_restore(&choice));
    for (size_t i = 0; i < known.copies.count; i++)
        free(known.copies.at[i]);
    vector_free(&known.copies);
    free(known.hosts);
    free(known.next_on_host);
    free(known.readers);
    memset(&known, 0, sizeof known);
    return choice.recovery;
}
