/* What the parts of diffuse share. A pass has three parts:
 *
 * tree.c   Sums go up a tree of ranks. On the way down, each node lays its children's surpluses
 *          and deficits along a line of its own, so each rank learns stretches of a few lines.
 * flow.c   Ranks with a surplus put tokens, which stand for objects, on their stretches. A broker
 *          for each piece of a line hands them to the ranks whose deficits lie there.
 * group.c  Small groups of ranks even out the rounding, by refine on a sample of their tokens.
 *
 * One pass is all, unless memory limits make ranks refuse tokens. */
#ifndef LB_DIFFUSE_STATE_H
#define LB_DIFFUSE_STATE_H

#include "lb/diffuse.h"
#include "lb/placement.h"
#include "lb/sort.h"

enum { LB_FAN = 64, LB_MAX_LEVELS = 6 };

/* Of the ranks below a node. */
typedef struct lb_summary {
    double load, capacity; /* of ranks that take part in this pass */
    double max_time, most_stuck, largest, fastest;
    uint64_t refuge_bytes;
    int32_t refuge; /* the rank with the most free memory */
    bool urgent;    /* some token must move */
    bool limited;   /* some rank has a memory limit */
} lb_summary;

/* What the root tells every rank. */
typedef struct lb_verdict {
    double aim;      /* the time that ranks are filled or emptied to */
    double enough;   /* a time that needs no evening out */
    double max_time; /* before this pass */
    double quantum;  /* the mean load of a rank */
    int32_t refuge;
    bool finished, last_pass;
    bool last_resort; /* tokens that must move go straight to the refuge */
} lb_verdict;

/* Part of the line of the node at `level` above this rank. */
typedef struct lb_stretch {
    double offset, length;
    double piece; /* the length that one broker serves */
    int32_t level;
} lb_stretch;

typedef struct lb_token {
    double load;
    uint64_t bytes;
    int32_t origin;
    uint32_t index; /* among its origin's objects */
} lb_token;

typedef struct lb_parcel {
    lb_token token;
    double position;
    int32_t level;
    bool urgent;
} lb_parcel;

/* A rank in a group, with what it did not put up for moving. */
typedef struct lb_member {
    double capacity, load;
    uint64_t memory, bytes;
} lb_member;

typedef enum lb_kind { LB_SUMMARY, LB_VERDICT, LB_STRETCH, LB_PARCEL, LB_MEMBER, LB_TOKEN } lb_kind;

/* A message is an array of these. */
typedef struct lb_record {
    lb_kind kind;
    int32_t rank; /* whom it comes from or is about */
    union {
        lb_summary summary;
        lb_verdict verdict;
        lb_stretch stretch;
        lb_parcel parcel;
        lb_member member;
        lb_token token;
    };
} lb_record;

typedef struct lb_records {
    lb_record *items;
    size_t count;
} lb_records;

typedef struct lb_mail {
    lb_records inbox, outbox;
    int32_t *addresses; /* of the outbox */
    size_t room;
    lb_records sent; /* by address */
    lb_message *messages;
    lb_records own; /* the part of `sent` that is for this rank */
} lb_mail;

typedef enum lb_stage {
    LB_SUM,
    LB_DIVIDE,
    LB_SHED,
    LB_BROKER,
    LB_ACCEPT,
    LB_OFFER,
    LB_EVEN_OUT,
    LB_COLLECT,
    LB_FINISH
} lb_stage;

struct lb_diffuse {
    tern_lb_rank self; /* `fixed` includes pinned objects */
    uint64_t pinned_bytes;
    int32_t rank, rank_count;
    int32_t *destinations;
    size_t object_count;

    lb_token *tokens; /* what the rank would hold if planning ended now */
    size_t token_count, token_room;
    uint64_t lent_bytes; /* of tokens that were shed and may yet come back */
    bool full;           /* it refused a token for want of memory */

    lb_stage stage;
    int step; /* within the stage */
    int pass, levels;
    lb_records children[LB_MAX_LEVELS]; /* summaries, for each node that this rank leads */
    lb_verdict verdict;
    lb_mail mail;
    bool out_of_memory;
};

/* Allocates or resizes. On failure returns nullptr, leaves `array` alone and sets out_of_memory. */
void *lb_diffuse_array(lb_diffuse *d, void *array, size_t count, size_t size);

/* mail.c. The inbox has the rank's own records, then the others' by sender, as posted. */
void lb_post(lb_diffuse *d, int32_t to, const lb_record *record);
void lb_open_mail(lb_diffuse *d, lb_messages received);
lb_messages lb_send_mail(lb_diffuse *d);
void lb_free_mail(lb_mail *mail);

/* tokens.c */
void lb_hold(lb_diffuse *d, lb_token token);
lb_member lb_holdings(const lb_diffuse *d);

/* The tokens' positions by `key`, for the caller to free. nullptr if memory ran out. */
lb_keyed *lb_order_tokens(lb_diffuse *d, uint32_t (*key)(const lb_diffuse *, const lb_token *));

/* Drops the tokens whose origin has been set to LB_NOWHERE. */
void lb_forget_marked(lb_diffuse *d);

/* tree.c */
int64_t lb_span(int level);
void lb_sum(lb_diffuse *d, int level);
void lb_divide(lb_diffuse *d, int level);

/* flow.c */
lb_summary lb_summarise(lb_diffuse *d);
void lb_shed(lb_diffuse *d);
void lb_broker(lb_diffuse *d);
void lb_accept(lb_diffuse *d);

/* group.c */
int lb_groupings(int32_t rank_count);
void lb_offer(lb_diffuse *d);
void lb_even_out(lb_diffuse *d, int grouping);

#endif
