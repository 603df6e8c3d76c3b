// What <offramp/host_call.h> is built on. Programs name these, so their meaning is fixed for good.
#pragma once

#include "copy.h"
#include "port.h"

INLINE size_t least(size_t a, size_t b) { return a < b ? a : b; }

// The first packet holds the length and what fits beside it. Lanes go on until the longest is done.
INLINE Port send_bytes(Port port, const char *data, size_t bytes) {
  size_t done = 0, skip = sizeof(uint64_t);
  do {
    port = begin_send(port);
    if (skip) *slot_of(port) = bytes;
    size_t count = least(bytes - done, SLOT_BYTES - skip);
    __offramp_solo_copy((char *)slot_of(port) + skip, data + done, count);
    port = hand_over(port);
    done += count, skip = 0;
  } while (__nvvm_vote_any_sync(port.lanes, done < bytes));
  return port;
}

EXPORT uint64_t __offramp_port_open(uint32_t id) { return open_port(id).bits; }
EXPORT uint32_t __offramp_port_lanes(uint64_t port) { return (Port){.bits = port}.lanes; }
EXPORT uint64_t *__offramp_port_slot(uint64_t port) { return slot_of((Port){.bits = port}); }
EXPORT uint64_t __offramp_port_begin_send(uint64_t port) { return begin_send((Port){.bits = port}).bits; }
EXPORT uint64_t __offramp_port_end_send(uint64_t port) { return hand_over((Port){.bits = port}).bits; }
EXPORT uint64_t __offramp_port_recv(uint64_t port) { return receive((Port){.bits = port}).bits; }
EXPORT void __offramp_port_close(uint64_t port) { close_port((Port){.bits = port}); }

EXPORT uint64_t __offramp_port_send_bytes(uint64_t port, const void *data, size_t bytes) {
  return send_bytes((Port){.bits = port}, data, bytes).bits;
}

// `*bytes` is the room at first, and then the length that was sent. What does not fit is dropped.
EXPORT uint64_t __offramp_port_recv_bytes(uint64_t bits, char *data, size_t *bytes) {
  Port port = {.bits = bits};
  size_t room = *bytes, length = 0, done = 0, skip = sizeof(uint64_t);
  do {
    port = receive(port);
    if (skip) length = *slot_of(port);
    size_t count = least(length - done, SLOT_BYTES - skip);
    if (done < room) __offramp_solo_copy(data + done, (char *)slot_of(port) + skip, least(count, room - done));
    done += count, skip = 0;
  } while (__nvvm_vote_any_sync(port.lanes, done < length));
  *bytes = length;
  return port.bits;
}

EXPORT uint64_t __offramp_call(uint32_t id, const void *data, size_t bytes) {
  Port port = receive(send_bytes(open_port(id), data, bytes));
  uint64_t result = *slot_of(port);
  close_port(port);
  return result;
}

EXPORT void __offramp_post(uint32_t id, const void *data, size_t bytes) {
  close_port(send_bytes(open_port(id), data, bytes));
}
