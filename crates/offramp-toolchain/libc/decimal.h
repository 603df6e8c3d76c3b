// Exact decimal numbers, through which floating-point numbers are printed and read.
#pragma once

#include "common.h"

enum {
  // Halfway between two doubles has at most 768 significant digits.
  MOST_DIGITS = 800,
  // A digit shifted this far, with its carry, fits in 64 bits and gains at most 18 digits.
  MOST_SHIFT = 59,
  GAINED_DIGITS = 18,
};

// The value is 0.DIGITS * 10^point, with no zero at either end. Zero has no digits.
typedef struct {
  int count, point;
  // Whether digits that are not zero were dropped from the end.
  bool is_cut;
  unsigned char digits[MOST_DIGITS + GAINED_DIGITS];
} Decimal;

static void trim(Decimal *d) {
  for (; d->count > MOST_DIGITS; d->count--) d->is_cut |= d->digits[d->count - 1];
  while (d->count && !d->digits[d->count - 1]) d->count--;
}

// Gives the value `carry` * 10^point to an empty number, or puts it before the digits.
static void prepend(Decimal *d, uint64_t carry) {
  int gained = 0;
  for (uint64_t rest = carry; rest; rest /= 10) gained++;
  memmove(d->digits + gained, d->digits, d->count);
  for (int i = gained; i--; carry /= 10) d->digits[i] = carry % 10;
  d->count += gained, d->point += gained;
  trim(d);
}

static void multiply_by_two(Decimal *d, int times) {
  uint64_t carry = 0;
  for (int i = d->count; i--; carry /= 10) d->digits[i] = (carry += (uint64_t)d->digits[i] << times) % 10;
  prepend(d, carry);
}

static void divide_by_two(Decimal *d, int times) {
  uint64_t rest = 0;
  int written = 0;
  for (int read = 0; (read < d->count || rest) && written < MOST_DIGITS; read++) {
    rest = rest * 10 + (read < d->count ? d->digits[read] : 0);
    if (written || rest >> times)
      d->digits[written++] = rest >> times;
    else
      d->point--;
    rest &= (1ull << times) - 1;
  }
  d->is_cut |= rest != 0;
  d->count = written;
  trim(d);
}

// Multiplies by 2^exponent.
__attribute__((noinline)) static void scale(Decimal *d, int exponent) {
  for (int step; exponent > 0; exponent -= step) multiply_by_two(d, step = least(exponent, MOST_SHIFT));
  for (int step; exponent < 0; exponent += step) divide_by_two(d, step = least(-exponent, MOST_SHIFT));
}

static inline int digit_at(const Decimal *d, int position) {
  return position >= 0 && position < d->count ? d->digits[position] : 0;
}

// Whether keeping only that many digits rounds up, with ties going to even.
static bool rounds_up(const Decimal *d, int kept) {
  int next = digit_at(d, kept);
  if (next != 5) return next > 5;
  return kept + 1 < d->count || d->is_cut || digit_at(d, kept - 1) % 2;
}

static void round_to(Decimal *d, int kept) {
  if (kept >= d->count) return;
  bool carry = rounds_up(d, kept);
  d->count = kept < 0 ? 0 : kept;
  for (int i = d->count; carry && i--;) carry = (d->digits[i] = (d->digits[i] + 1) % 10) == 0;
  prepend(d, carry);
}
