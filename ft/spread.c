#include "ft/spread.h"

struct ranks {
    double quota;
    double *room;
    int *next_on_host; /* for each rank, or the number of ranks */
    int *open;         /* for each host, its first rank that may have room */
    int count;
};

static bool fit_one_to_one(const struct spread_part *parts, size_t count, const int *hosts,
                           int ranks) {
    bool fit = count == (size_t)ranks;
    for (size_t i = 0; fit && i < count; i++)
        fit = !parts[i].own || parts[i].host == SPREAD_ON_DISK || parts[i].host == hosts[i];
    return fit;
}

static double load_left(const struct spread_part *part) {
    return part->load - (part->shares.count ? part->shares.at[part->shares.count - 1].until : 0);
}

/* Rounding leaves crumbs of load and of room, which are not worth a share. */
static bool is_crumb(const struct ranks *ranks, double load) {
    return load <= 1e-9 * ranks->quota;
}

/* Returns whether the rank is full and the part has more. */
static bool pour(struct spread_part *part, struct ranks *ranks, int rank) {
    const double left = load_left(part), load = MIN_OF(left, ranks->room[rank]);
    if (!is_crumb(ranks, load))
        vector_add(&part->shares, (struct image_share){part->load - left + load, rank, false});
    ranks->room[rank] -= load;
    return !is_crumb(ranks, left - load);
}

static void pour_on_host(struct spread_part *part, struct ranks *ranks) {
    int *rank = &ranks->open[part->host];
    while (*rank < ranks->count && pour(part, ranks, *rank))
        *rank = ranks->next_on_host[*rank];
}

static struct ranks open_ranks(const int *hosts, int count, double quota) {
    const struct ranks ranks = {quota, memory_zeroed((size_t)count, sizeof(double)),
                                memory_zeroed((size_t)count, sizeof(int)),
                                memory_zeroed((size_t)count, sizeof(int)), count};
    for (int rank = 0; rank < count; rank++)
        ranks.open[rank] = count;
    for (int rank = count; rank--;) {
        ranks.room[rank] = quota;
        ranks.next_on_host[rank] = ranks.open[hosts[rank]];
        ranks.open[hosts[rank]] = rank;
    }
    return ranks;
}

static void spread_by_load(struct spread_part *parts, size_t count, const int *hosts,
                           int rank_count) {
    double load = 0;
    for (size_t i = 0; i < count; i++)
        load += parts[i].load;
    struct ranks ranks = open_ranks(hosts, rank_count, load / rank_count);
    for (int own = 1; own >= 0; own--)
        for (size_t i = 0; i < count; i++)
            if (parts[i].host != SPREAD_ON_DISK && parts[i].own == own)
                pour_on_host(&parts[i], &ranks);
    int rank = 0;
    for (size_t i = 0; i < count; i++)
        while (rank < rank_count && pour(&parts[i], &ranks, rank))
            rank++;
    free(ranks.room);
    free(ranks.next_on_host);
    free(ranks.open);
}

void spread_parts(struct spread_part *parts, size_t count, const int *hosts, int ranks) {
    if (!fit_one_to_one(parts, count, hosts, ranks))
        spread_by_load(parts, count, hosts, ranks);
    for (size_t i = 0; i < count; i++)
        if (!parts[i].shares.count)
            vector_add(
                &parts[i].shares,
                (struct image_share){parts[i].load, (int)(i * (size_t)ranks / count), false});
}
