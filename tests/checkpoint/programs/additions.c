/* What a later build of a program might add. Its names come first and last in any order, so every
 * number that Tern gives to the program's own declarations shifts. */
#include <tern.h>

struct aardvark {
    int legs;
};

#define AARDVARK_ENTRIES(X) X(MESSAGE, aardvark_grow, int) X(SIGNAL, zzz_sleep)
TERN_OBJECT(aardvark, AARDVARK_ENTRIES);
TERN_REDUCER(add_legs, int);
TERN_CONFIG(aardvark_settings, int);

static void aardvark_serialise(struct aardvark *aardvark, tern_archive *archive) {
    tern_value(archive, &aardvark->legs);
}

static void add_legs(int *into, const int *from) {
    *into += *from;
}

static void aardvark_grow(struct aardvark *aardvark, const int *legs) {
    add_legs(&aardvark->legs, legs);
}

static void zzz_sleep(struct aardvark *aardvark) {
    aardvark->legs = 0;
}
