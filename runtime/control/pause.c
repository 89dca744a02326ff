#include "runtime/control/pause.h"

#include "runtime/control/controllers.h"
#include "runtime/control/mask.h"
#include "runtime/control/stuck.h"
#include "runtime/model/output.h"
#include "runtime/telemetry/hooks.h"
#include "runtime/telemetry/summary.h"

enum { PATIENCE_MICROSECONDS = 2000, IDLE_MICROSECONDS = 100 };

#define ANY_STEP 0
#define AT_ONCE UINT64_MAX

/* The payload of all the pause's messages. */
struct notice {
    uint64_t round; /* pauses so far */
    uint64_t step;
    int32_t reason, status;
    unsigned askers; /* a bit for each controller */
};

uint64_t pause_step = UINT64_MAX;
bool pause_nearing;

static struct {
    uint64_t round;
    struct queue held;
    uint64_t armed_step; /* of pause_at */
    unsigned armed_by;
    bool marked;      /* an object here has reached that step */
    bool announced;   /* the root has said that a pause is coming */
    uint64_t reached; /* objects here that have marked exactly the step of the pause */
    bool ready;
    int awaited; /* children, and this rank */
    uint64_t deadline;
    struct notice due;
    uint64_t began;
    /* On the root. */
    bool ordered;
    unsigned askers;
    bool exit_wanted;
    int status;
} state;

static void tell(int rank, enum msg_kind kind, struct notice notice) {
    notice.round = state.round;
    post_to(rank, (struct msg){.kind = (uint8_t)kind}, NO_META, PAYLOAD_OF(&notice));
}

static void extend_deadline(void) {
    state.deadline = rt.now + clock_us(PATIENCE_MICROSECONDS);
}

/* Beyond the deadline, the objects here get time for two more steps. */
static bool is_overdue(void) {
    return rt.now > state.deadline &&
           clock_seconds(rt.now - state.deadline) > MIN_OF(2 * telemetry.step_work, 10);
}

void pause_at(const struct controller *asker, uint64_t step) {
    state.armed_step = step;
    state.armed_by = 1U << controller_index(asker);
    pause_step = state.announced ? MIN_OF(pause_step, step) : step;
}

void pause_hold(uint64_t step, struct msg *next) {
    if (state.armed_by && step >= state.armed_step && !state.marked) {
        state.marked = true;
        tell(ROOT, MSG_PAUSE_WANTED,
             (struct notice){.step = state.armed_step, .askers = state.armed_by});
    }
    pause_nearing = true;
    /* An object with no next entry can't be held, and would put the deadline off for ever. */
    if (next) {
        queue_push(&state.held, next);
        extend_deadline();
    }
    state.reached += step == pause_step || pause_step == ANY_STEP;
    pause_prepare(0);
}

static void announce(uint64_t step) {
    post_down((struct msg){.kind = MSG_PAUSE_SOON}, NO_META,
              PAYLOAD_OF(&(struct notice){.step = step}));
    pause_step = MIN_OF(pause_step, step);
    state.announced = pause_nearing = true;
    state.awaited = tree_children() + 1;
    extend_deadline();
    pause_prepare(0);
}

static void stop(const struct notice *notice) {
    post_down((struct msg){.kind = MSG_PAUSE_NOW}, NO_META, PAYLOAD_OF(notice));
    state.due = *notice;
    rt.mode = MODE_PAUSED;
}

void pause_now(enum pause_reason reason, int status) {
    if (state.ordered)
        return;
    state.ordered = true;
    stop(&(struct notice){.reason = (int32_t)reason, .status = status, .askers = state.askers});
    state.askers = 0;
}

/* A wish that comes too late for a pause gets the next. */
static void wish(unsigned askers, uint64_t step) {
    state.askers |= askers;
    if (step == AT_ONCE)
        pause_now(PAUSE_TO_ACT, 0);
    else if (!state.announced && !state.due.reason)
        announce(step);
}

/* No common step is sought: light objects may be many steps ahead of heavy ones. */
void pause_soon(const struct controller *asker, bool at_marks) {
    wish(1U << controller_index(asker), at_marks ? ANY_STEP : AT_ONCE);
}

void pause_to_exit(int status) {
    state.status = state.exit_wanted ? state.status : status;
    state.exit_wanted = true;
    pause_now(PAUSE_TO_EXIT, state.status);
}

bool pause_exit_wanted(void) {
    return state.exit_wanted;
}

static void count_ready(void) {
    if (--state.awaited)
        return;
    if (world.rank == ROOT)
        pause_now(PAUSE_TO_ACT, 0);
    else
        tell(tree_parent(), MSG_PAUSE_READY, (struct notice){});
}

void pause_prepare(uint64_t idle_ticks) {
    if (!state.announced || state.ready)
        return;
    /* Until an object is held here, an idle moment may be just the wait for a neighbour. */
    const uint64_t enough = queue_count(&state.held) ? 0 : clock_us(IDLE_MICROSECONDS);
    /* Before their first mark, nobody knows which objects will make one. */
    const bool all_reached =
        pause_step != 1 && state.reached && state.reached >= telemetry.steppers;
    if (all_reached || idle_ticks > enough || is_overdue()) {
        state.ready = true;
        count_ready();
    }
}

void tern_exit(int status) {
    require_context("tern_exit", IN_SENDER);
    if (status < 0 || status > UINT8_MAX)
        fail("tern_exit: the status is %d, and must be from 0 to 255", status);
    tell(ROOT, MSG_EXIT, (struct notice){.status = status});
}

void pause_receive(const struct msg *m) {
    const struct notice *notice = msg_inline(m);
    if (m->kind == MSG_PAUSE_SOON) {
        announce(notice->step);
    } else if (m->kind == MSG_PAUSE_NOW) {
        stop(notice);
    } else if (m->kind == MSG_EXIT) {
        pause_to_exit(notice->status);
    } else if (notice->round == state.round) {
        if (m->kind == MSG_PAUSE_WANTED)
            wish(notice->askers, notice->step);
        else
            count_ready();
    }
}

double pause_began(void) {
    return clock_seconds(state.began - telemetry.began);
}

void pause_resume(void) {
    summaries_restart();
    if (!state.due.reason)
        rt.mode = MODE_RUNNING;
}

/* All is reset on the way in: on the way out, a quicker rank may have begun the next pause. */
static struct notice enter(void) {
    const struct notice due = state.due;
    state.due.reason = PAUSE_NONE;
    state.round++;
    state.reached = 0;
    state.marked = state.announced = state.ready = pause_nearing = false;
    if (due.reason == PAUSE_TO_ACT)
        state.armed_by &= ~due.askers;
    pause_step = state.armed_by ? state.armed_step : UINT64_MAX;
    state.began = clock_ticks();
    post_again(&state.held);
    return due;
}

bool pause_run(int *status) {
    const struct notice due = enter();
    collective_drain();
    bool goes_on = true;
    if (due.reason == PAUSE_TO_ACT) {
        CONTROLLERS_CALL(due.askers, act, ());
    } else if (due.reason == PAUSE_TO_MASK) {
        state.askers |= world.rank == ROOT ? due.askers : 0; /* for after a refusal */
        goes_on = mask_apply(status);
    } else {
        *status = due.reason == PAUSE_WHEN_QUIET ? stuck_report() : due.status;
        outputs_commit_all();
        mask_lift(*status);
        goes_on = false;
    }
    if (goes_on) {
        /* Nobody may disturb the picture while another rank is still looking at it. */
        collective_meet();
        telemetry.paused += clock_ticks() - state.began;
    } else {
        CONTROLLERS_EACH(end_run, (*status));
        state.askers = 0;
        state.exit_wanted = false;
    }
    collective_forget_letters();
    state.ordered = false;
    if (state.exit_wanted)
        pause_now(PAUSE_TO_EXIT, state.status);
    else if (state.askers && !state.announced)
        pause_now(PAUSE_TO_ACT, 0);
    return goes_on;
}

void pause_regroup(void) {
    const uint64_t began = state.began;
    pause_close();
    state.began = began ? began : clock_ticks();
    state.ordered = world.rank == ROOT;
    if (world.rank < 0)
        state.began = 0; /* being masked is no pause */
}

void pause_close(void) {
    queue_free(&state.held);
    memset(&state, 0, sizeof state);
    pause_step = UINT64_MAX;
    pause_nearing = false;
}
