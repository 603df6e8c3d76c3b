// The client's side of a port. The lanes that open one take every step together.
//
// One elected lane reads and writes the mailboxes. The others meet it before it hands the packet
// over and after it has it back, which orders their slots with its release and acquire.
#pragma once

#include "machine.h"

// An open port. It is passed by value, so that it stays in registers.
typedef union {
  struct {
    uint32_t lanes;
    uint32_t index : 30;
    uint32_t owned : 1;
    uint32_t received : 1;
  };
  uint64_t bits;
} Port;

enum { SLOT_WORDS = SLOT_BYTES / 8 };

INLINE uint64_t *packet_of(uint32_t index) {
  return __offramp_link->packets + (size_t)index * (1 + LANES) * SLOT_WORDS;
}

// The client alone writes its own bit, under the port's lock.
INLINE _Bool is_ours(const uint32_t *server_bit, uint32_t own_bit) {
  uint32_t seen = load_acquire(server_bit);
  if (seen == (STOPPED | !own_bit)) __builtin_trap();
  return (seen & 1) == own_bit;
}

// Warps start at different ports, but at low ones, which the server scans more often.
INLINE uint32_t claim(uint32_t opcode, uint32_t lanes) {
  const struct Link *link = __offramp_link;
  uint32_t ports = link->ports, delay = 0;
  uint32_t index = __nvvm_read_ptx_sreg_smid() + __nvvm_read_ptx_sreg_warpid() * __nvvm_read_ptx_sreg_nsmid();
  for (uint32_t tries = 1;; index++, tries++) {
    if (index >= ports) index %= ports;
    if (!load_on_device(&link->locks[index]) && try_lock(&link->locks[index])) {
      // Its last client may have left before the server was done.
      if (is_ours(&link->server_bits[index], load_on_device(&link->own_bits[index]))) break;
      unlock(&link->locks[index]);
    }
    if (tries >= ports) delay = pause(delay), tries = 0;
  }
  if (load_relaxed(&link->departures[index])) store_release(&link->departures[index], 0);
  *(struct Header *)packet_of(index) = (struct Header){opcode, lanes};
  return index;
}

INLINE void await(uint32_t index) {
  const uint32_t *server_bit = &__offramp_link->server_bits[index];
  uint32_t own_bit = load_on_device(&__offramp_link->own_bits[index]);
  for (uint32_t delay = 0; !is_ours(server_bit, own_bit);) delay = pause(delay);
}

INLINE void flip(uint32_t index) {
  const struct Link *link = __offramp_link;
  uint32_t flipped = load_on_device(&link->own_bits[index]) ^ 1;
  store_on_device(&link->own_bits[index], flipped);
  store_release(&link->client_bits[index], flipped);
}

INLINE void leave(uint32_t index, _Bool owned) {
  if (!owned) {
    uint32_t *any = __offramp_link->has_departures;
    if (!load_relaxed(any)) store_release(any, 1);
    store_release(&__offramp_link->departures[index], 1);
  }
  unlock(&__offramp_link->locks[index]);
}

static uint32_t SOLO(claim)(uint32_t opcode, uint32_t lanes) { return claim(opcode, lanes); }
static void SOLO(await)(uint32_t index) { await(index); }
static void SOLO(flip)(uint32_t index) { flip(index); }
static void SOLO(leave)(uint32_t index, _Bool owned) { leave(index, owned); }

INLINE uint32_t leader(uint32_t lanes) { return __builtin_ctz(lanes); }
INLINE _Bool is_leader(Port port) { return lane() == leader(port.lanes); }
INLINE uint64_t *slot_of(Port port) { return packet_of(port.index) + (1 + lane()) * SLOT_WORDS; }

INLINE Port open_port(uint32_t opcode) {
  Port port = {.lanes = active_lanes(), .owned = 1};
  uint32_t index = is_leader(port) ? __offramp_solo_claim(opcode, port.lanes) : 0;
  __nvvm_bar_warp_sync(port.lanes);
  port.index = __nvvm_shfl_sync_idx_i32(port.lanes, index, leader(port.lanes), 31);
  return port;
}

INLINE Port hand_over(Port port) {
  __nvvm_bar_warp_sync(port.lanes);
  if (is_leader(port)) __offramp_solo_flip(port.index);
  port.owned = port.received = 0;
  return port;
}

// After this the lane may fill its slot, and must then hand the packet over.
INLINE Port begin_send(Port port) {
  if (port.owned) return port;
  if (is_leader(port)) __offramp_solo_await(port.index);
  __nvvm_bar_warp_sync(port.lanes);
  port.owned = 1;
  return port;
}

// After this the lane may read its slot.
INLINE Port receive(Port port) {
  port = begin_send(port.owned ? hand_over(port) : port);
  port.received = 1;
  return port;
}

INLINE void close_port(Port port) {
  // A lane that unlocked late would free the port's next holder.
  __nvvm_bar_warp_sync(port.lanes);
  if (is_leader(port)) __offramp_solo_leave(port.index, port.owned);
}
