// snprintf and its kin. The host formats for the functions that print.
#pragma once

#include "decimal.h"

typedef struct {
  char *text;
  size_t room, length;
} Sink;

typedef struct {
  bool left, zeros, alternate;
  // What stands before a number that is not negative, if anything.
  char plus;
  char kind;
  int width, precision;
} Field;

static void put(Sink *sink, char character) {
  if (sink->length + 1 < sink->room) sink->text[sink->length] = character;
  sink->length++;
}

__attribute__((noinline)) static void repeat(Sink *sink, char character, int64_t count) {
  while (count-- > 0) put(sink, character);
}

__attribute__((noinline)) static void put_text(Sink *sink, const char *text, size_t length) {
  while (length--) put(sink, *text++);
}

// Starts a field whose body is `length` long, and returns how many spaces must follow it.
static int64_t open_field(Sink *sink, Field field, char sign, const char *prefix, int64_t length) {
  int64_t padding = field.width - length - (sign != 0) - strlen(prefix);
  if (!field.left && !field.zeros) repeat(sink, ' ', padding);
  repeat(sink, sign, sign != 0);
  put_text(sink, prefix, strlen(prefix));
  if (!field.left && field.zeros) repeat(sink, '0', padding);
  return field.left ? padding : 0;
}

static void put_plain(Sink *sink, Field field, char sign, const char *text, size_t length) {
  field.zeros = false;
  int64_t after = open_field(sink, field, sign, "", length);
  put_text(sink, text, length);
  repeat(sink, ' ', after);
}

static inline char numeral(unsigned digit, char kind) {
  return digit < 10 ? '0' + digit : (kind & 32 | 'A') + digit - 10;
}

// Writes at least `fewest` digits so that they end at `end`, and returns their start.
static char *spell(char *end, uint64_t value, unsigned base, char kind, int fewest) {
  for (; value || fewest > 0; value /= base, fewest--) *--end = numeral(value % base, kind);
  return end;
}

static void put_integer(Sink *sink, Field field, char sign, uint64_t value) {
  char room[24], *end = room + sizeof room;
  unsigned base = field.kind == 'o' ? 8 : (field.kind | 32) == 'x' ? 16 : 10;
  char *start = spell(end, value, base, field.kind, 0);
  int64_t zeros = (field.precision < 0 ? 1 : field.precision) - (end - start);
  if (zeros <= 0) zeros = field.alternate && base == 8;
  const char *prefix = !field.alternate || base != 16 || !value ? "" : field.kind == 'X' ? "0X" : "0x";
  field.zeros &= field.precision < 0;
  int64_t after = open_field(sink, field, sign, prefix, zeros + (end - start));
  repeat(sink, '0', zeros);
  put_text(sink, start, end - start);
  repeat(sink, ' ', after);
}

// Writes the digits from position `first`, with the point after `whole` of them.
static void put_digits(Sink *sink, Field field, char sign, const Decimal *d, int first, int whole,
                       int exponent) {
  char room[8], *end = room + sizeof room, *suffix = end;
  bool is_hex = (field.kind | 32) == 'a', has_point = field.precision > 0 || field.alternate;
  if ((field.kind | 32) != 'f') {
    suffix = spell(end, exponent < 0 ? -exponent : exponent, 10, 0, is_hex ? 1 : 2);
    *--suffix = exponent < 0 ? '-' : '+';
    *--suffix = is_hex ? field.kind + ('p' - 'a') : field.kind;
  }
  const char *prefix = !is_hex ? "" : field.kind == 'A' ? "0X" : "0x";
  int64_t digits = (int64_t)whole + field.precision;
  int64_t after = open_field(sink, field, sign, prefix, digits + has_point + (end - suffix));
  for (int64_t i = 0; i < digits; i++) {
    put(sink, numeral(digit_at(d, first + least(i, 1 << 20)), field.kind));
    if (i + 1 == whole && has_point) put(sink, '.');
  }
  put_text(sink, suffix, end - suffix);
  repeat(sink, ' ', after);
}

static void put_float(Sink *sink, Field field, double value) {
  uint64_t bits = (union { double value; uint64_t bits; }){value}.bits;
  uint64_t mantissa = bits & ((1ull << 52) - 1);
  int biased = bits >> 52 & 0x7ff, exponent = (biased ? biased : 1) - 1023;
  char sign = bits >> 63 ? '-' : field.plus, style = field.kind | 32;
  if (biased == 0x7ff)
    return put_plain(sink, field, sign, &"INFinfNANnan"[(mantissa ? 6 : 0) + (field.kind & 32 ? 3 : 0)], 3);
  mantissa |= (uint64_t)(biased != 0) << 52;

  Decimal d;
  d.count = d.point = d.is_cut = 0;
  int first = 0, whole = 1;
  if (style == 'a') {
    if (field.precision < 0) field.precision = 13 - __builtin_ctzll(mantissa | 1ull << 52) / 4;
    int dropped = field.precision < 13 ? 52 - 4 * field.precision : 0;
    if (dropped) mantissa += (1ull << (dropped - 1)) - 1 + (mantissa >> dropped & 1);
    for (; d.count < 14; d.count++) d.digits[d.count] = mantissa >> (52 - 4 * d.count) & 15;
    if (value == 0) exponent = 0;
  } else {
    prepend(&d, mantissa);
    if (mantissa) scale(&d, exponent - 52);
    if (field.precision < 0) field.precision = 6;
    if (style == 'g' && field.precision > 0) field.precision--;
    round_to(&d, least(field.precision, 1 << 20) + (style == 'f' ? d.point : 1));
    exponent = d.count ? d.point - 1 : 0;
    if (style == 'g') {
      bool is_fixed = exponent >= -4 && exponent <= field.precision;
      if (!field.alternate) field.precision = d.count - 1;
      if (is_fixed) field.precision -= exponent;
      if (field.precision < 0) field.precision = 0;
      field.kind -= is_fixed ? 'g' - 'f' : 'g' - 'e';
    }
    if ((field.kind | 32) == 'f') whole = d.point > 0 ? d.point : 1, first = d.point - whole;
  }
  put_digits(sink, field, sign, &d, first, whole, exponent);
}

static int read_count(const char **format) {
  int64_t count = 0;
  for (; digit_value(**format) < 10; ++*format) count = least(count * 10 + **format - '0', INT_MAX);
  return count;
}

// Reads a length modifier, and gives the size of the integer that it stands for.
static int read_size(const char **format) {
  int size = sizeof(int);
  for (; **format && strchr("hlLqjzt", **format); ++*format) size = **format == 'h' ? size / 2 : 8;
  return size;
}

PUBLIC int vsnprintf(char *text, size_t room, const char *format, va_list list) {
  Sink sink = {text, room};
  bool is_refused = false;
  while (*format && !is_refused) {
    if (*format++ != '%') {
      put(&sink, format[-1]);
      continue;
    }
    Field field = {.precision = -1};
    for (; *format && strchr("-0#+ '", *format); format++) {
      field.left |= *format == '-', field.zeros |= *format == '0', field.alternate |= *format == '#';
      if (*format == '+' || (*format == ' ' && !field.plus)) field.plus = *format;
    }
    field.width = *format == '*' ? format++, va_arg(list, int) : read_count(&format);
    if (field.width < 0) field.left = true, field.width = -(unsigned)field.width;
    if (*format == '.') field.precision = *++format == '*' ? format++, va_arg(list, int) : read_count(&format);
    int unused_bits = 64 - 8 * read_size(&format);

    switch (field.kind = *format++) {
      case '%':
        put(&sink, '%');
        break;
      case 'c':
        put_plain(&sink, field, 0, &(char){va_arg(list, int)}, 1);
        break;
      case 's': {
        const char *string = va_arg(list, char *) ?: "(null)";
        put_plain(&sink, field, 0, string, strnlen(string, field.precision < 0 ? SIZE_MAX : field.precision));
        break;
      }
      case 'p':
        field.kind = 'x', field.alternate = true, unused_bits = 0;
      case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': {
        uint64_t high = (unused_bits ? va_arg(list, unsigned) : va_arg(list, uint64_t)) << unused_bits;
        bool is_signed = field.kind == 'd' || field.kind == 'i', is_negative = is_signed && high >> 63;
        if (format[-1] == 'p' && !high)
          put_plain(&sink, field, 0, "(nil)", 5);
        else
          put_integer(&sink, field, is_negative ? '-' : is_signed ? field.plus : 0,
                      (is_negative ? -high : high) >> unused_bits);
        break;
      }
      case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        put_float(&sink, field, va_arg(list, double));
        break;
      default:
        is_refused = true;
    }
  }
  if (room) text[least(sink.length, room - 1)] = 0;
  if (is_refused || sink.length > INT_MAX) return errno = is_refused ? EINVAL : EOVERFLOW, -1;
  return sink.length;
}

PUBLIC int vsprintf(char *text, const char *format, va_list list) { return vsnprintf(text, SIZE_MAX, format, list); }
VARIADIC(snprintf, (char *text, size_t room, const char *format, ...), format, vsnprintf(text, room, format, list))
VARIADIC(sprintf, (char *text, const char *format, ...), format, vsnprintf(text, SIZE_MAX, format, list))
