// Reading numbers from text.
#pragma once

#include <inttypes.h>

#include "decimal.h"

static const char *skip_sign(const char *text, bool *is_negative) {
  *is_negative = *text == '-';
  return text + (*text == '-' || *text == '+');
}

static const char *skip_spaces(const char *text) {
  while (isspace(*text)) text++;
  return text;
}

static bool has_hex_prefix(const char *text) { return text[0] == '0' && (text[1] | 32) == 'x'; }

__attribute__((noinline)) static uint64_t read_integer(const char *text, char **end, int base, bool is_signed) {
  if (end) *end = (char *)text;
  if (base < 0 || base == 1 || base > 36) return errno = EINVAL, 0;
  bool is_negative, overflows = false;
  const char *at = skip_sign(skip_spaces(text), &is_negative);
  if ((base == 0 || base == 16) && has_hex_prefix(at) && digit_value(at[2]) < 16) at += 2, base = 16;
  if (base == 0) base = *at == '0' ? 8 : 10;
  uint64_t value = 0, most = is_signed ? (uint64_t)INT64_MAX + is_negative : UINT64_MAX;
  for (unsigned digit; (digit = digit_value(*at)) < base; at++) {
    overflows |= __builtin_mul_overflow(value, (uint64_t)base, &value) | __builtin_add_overflow(value, digit, &value);
    if (end) *end = (char *)at + 1;
  }
  if (overflows || value > most) return errno = ERANGE, most;
  return is_negative ? -value : value;
}

// Newer versions of the host's headers rename these.
#define READS_INTEGER(Type, name, is_signed)                                                                   \
  PUBLIC Type own_##name(const char *, char **, int) __asm__(#name);                                           \
  Type own_##name(const char *text, char **end, int base) { return read_integer(text, end, base, is_signed); } \
  PUBLIC Type __isoc23_##name(const char *text, char **end, int base) { return read_integer(text, end, base, is_signed); }
READS_INTEGER(long, strtol, true)
READS_INTEGER(long long, strtoll, true)
READS_INTEGER(intmax_t, strtoimax, true)
READS_INTEGER(unsigned long, strtoul, false)
READS_INTEGER(unsigned long long, strtoull, false)
READS_INTEGER(uintmax_t, strtoumax, false)

// A binary floating-point format: the bits of its fraction, and its largest exponent.
typedef struct {
  int fraction, most;
} Format;

static inline uint64_t infinity(Format format) { return (uint64_t)(2 * format.most + 1) << format.fraction; }

// The bits of the number nearest to `d` * 2^exponent. `d` is not zero.
static uint64_t nearest(Decimal *d, int exponent, Format format) {
  // Bring it into [0.5, 1). Three bits are less than a digit, so no step goes too far.
  for (int step; d->point > 0; exponent += step) scale(d, -(step = d->point > 1 ? 3 * d->point - 3 : 1));
  for (int step; d->point < 0 || d->digits[0] < 5; exponent -= step) scale(d, step = d->point < 0 ? -3 * d->point : 1);

  int biased = exponent - 1 + format.most, lost = biased < 1 ? 1 - biased : 0;
  if (lost > format.fraction + 2) return errno = ERANGE, 0;
  if (biased > 2 * format.most) return errno = ERANGE, infinity(format);
  scale(d, format.fraction + 1 - lost);
  uint64_t mantissa = 0;
  for (int i = 0; i < d->point; i++) mantissa = mantissa * 10 + digit_at(d, i);
  // The leading bit adds one to the exponent, and so does a carry out of the mantissa.
  uint64_t bits = ((uint64_t)(biased - 1 + lost) << format.fraction) + mantissa + rounds_up(d, d->point);
  bool is_tiny = bits >> format.fraction == 0 && (d->count > d->point || d->is_cut);
  if (is_tiny || bits == infinity(format)) errno = ERANGE;
  return bits;
}

// Reads what follows the letter `mark`, if that is an exponent.
static int read_exponent(const char **text, char mark) {
  bool is_negative;
  const char *at = (**text | 32) == mark ? skip_sign(*text + 1, &is_negative) : "";
  if (digit_value(*at) >= 10) return 0;
  int value = 0;
  for (; digit_value(*at) < 10; at++) value = least(value * 10 + *at - '0', 1 << 26);
  *text = at;
  return is_negative ? -value : value;
}

// Reads a number without a sign, and leaves `*text` alone if there is none.
static uint64_t read_magnitude(const char **text, Format format) {
  const char *at = *text;
  if (strncasecmp(at, "inf", 3) == 0) return *text += strncasecmp(at, "infinity", 8) ? 3 : 8, infinity(format);
  if (strncasecmp(at, "nan", 3) == 0) {
    *text = at += 3;
    if (*at == '(')
      for (at++; isalnum(*at) || *at == '_';) at++;
    if (at != *text && *at == ')') *text = at + 1;
    return infinity(format) | 1ull << (format.fraction - 1);
  }

  bool is_hex = has_hex_prefix(at) && digit_value(at[2 + (at[2] == '.')]) < 16, has_point = false;
  if (is_hex) at += 2;
  else if (digit_value(at[*at == '.']) >= 10) return 0;
  Decimal d;
  d.count = d.point = d.is_cut = 0;
  uint64_t hex = 0;
  int exponent = 0;
  for (unsigned digit; (digit = digit_value(*at)) < (is_hex ? 16 : 10) || (*at == '.' && !has_point); at++) {
    if (*at == '.') {
      has_point = true;
    } else if (is_hex) {
      // Beyond sixty bits, it matters only whether a digit is zero.
      if (hex >> 60) hex |= digit != 0, exponent += 4;
      else hex = hex * 16 + digit;
      exponent -= 4 * has_point;
    } else if (d.count || digit) {
      if (d.count < MOST_DIGITS) d.digits[d.count++] = digit;
      else d.is_cut |= digit != 0;
      d.point += !has_point;
    } else {
      d.point -= has_point;
    }
  }
  *(is_hex ? &exponent : &d.point) += read_exponent(&at, is_hex ? 'p' : 'e');
  *text = at;
  prepend(&d, hex);
  if (!d.count) return 0;
  if (d.point < -400 || d.point > 400) return errno = ERANGE, d.point < 0 ? 0 : infinity(format);
  return nearest(&d, exponent, format);
}

__attribute__((noinline)) static uint64_t read_float(const char *text, char **end, Format format) {
  bool is_negative;
  const char *start = skip_sign(skip_spaces(text), &is_negative), *at = start;
  uint64_t bits = read_magnitude(&at, format);
  if (end) *end = (char *)(at == start ? text : at);
  // The sign is the bit above the exponent.
  return is_negative && at != start ? bits + infinity(format) + (1ull << format.fraction) : bits;
}

PUBLIC double strtod(const char *text, char **end) {
  return (union { uint64_t bits; double value; }){read_float(text, end, (Format){52, 1023})}.value;
}

PUBLIC float strtof(const char *text, char **end) {
  return (union { uint32_t bits; float value; }){read_float(text, end, (Format){23, 127})}.value;
}

PUBLIC long double strtold(const char *text, char **end) { return strtod(text, end); }
PUBLIC double atof(const char *text) { return strtod(text, NULL); }
PUBLIC int atoi(const char *text) { return read_integer(text, NULL, 10, true); }
PUBLIC long atol(const char *text) { return read_integer(text, NULL, 10, true); }
PUBLIC long long atoll(const char *text) { return read_integer(text, NULL, 10, true); }
