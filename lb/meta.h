/* The meta-balancer: when to balance, with what, and whether a plan is worth carrying out.
 *
 * It adds up the time that imbalance loses, and balances when that reaches what a step costs. For
 * an imbalance b + m t and a cost C, that is the period that solves m t^2 / 2 + b t = C. It then
 * watches what the step gained, waits longer after one that didn't pay, and takes back one that
 * made the program slower. These are plain functions of summaries, with no I/O. */
#ifndef LB_META_H
#define LB_META_H

#include "runtime/telemetry.h"

enum meta_strategy {
    META_REFINE,
    META_GREEDY,
    META_GRAPH,
    META_DIFFUSE,
    META_SPREAD,
    META_STRATEGIES
};
enum meta_reason { META_IMBALANCE, META_PERIOD, META_SLOWER, META_VACATED };

extern const char *const meta_strategy_names[META_STRATEGIES];

/* The job, once it is paused. */
struct meta_survey {
    double work;            /* seconds a step */
    double bytes, messages; /* between objects, a step */
    double steps;           /* of the mean object, since the last step */
    uint64_t objects, step;
    int32_t ranks;
    bool one_host;
};

/* What a plan would do. Times are of the slowest rank. */
struct meta_outlook {
    double before, after, mean;
    uint64_t moved, moved_bytes;
    double moved_share; /* of all load */
};

struct meta_decision {
    double time;
    uint64_t step;
    enum meta_reason reason;
    enum meta_strategy strategy;
    struct meta_outlook outlook;
    bool applied;
    double cost;                      /* seconds that the program was stopped */
    double predicted_gain, real_gain; /* shares of the run time */
};

/* How the program has been running lately. */
struct meta_pace {
    double seconds, imbalance, efficiency, progress; /* the last three are sums over `seconds` */
};

struct meta_record {
    unsigned tries;
    double cost;
    double overhead;  /* the share of the time that its steps and the imbalance after them lost */
    double seconds;   /* over which that was seen; the older ones count for less */
    double lost_then; /* the job's `lost`, when it was last judged */
    double next_try;  /* the `lost` that another try waits for, after a plan that was too dear */
};

struct meta {
    bool chooses; /* the strategy too */
    struct meta_record records[META_STRATEGIES];
    enum meta_strategy strategy;
    double cost, seconds_a_byte;
    double balanced_at, moved_at;
    double lost, loss_since_move; /* seconds, to any imbalance */
    double loss;                  /* since the last step, to imbalance above `floor` */
    double floor;                 /* the imbalance that the last plan left */
    double wait;                  /* at least, between steps */
    bool has_undone;              /* no step has stood since one was undone */
    uint64_t moved_carelessly;    /* objects, since a strategy last minded traffic */
    uint64_t commands, vacated;   /* as in the last summary */
    bool vacating;                /* a rank has to be emptied, or has come back */
    double steps_between;
    unsigned streak, summaries;
    bool stepping, judging;
    bool suspects, regrets; /* that the last step made the program slower */
    double steps;           /* of the mean object, since the last balancing step */
    struct meta_pace before, now;
    struct meta_decision decision;
};

void meta_open(struct meta *meta, bool chooses);

/* What a summary leads to. */
struct meta_advice {
    bool balance;
    bool vacate; /* whatever the policy */
    bool judged; /* meta->decision now has its real gain */
};
struct meta_advice meta_observe(struct meta *meta, const struct summary *summary);

/* In a pause, in this order. meta_judge settles the last decision, if that is still open. */
bool meta_judge(struct meta *meta);
void meta_choose(struct meta *meta, const struct meta_survey *survey, double time, bool by_period);
/* How many steps ahead loads should be predicted. */
double meta_horizon(const struct meta *meta);
bool meta_approves(const struct meta *meta, const struct meta_outlook *outlook);
void meta_learn(struct meta *meta, const struct meta_outlook *outlook, bool applied,
                double planned_at, double time);

#endif
