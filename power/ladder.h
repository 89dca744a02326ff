/* A chip's frequency states, and how any speed is made of one of them and some sleep. A speed is a
 * share of the top state's. */
#ifndef POWER_LADDER_H
#define POWER_LADDER_H

enum { LADDER_MOST_STATES = 48 };

/* Nothing slows a rank further, so a job always ends. */
#define LEAST_SPEED 0.05

struct ladder {
    double idle_watts;
    int count; /* 1 where the frequency can't be set */
    struct state {
        double hertz, watts;
    } states[LADDER_MOST_STATES]; /* from the slowest up */
};

struct setting {
    int state;
    double duty; /* the share of the time that the ranks may be awake */
};

double ladder_top_hertz(const struct ladder *ladder);
double ladder_state_speed(const struct ladder *ladder, int state);
double ladder_speed(const struct ladder *ladder, struct setting setting);

/* Below this, a chip is hardly worth using. */
double ladder_lowest_speed(const struct ladder *ladder);

/* The fastest state that is no faster than this, or else the slowest. */
int ladder_state_under(const struct ladder *ladder, double hertz);

/* What gives this speed for the least power, in states up to `highest`. */
struct setting ladder_setting(const struct ladder *ladder, double speed, int highest);

/* With ranks that have work for this share of the time. */
double ladder_watts(const struct ladder *ladder, struct setting setting, double activity);

/* Each is the other's inverse, for a chip that always has work. */
double ladder_watts_at(const struct ladder *ladder, double speed);
double ladder_speed_within(const struct ladder *ladder, double watts, int highest);

/* Multiplies all powers. */
void ladder_scale(struct ladder *ladder, double factor);

/* Fills in the powers with a typical processor's curve. */
void ladder_guess_watts(struct ladder *ladder, double top_watts);

#endif
