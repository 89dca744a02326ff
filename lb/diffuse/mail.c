/* Turns records into one message for each receiver, and back. */
#include "lb/diffuse/state.h"

void lb_post(lb_diffuse *d, int32_t to, const lb_record *record) {
    lb_mail *mail = &d->mail;
    if (mail->outbox.count == mail->room) {
        const size_t room = 2 * mail->room + 4;
        lb_record *items = lb_diffuse_array(d, mail->outbox.items, room, sizeof *items);
        if (!items)
            return;
        mail->outbox.items = items;
        int32_t *addresses = lb_diffuse_array(d, mail->addresses, room, sizeof *addresses);
        if (!addresses)
            return;
        mail->addresses = addresses;
        mail->room = room;
    }
    mail->addresses[mail->outbox.count] = to;
    mail->outbox.items[mail->outbox.count++] = *record;
}

void lb_free_mail(lb_mail *mail) {
    free(mail->inbox.items);
    free(mail->outbox.items);
    free(mail->addresses);
    free(mail->sent.items);
    free(mail->messages);
    *mail = (lb_mail){};
}

static lb_records merge(lb_diffuse *d, lb_messages received, lb_keyed *order) {
    const lb_records own = d->mail.own;
    size_t count = own.count;
    for (uint32_t i = 0; i < received.count; i++) {
        order[i] = (lb_keyed){(uint32_t)received.items[i].rank, i};
        count += received.items[i].size / sizeof(lb_record);
    }
    lb_sort(order, received.count, order + received.count);
    lb_records inbox = {lb_diffuse_array(d, nullptr, count, sizeof(lb_record)), 0};
    if (!inbox.items)
        return inbox;
    for (; inbox.count < own.count; inbox.count++)
        inbox.items[inbox.count] = own.items[inbox.count];
    for (size_t i = 0; i < received.count; i++) {
        const lb_message *message = &received.items[order[i].id];
        memcpy(inbox.items + inbox.count, message->data, message->size);
        inbox.count += message->size / sizeof(lb_record);
    }
    return inbox;
}

void lb_open_mail(lb_diffuse *d, lb_messages received) {
    lb_records inbox = {};
    if (received.count + d->mail.own.count > 0) {
        lb_keyed *order = lb_diffuse_array(d, nullptr, 2 * received.count, sizeof *order);
        if (order)
            inbox = merge(d, received, order);
        free(order);
    }
    lb_free_mail(&d->mail);
    d->mail.inbox = inbox;
}

static size_t bundle(lb_diffuse *d, lb_keyed *order) {
    lb_mail *mail = &d->mail;
    const size_t count = mail->outbox.count;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (lb_keyed){(uint32_t)mail->addresses[i], i};
    lb_sort(order, count, order + count);
    size_t messages = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && order[end].key == order[first].key; end++)
            mail->sent.items[end] = mail->outbox.items[order[end].id];
        const lb_records part = {mail->sent.items + first, end - first};
        const int32_t to = (int32_t)order[first].key;
        if (to == d->rank)
            mail->own = part;
        else
            mail->messages[messages++] =
                (lb_message){to, part.count * sizeof(lb_record), part.items};
    }
    return messages;
}

lb_messages lb_send_mail(lb_diffuse *d) {
    lb_mail *mail = &d->mail;
    const size_t count = mail->outbox.count;
    size_t messages = 0;
    if (count > 0) {
        lb_keyed *order = lb_diffuse_array(d, nullptr, 2 * count, sizeof *order);
        mail->sent = (lb_records){lb_diffuse_array(d, nullptr, count, sizeof(lb_record)), count};
        mail->messages = lb_diffuse_array(d, nullptr, count, sizeof *mail->messages);
        if (order && mail->sent.items && mail->messages)
            messages = bundle(d, order);
        free(order);
    }
    free(mail->inbox.items);
    free(mail->outbox.items);
    free(mail->addresses);
    *mail = (lb_mail){.sent = mail->sent, .messages = mail->messages, .own = mail->own};
    return (lb_messages){mail->messages, messages};
}
