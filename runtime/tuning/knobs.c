#include "runtime/tuning/knobs.h"

#include "runtime/link/channel.h"

#include <inttypes.h>
#include <string.h>

static const char *fault_in(const tern_knob_ *knob) {
    const unsigned more = TERN_MORE_GRAIN | TERN_MORE_MEMORY | TERN_MORE_OVERLAP;
    if (strlen(knob->name) > LONGEST_KNOB_NAME)
        return "its name has more than 63 characters";
    if (knob->least > knob->most)
        return "its least value is above its most";
    if (knob->least < INT32_MIN || knob->most > INT32_MAX)
        return "its range doesn't fit in 32 bits";
    if (knob->start < knob->least || knob->start > knob->most)
        return "its start is outside its range";
    if (knob->effects & ~(more | more << 1))
        return "its effects are not among those of tern/knob.h";
    if (knob->effects & knob->effects >> 1 & more)
        return "its effects have both more and less of one thing";
    return nullptr;
}

static const char *flag_of(const struct knob_setting *setting) {
    return setting->fixed ? "--tern-knob" : "--tern-knob-start";
}

void knob_open(struct knob *knob, const tern_knob_ *declared, const struct tuning_options *options,
               struct text *problem) {
    *knob = (struct knob){
        .declared = declared, .start = declared->start, .fixed = declared->least == declared->most};
    const char *fault = fault_in(declared);
    if (fault && !problem->length)
        text_add(problem, "TERN_KNOB(%.100s, %" PRId64 ", %" PRId64 ", %" PRId64 "): %s",
                 declared->name, declared->least, declared->most, declared->start, fault);
    for (size_t i = 0; i < options->setting_count; i++) {
        const struct knob_setting *setting = &options->settings[i];
        if (strcmp(setting->name, declared->name) != 0)
            continue;
        knob->start = setting->value;
        knob->fixed |= setting->fixed;
        if ((knob->start < declared->least || knob->start > declared->most) && !problem->length)
            text_add(problem, "bad value for %s in %s: expected %" PRId64 " to %" PRId64,
                     declared->name, flag_of(setting), declared->least, declared->most);
    }
    schedule_set(&knob->schedule, 0, knob->start);
}

void knobs_check_names(const struct knob *knobs, size_t count, const struct tuning_options *options,
                       struct text *problem) {
    for (size_t i = 0; i < options->setting_count && !problem->length; i++) {
        const struct knob_setting *setting = &options->settings[i];
        struct text known = {};
        bool found = false;
        for (size_t k = 0; k < count; k++) {
            text_add(&known, "%s%s", k ? ", " : "", knobs[k].declared->name);
            found |= !strcmp(setting->name, knobs[k].declared->name);
        }
        if (!found)
            text_add(problem, "%s: the program has no knob named %s; it has %s", flag_of(setting),
                     setting->name, count ? known.chars : "none");
    }
}

json_t *knob_save(const struct knob *knob) {
    return json_pack("{sI sI sb so}", "least", (json_int_t)knob->declared->least, "most",
                     (json_int_t)knob->declared->most, "fixed", knob->fixed, "changes",
                     schedule_save(&knob->schedule));
}

bool knob_restore(struct knob *knob, const json_t *saved, uint64_t unread) {
    const tern_knob_ *declared = knob->declared;
    const bool restored = schedule_restore(&knob->schedule, json_object_get(saved, "changes"),
                                           declared->least, declared->most);
    if (!restored)
        schedule_set(&knob->schedule, 0, knob->start);
    const int64_t best = knob_best(knob);
    schedule_set(&knob->schedule, unread, knob->fixed ? knob->start : best);
    return restored && knob_best(knob) == best && field_whole(saved, "least") == declared->least &&
           field_whole(saved, "most") == declared->most &&
           field_flag(saved, "fixed") == knob->fixed;
}
