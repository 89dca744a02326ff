#include "runtime/control/desk.h"

#include "runtime/control/controllers.h"
#include "runtime/control/front.h"
#include "runtime/control/mask.h"
#include "runtime/control/vitals.h"
#include "runtime/post.h"

enum { DESK = 0 };

/* A message's entry. The first four carry JSON. */
enum topic { PETITION, REQUEST, ANSWER, EVENT, VITALS, ROSTER, WISH };

/* In seconds. */
static constexpr double LOOK = 0.01;
static constexpr double VITALS_PERIOD = 0.15;
static constexpr double VITALS_A_PROCESS = 0.002;

static struct {
    const char *name;    /* empty if there is no desk */
    int least, greatest; /* as the program has stated them, or 0 */
    bool started;
    double vitals_due;
    json_t *asked; /* on the root: a request that it hasn't looked at */

    /* In the first process. */
    void (*tell)(json_t *message);
    struct vitals *vitals;
    int root;
    int32_t epoch;
    json_t *current; /* the request that the root has */
    json_t *mask;    /* the last that was done */
    int wish;
} desk;

static struct {
    pthread_mutex_t lock;
    json_t *requests;
} inbox = {PTHREAD_MUTEX_INITIALIZER, nullptr};

void controller_report_to(void (*tell)(json_t *message)) {
    desk.tell = tell;
}

static void enqueue(json_t *request, bool first) {
    pthread_mutex_lock(&inbox.lock);
    inbox.requests = inbox.requests ? inbox.requests : json_array();
    json_array_insert_new(inbox.requests, first ? 0 : json_array_size(inbox.requests), request);
    pthread_mutex_unlock(&inbox.lock);
}

void controller_pass_request(json_t *request) {
    enqueue(request, false);
}

static json_t *dequeue(void) {
    pthread_mutex_lock(&inbox.lock);
    json_t *request = json_incref(json_array_get(inbox.requests, 0));
    json_array_remove(inbox.requests, 0);
    pthread_mutex_unlock(&inbox.lock);
    return request;
}

static void send_bytes(int process, enum topic topic, const void *bytes, size_t size) {
    post_to_process(process, (struct msg){.kind = MSG_DESK, .entry = (uint16_t)topic}, NO_META,
                    (struct payload){bytes, size, nullptr});
}

static void send_json(int process, enum topic topic, const json_t *json) {
    char *text = must(json_dumps(json, JSON_COMPACT));
    send_bytes(process, topic, text, strlen(text));
    free(text);
}

void controller_petition(json_t *request) {
    send_json(DESK, PETITION, request);
    json_decref(request);
}

/* The root's side. */

void controller_answer(json_t *answer) {
    send_json(DESK, ANSWER, answer);
    json_decref(answer);
}

static void consider(const json_t *request) {
    json_t *answer =
        strcmp(field_text(request, "is"), "mask") ? nullptr : mask_request(request, desk.least);
    for (const struct controller *const *each = controllers; *each && !answer; each++)
        answer = (*each)->answer ? (*each)->answer(request) : nullptr;
    if (!json_is_null(answer))
        controller_answer(answer ? answer : server_refusal("the job knows no such request"));
}

static void hear(const json_t *event) {
    if (*desk.name)
        send_json(DESK, EVENT, event);
}

void tern_limit_ranks(int least, int greatest) {
    require_context("tern_limit_ranks", IN_START);
    if (least < 1 || greatest < least)
        fail("tern_limit_ranks: the limits are %d and %d, and must be from 1 up, the least first",
             least, greatest);
    if (world.ranks < least || world.ranks > greatest)
        fail("this program runs on %d to %d ranks, and was started on %d", least, greatest,
             world.ranks);
    desk.least = least;
    desk.greatest = greatest;
    desk.vitals_due = 0;
}

void tern_request_ranks(int ranks) {
    require_context("tern_request_ranks", IN_SENDER);
    if (ranks < 1)
        fail("tern_request_ranks: the size is %d, and must be at least 1", ranks);
    if (*desk.name)
        send_bytes(DESK, WISH, &ranks, sizeof ranks);
}

/* The first process's side. */

static void tell_vitals(void) {
    json_t *message = vitals_describe(desk.vitals, world.processes);
    json_object_update_new(message,
                           json_pack("{ss si si}", "is", "vitals", "least", MAX_OF(desk.least, 1),
                                     "greatest", desk.greatest ? desk.greatest : MOST_RANKS));
    desk.tell(message);
}

static void take_vitals(const struct vitals *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (list[i].epoch == desk.epoch)
            desk.vitals[list[i].process] = list[i];
}

static void take_roster(int root, const struct vitals *list, size_t count) {
    if (list->epoch < desk.epoch)
        return;
    desk.root = root;
    desk.epoch = list->epoch;
    for (int process = 0; process < world.processes; process++)
        desk.vitals[process].active = false;
    take_vitals(list, count);
    tell_vitals();
}

static void take_answer(json_t *answer) {
    if (!strcmp(field_text(desk.current, "is"), "mask") &&
        !strcmp(field_text(answer, "is"), "done")) {
        json_decref(desk.mask);
        desk.mask = json_pack("{ss ss}", "is", "mask", "mask", field_text(desk.current, "mask"));
    }
    desk.tell(json_pack("{ss sI so}", "is", "answer", "ticket", field_whole(desk.current, "ticket"),
                        "answer", answer));
    json_decref(desk.current);
    desk.current = nullptr;
}

void desk_receive(const struct msg *m) {
    const struct payload payload = msg_payload(m);
    if (!desk.name) /* it is closed */
        return;
    json_t *json =
        m->entry <= EVENT ? json_loadb(payload.bytes, payload.size, 0, nullptr) : nullptr;
    if (m->entry == PETITION) {
        enqueue(json_incref(json), false);
    } else if (m->entry == REQUEST && world.rank == ROOT) {
        json_decref(desk.asked);
        desk.asked = json_incref(json);
        controller_wake_in(0);
    } else if (m->entry == ANSWER && desk.current && m->origin == desk.root) {
        take_answer(json_deep_copy(json));
    } else if (m->entry == EVENT) {
        json_object_set_new(json, "is", json_string("event"));
        desk.tell(json_deep_copy(json)); /* another thread may get it */
    } else if (m->entry == VITALS) {
        take_vitals(payload.bytes, 1);
    } else if (m->entry == ROSTER) {
        take_roster(m->origin, payload.bytes, payload.size / sizeof(struct vitals));
    } else if (m->entry == WISH && *(const int *)payload.bytes != desk.wish) {
        desk.wish = *(const int *)payload.bytes;
        desk.tell(json_pack("{ss ss sf sf ss si}", "is", "event", "event", "wish", "time",
                            tern_time(), "seconds", 0.0, "reason", "the program asked", "ranks",
                            desk.wish));
    }
    json_decref(json);
}

static void tick(void) {
    if (!*desk.name)
        return;
    if (desk.asked && desk.started) {
        consider(desk.asked);
        json_decref(desk.asked);
        desk.asked = nullptr;
    }
    mask_tick();
    if (world.process == DESK && !desk.current && (desk.current = dequeue()))
        send_json(desk.root, REQUEST, desk.current);
    const double now = tern_time();
    if (now >= desk.vitals_due) {
        desk.vitals_due = now + MAX_OF(VITALS_PERIOD, VITALS_A_PROCESS * world.processes);
        if (desk.started) {
            const struct vitals own = vitals_take();
            if (world.process == DESK)
                take_vitals(&own, 1);
            else
                send_bytes(DESK, VITALS, &own, sizeof own);
        }
        if (world.process == DESK)
            tell_vitals();
    }
    controller_wake_in(world.process == DESK ? LOOK : desk.vitals_due - now);
}

/* As a controller. */

static void open_desk(const struct options *options, struct text *) {
    desk.name = options->job;
}

static void begin(struct text *problem) {
    if (!*desk.name || world.process != DESK || problem->length)
        return;
    desk.vitals = memory_zeroed((size_t)world.processes, sizeof *desk.vitals);
    if (!desk.tell && front_open(desk.name, problem))
        desk.tell = front_tell;
}

static void start(const json_t *saved) {
    desk.least = (int)field_whole(saved, "least");
    desk.greatest = (int)field_whole(saved, "greatest");
    desk.started = true;
    if (!*desk.name)
        return;
    vitals_restart();
    const struct vitals own = vitals_take();
    collective_write(ROOT, &own, sizeof own);
    size_t count;
    const struct letter *letters = collective_exchange(&count);
    struct vitals *all = memory_zeroed(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        memcpy(&all[i], letters[i].bytes, sizeof *all);
    if (count)
        send_bytes(DESK, ROSTER, all, count * sizeof *all);
    free(all);
}

static json_t *save(void) {
    return desk.least ? json_pack("{si si}", "least", desk.least, "greatest", desk.greatest)
                      : nullptr;
}

static void stop(void) {
    desk.started = false;
}

/* The mask has been lifted, and is for the next run too. */
static void end_run(int status) {
    json_decref(desk.asked);
    desk.asked = nullptr;
    if (desk.current)
        enqueue(desk.current, true);
    if (desk.mask)
        enqueue(desk.mask, true);
    desk.current = desk.mask = nullptr;
    front_note_status(status);
}

static void close_desk(void) {
    front_close();
    json_decref(inbox.requests);
    inbox.requests = nullptr;
    json_decref(desk.asked);
    free(desk.vitals);
    memset(&desk, 0, sizeof desk);
}

static void failed(int status) {
    front_note_status(status);
    front_close();
}

const struct controller desk_controller = {
    .name = "desk",
    .open = open_desk,
    .begin = begin,
    .start = start,
    .save = save,
    .stop = stop,
    .hear = hear,
    .tick = tick,
    .doze = tick,
    .end_run = end_run,
    .failed = failed,
    .close = close_desk,
};
