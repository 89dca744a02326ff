/* A block is a leaf of the quadtree, and an object whose key is its path in the tree. It waits only
 * for the blocks that touch it: there is no barrier, not even to change the tree.
 *
 *     a step, for each axis    send_edges -> block_take_ghosts -> block_take_inflow
 *     a regrid                 send_offers -> block_take_offers, some rounds; stay, split or merge
 *
 * All blocks go through the same sequence of gathers, so the count of them serves as the tag. */
#include "amr.h"

enum { REGRID_STEPS = 8, PROGRESS_STEPS = 32 };

/* By the range of a block's values. The gap between the two keeps blocks from flickering. */
static constexpr double SPLIT_ABOVE = 1e-3;
static constexpr double MERGE_BELOW = 1e-4;

/* Where a block is in the run. New blocks carry on from where their makers were. */
struct clock {
    int64_t step, tag;
    int64_t regrids_due;
};

/* Sums over all blocks. When a block splits, its first child takes its share. */
struct ledger {
    double first_mass;
    int64_t splits, merges;
};

/* Free of pointers, so a block can be the payload that makes its children or its parent. */
struct block {
    struct node node;
    struct border border;
    struct clock clock;
    struct ledger ledger;
    struct patch patch;
    struct row ghosts[2];  /* in a step: the cells beyond each end of the sweep */
    int32_t axis;          /* in a step: that of the sweep */
    int32_t round, target; /* in a regrid: rounds done, and the level that the block will have */
};

/* `side` is the receiver's. */
struct strip {
    struct node from;
    int32_t side;
    struct row row;
};

struct offer {
    struct node from;
    int32_t side, target;
};

#define BLOCK_ENTRIES(X)                         \
    X(MESSAGE, block_plant, struct node)         \
    X(SIGNAL, block_continue)                    \
    X(GATHER, block_take_ghosts, struct strip)   \
    X(GATHER, block_take_inflow, struct strip)   \
    X(GATHER, block_take_offers, struct offer)   \
    X(MESSAGE, block_from_parent, struct block)  \
    X(MESSAGE, block_await_children, int64_t)    \
    X(GATHER, block_from_children, struct block) \
    X(PLACE, block_place)
TERN_OBJECT(block, BLOCK_ENTRIES);

static void block_serialise(struct block *b, tern_archive *archive) {
    tern_value(archive, b);
}

static tern_ref address(tern_collection blocks, struct node node) {
    const uint64_t path = node_path(node);
    return tern_at_key(blocks, &path);
}

static struct node node_at(tern_ref block) {
    uint64_t path = 0;
    tern_key_of(block, &path);
    return node_of_path(path);
}

/* Each rank starts with a stretch of the Z curve, which keeps most neighbours together. */
static int block_place(tern_ref block, int ranks) {
    return (int)(node_position(node_at(block)) * ranks);
}

static size_t neighbours_on(const struct block *b, int side, tern_ref neighbours[2]) {
    struct node nodes[2];
    const int count = node_neighbours(b->node, &b->border, side, nodes);
    for (int i = 0; i < count; i++)
        neighbours[i] = address(tern_own_collection(), nodes[i]);
    return (size_t)count;
}

/* A step */

static int side_at(const struct block *b, int end) {
    return 2 * b->axis + end;
}

static double courant(const struct block *b) {
    return settings->wind[b->axis] * CELLS / node_width(b->node);
}

static void send_edges(struct block *b) {
    size_t expected = 0;
    for (int end = LOW; end <= HIGH; end++) {
        const struct strip edge = {b->node, side_at(b, 1 - end), patch_edge(&b->patch, end)};
        tern_ref neighbours[2];
        const size_t count = neighbours_on(b, side_at(b, end), neighbours);
        for (size_t i = 0; i < count; i++)
            tern_send_tagged(block_take_ghosts, neighbours[i], b->clock.tag, &edge);
        expected += count;
    }
    tern_expect(block_take_ghosts, b->clock.tag++, expected);
}

/* Only the block upwind of a face computes its flux, so the two sides can't disagree on it. */
static void block_take_ghosts(struct block *b, const struct strip *const edges[], size_t n) {
    size_t upwind = 0;
    for (size_t i = 0; i < n; i++) {
        const int end = edges[i]->side % 2;
        row_resample(&b->ghosts[end], b->node, &edges[i]->row, edges[i]->from, edges[i]->side);
        upwind += end == LOW;
    }
    const struct strip outflow = {b->node, side_at(b, LOW),
                                  patch_outflow(&b->patch, b->ghosts, courant(b))};
    tern_ref downwind[2];
    const size_t count = neighbours_on(b, side_at(b, HIGH), downwind);
    for (size_t i = 0; i < count; i++)
        tern_send_tagged(block_take_inflow, downwind[i], b->clock.tag, &outflow);
    tern_expect(block_take_inflow, b->clock.tag++, upwind);
}

static void block_take_inflow(struct block *b, const struct strip *const flows[], size_t n) {
    struct row inflow;
    for (size_t i = 0; i < n; i++)
        row_resample(&inflow, b->node, &flows[i]->row, flows[i]->from, flows[i]->side);
    patch_sweep(&b->patch, b->ghosts, &inflow, courant(b));

    b->axis = (b->axis + 1) % AXES;
    if (b->axis != 0) {
        send_edges(b);
        return;
    }
    b->clock.step++;
    b->clock.regrids_due = b->clock.step % REGRID_STEPS == 0;
    if (series_is_open())
        series_add(b->clock.step, (double[]){1, patch_mass(&b->patch, b->node)});
    if (b->clock.step % PROGRESS_STEPS == 0)
        tern_reduce(monitor_progress, settings->monitor, TERN_MIN, &b->clock.step);
    tern_step(block_continue);
}

/* A regrid. Each block picks a target level, and raises it as its neighbours' targets demand. */

/* A split can force another on each coarser level, a round apiece. Siblings need two rounds to hear
 * of one that must stay, and in the last round everyone learns the outcome. */
static int32_t regrid_rounds(void) {
    return settings->levels + 1;
}

static int32_t wished_level(const struct block *b) {
    const int32_t level = b->node.level;
    const double range = patch_range(&b->patch);
    if (range > SPLIT_ABOVE && level < settings->levels - 1)
        return level + 1;
    /* Waiting for finer neighbours to merge first is what bounds the rounds. */
    for (int side = 0; side < SIDES; side++)
        if (b->border.level[side][0] > level)
            return level;
    return range < MERGE_BELOW && level > 0 ? level - 1 : level;
}

static int32_t level_demanded(const struct block *b, const struct offer *offer) {
    if (node_siblings(b->node, offer->from) && offer->target >= b->node.level)
        return b->node.level; /* all four merge, or none */
    return offer->target - 1; /* 2:1 balance */
}

static void send_offers(struct block *b) {
    size_t expected = 0;
    for (int side = 0; side < SIDES; side++) {
        const struct offer offer = {b->node, side ^ 1, b->target};
        tern_ref neighbours[2];
        const size_t count = neighbours_on(b, side, neighbours);
        for (size_t i = 0; i < count; i++)
            tern_send_tagged(block_take_offers, neighbours[i], b->clock.tag, &offer);
        expected += count;
    }
    tern_expect(block_take_offers, b->clock.tag++, expected);
}

/* Children start on this rank, so the load gathers where the front is until Tern spreads it. */
static void split(const struct block *b) {
    for (int i = 0; i < CHILDREN; i++)
        tern_insert(block_from_parent, address(tern_own_collection(), node_child(b->node, i)),
                    tern_rank(), b);
    tern_delete();
}

/* The others' messages wait for the parent until the first child has inserted it. */
static void merge(const struct block *b) {
    const tern_ref parent = address(tern_own_collection(), node_parent(b->node));
    if (node_is_first_child(b->node))
        tern_insert(block_await_children, parent, tern_rank(), &b->clock.tag);
    tern_send_tagged(block_from_children, parent, b->clock.tag, b);
    tern_delete();
}

static void block_take_offers(struct block *b, const struct offer *const offers[], size_t n) {
    for (size_t i = 0; i < n; i++) {
        const int32_t demanded = level_demanded(b, offers[i]);
        b->target = demanded > b->target ? demanded : b->target;
    }
    if (++b->round < regrid_rounds()) {
        send_offers(b);
        return;
    }
    for (size_t i = 0; i < n; i++)
        border_set(&b->border, b->node, offers[i]->side, offers[i]->from, offers[i]->target);
    if (b->target > b->node.level)
        split(b);
    else if (b->target < b->node.level)
        merge(b);
    else
        block_continue(b);
}

static void begin_regrid(struct block *b) {
    b->clock.regrids_due--;
    b->round = 0;
    b->target = wished_level(b);
    send_offers(b);
}

/* A block's life */

void blocks_create(void) {
    const tern_collection blocks = tern_create_empty(block, tern_keyed());
    for (int32_t i = 0; i < ROOTS * ROOTS; i++) {
        const struct node root = {.at = {i % ROOTS, i / ROOTS}};
        tern_insert(block_plant, address(blocks, root), TERN_ANY_RANK, &root);
    }
    tern_commit(blocks);
}

/* Until the first step, a new block takes its values from the exact solution. */
static void begin_life(struct block *b) {
    if (b->clock.step == 0) {
        patch_sample(&b->patch, b->node, &settings->disc);
        b->ledger = (struct ledger){.first_mass = patch_mass(&b->patch, b->node)};
    }
    block_continue(b);
}

/* A regrid adds one level at most, and coarse cells can miss a sliver of the disc at first. */
static void block_plant(struct block *b, const struct node *root) {
    b->node = *root;
    b->clock.regrids_due = 2 * (int64_t)settings->levels;
    begin_life(b);
}

static void block_from_parent(struct block *b, const struct block *parent) {
    b->node = node_at(tern_self());
    b->border = border_of_child(&parent->border, b->node);
    b->clock = parent->clock;
    patch_split(&b->patch, &parent->patch, b->node);
    if (node_is_first_child(b->node)) {
        b->ledger = parent->ledger;
        b->ledger.splits++;
    }
    begin_life(b);
}

static void block_await_children(struct block *b, const int64_t *tag) {
    b->node = node_at(tern_self());
    tern_expect(block_from_children, *tag, CHILDREN);
}

static void block_from_children(struct block *b, const struct block *const children[], size_t n) {
    b->clock = children[0]->clock;
    b->ledger.merges = 1;
    for (size_t i = 0; i < n; i++) {
        const struct block *child = children[i];
        border_merge(&b->border, &child->border, child->node);
        patch_merge(&b->patch, &child->patch, child->node);
        b->ledger.first_mass += child->ledger.first_mass;
        b->ledger.splits += child->ledger.splits;
        b->ledger.merges += child->ledger.merges;
    }
    begin_life(b);
}

static void report(const struct block *b) {
    struct disc moved = settings->disc;
    for (int axis = 0; axis < AXES; axis++)
        moved.centre[axis] += settings->wind[axis] * (double)settings->steps;
    const double totals[TOTALS] = {[BLOCKS] = 1,
                                   [SPLITS] = (double)b->ledger.splits,
                                   [MERGES] = (double)b->ledger.merges,
                                   [AREA] = node_width(b->node) * node_width(b->node),
                                   [FIRST_MASS] = b->ledger.first_mass,
                                   [LAST_MASS] = patch_mass(&b->patch, b->node),
                                   [ERROR] = patch_error(&b->patch, b->node, &moved)};
    const uint64_t hash = app_hash(node_path(b->node), &b->patch, sizeof b->patch);
    tern_reduce_array(monitor_totals, settings->monitor, TERN_SUM, totals, TOTALS);
    tern_reduce(monitor_checksum, settings->monitor, TERN_SUM, &hash);
}

static void block_continue(struct block *b) {
    if (b->clock.regrids_due > 0)
        begin_regrid(b);
    else if (b->clock.step < settings->steps)
        send_edges(b);
    else
        report(b);
}
