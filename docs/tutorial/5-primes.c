/* Tasks count the primes below a million. */
#include <stdio.h>
#include <tern.h>

struct range {
    long first, end;
};

struct counter {
    long primes;
};

#define COUNTER_ENTRIES(X)        \
    X(SIGNAL, counter_init)       \
    X(MESSAGE, counter_add, long) \
    X(SIGNAL, counter_finish)     \
    X(MESSAGE, counter_report, long)
TERN_OBJECT(counter, COUNTER_ENTRIES);
TERN_TASK(search, struct range);
TERN_CONFIG(counters, tern_collection);

static bool is_prime(long n) {
    for (long divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return true;
}

static void search(const struct range *r) {
    if (r->end - r->first > 2000) {
        const long middle = (r->first + r->end) / 2;
        tern_spawn(search, &(struct range){r->first, middle});
        tern_spawn(search, &(struct range){middle, r->end});
        return;
    }
    long primes = 0;
    for (long n = r->first; n < r->end; n++)
        primes += is_prime(n);
    tern_send(counter_add, tern_here(*counters), &primes);
}

static void counter_serialise(struct counter *c, tern_archive *archive) {
    tern_value(archive, &c->primes);
}

static void counter_init(struct counter *c) {
    c->primes = 0;
}

static void counter_add(struct counter *c, const long *primes) {
    c->primes += *primes;
}

static void counter_finish(struct counter *c) {
    tern_reduce(counter_report, tern_at(*counters, 0), TERN_SUM, &c->primes);
}

static void counter_report(struct counter *c, const long *primes) {
    (void)c;
    printf("%ld primes\n", *primes);
}

static void start(int argc, char **argv) {
    (void)argc, (void)argv;
    const tern_collection each = tern_create_signal(counter_init, tern_each_rank());
    tern_configure(counters, &each);
    tern_spawn(search, &(struct range){2, 1000000});
    tern_when_quiet(tern_callback_to(counter_finish, tern_all(each)));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
