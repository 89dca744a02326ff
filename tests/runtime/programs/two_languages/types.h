/* A program of several files: a shop in C, and its client in C++. */
#ifndef TESTS_TYPES_H
#define TESTS_TYPES_H

#include <tern.h>

struct order {
    tern_ref client;
    int quantity;
};

#define SHOP_ENTRIES(X) X(SIGNAL, shop_open) X(MESSAGE, shop_sell, struct order)
#define CLIENT_ENTRIES(X)              \
    X(MESSAGE, client_order, tern_ref) \
    X(GATHER, client_pay, long)        \
    X(MESSAGE, client_total, long)     \
    X(ARRAY, client_dearest, long)     \
    X(PLACE, client_place)             \
    X(VERSION, 2)

#ifdef __cplusplus
extern "C" {
#endif
TERN_DECLARE(shop, SHOP_ENTRIES);
TERN_DECLARE(client, CLIENT_ENTRIES);
extern const long *price;
#ifdef __cplusplus
}
#endif

#endif
