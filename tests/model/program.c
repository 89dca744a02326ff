#include "program.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

uint64_t digest_of(const void *bytes, size_t size, uint64_t before) {
    return XXH3_64bits_withSeed(bytes, size, before);
}

uint64_t mix(uint64_t seed, int a, int b) {
    const uint64_t words[] = {seed, (uint64_t)a << 32 | (uint32_t)b};
    return digest_of(words, sizeof words, 0);
}

bool may_end_handler(const struct op *op) {
    return op->kind == OP_AWAIT || op->kind == OP_STEP || op->kind == OP_MARK ||
           op->kind == OP_QUIET;
}

bool is_sparse(const struct collection *collection) {
    return collection->layout == SPARSE || collection->layout == KEYED;
}

bool same_address(struct address a, struct address b) {
    return a.collection == b.collection && a.slot == b.slot;
}

void fill_words(const struct program *program, int op, uint64_t *words) {
    const uint64_t first = word_of(program, op, 0);
    for (int i = 0; i < program->ops[op].words; i++)
        words[i] = first * (2 * (uint64_t)i + 1);
}

uint64_t word_of(const struct program *program, int op, int position) {
    return mix(program->seed, op, position);
}

int burst_priority(int op, int position) {
    return (3 * position + op) % BURST - BURST / 2;
}

int64_t term_of(const struct program *program, int round, int actor, int item) {
    const uint64_t shared = mix(program->seed, MAX_OPS + round, item);
    const uint64_t own = mix(shared, actor, 0);
    switch (program->rounds[round].combine) {
    case AND:
    case OR: /* mostly equal bits, or every result would be all zeros or all ones */
        return (int64_t)(shared ^ (UINT64_C(1) << own % 64));
    case XOR:
    case PRODUCT:
        return (int64_t)(own | 1);
    default: {
        const int64_t size = (int64_t)((own >> (12 + own % 8)) << (own / 8 % 4));
        return own & 32 ? -size : size;
    }
    }
}

double as_real(const struct program *program, int round, int64_t term) {
    return ldexp((double)term, (int)(mix(program->seed, MAX_OPS + round, NONE) % 1200) - 600);
}

const char *op_name(enum op_kind kind) {
#define OP_NAME(name) #name,
    static const char *const names[] = {OP_KINDS(OP_NAME)};
    return names[kind];
}

static void print_address(FILE *out, const char *prefix, struct address address) {
    if (address.slot == EVERY)
        fprintf(out, "%sc%d[*]", prefix, address.collection);
    else if (address.collection != NONE)
        fprintf(out, "%sc%d[%d]", prefix, address.collection, address.slot);
}

void print_op(FILE *out, const struct program *program, int op) {
    const struct op *o = &program->ops[op];
    fprintf(out, "op %d: actor %d", op, o->actor);
    print_address(out, " at ", program->scripts[o->actor].home);
    fprintf(out, " %s", op_name(o->kind));
    print_address(out, " to ", o->to);
    fprintf(out, " (form %d, words %d, number %d, subject %d)\n", o->form, o->words, o->number,
            o->subject);
}

void print_program(FILE *out, const struct program *program) {
    for (int i = 0; i < program->collection_count; i++) {
        const struct collection *c = &program->collections[i];
        fprintf(out, "c%d: layout %d, %d axes, %d slots, beside %d\n", i, c->layout, c->axes,
                c->slots, c->beside);
    }
    for (int i = 0; i < program->round_count; i++) {
        const struct round *r = &program->rounds[i];
        fprintf(out, "round %d: c%d, series %d, tagging %d, tag %" PRId64 ", combine %d, %d items",
                i, r->collection, r->series, r->tagging, r->tag, r->combine, r->items);
        print_address(out, " to ", r->to);
        fputc('\n', out);
    }
    for (int op = 0; op < program->op_count; op++)
        print_op(out, program, op);
}
