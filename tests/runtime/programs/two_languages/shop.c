#include "types.h"

TERN_CONFIG(price, long);

struct shop {
    int sales;
};
TERN_DEFINE(shop, SHOP_ENTRIES);

static void shop_serialise(struct shop *self, tern_archive *archive) {
    tern_value(archive, &self->sales);
}

static void shop_open(struct shop *self) {
    self->sales = 0;
}

static void shop_sell(struct shop *self, const struct order *order) {
    self->sales++;
    tern_send_tagged(client_pay, order->client, 0, &(long){order->quantity * *price});
}

static void start(int argc, char **argv) {
    (void)argc, (void)argv;
    tern_configure(price, &(long){5});
    const tern_ref shop = tern_at(tern_create_signal(shop_open, tern_grid(1)), 0);
    tern_create(client_order, tern_grid(4), &shop);
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
