// <locale.h> and the functions that take a locale. There is only "C".
#pragma once

#include <locale.h>
#include <time.h>
#include <wchar.h>

#include "common.h"

static struct __locale_struct only_locale;

static bool is_known(const char *name) { return !*name || !strcmp(name, "C") || !strcmp(name, "POSIX"); }

PUBLIC char *setlocale(int category, const char *name) { return !name || is_known(name) ? "C" : NULL; }
PUBLIC locale_t newlocale(int mask, const char *name, locale_t base) { return is_known(name) ? &only_locale : (errno = ENOENT, NULL); }
PUBLIC locale_t duplocale(locale_t locale) { return &only_locale; }
PUBLIC void freelocale(locale_t locale) {}
PUBLIC locale_t uselocale(locale_t locale) { return LC_GLOBAL_LOCALE; }

PUBLIC struct lconv *localeconv(void) {
  enum { NONE = CHAR_MAX };
  static struct lconv conventions = {".",  "",   "",   "",   "",   "",   "",   "",   "",   "",   NONE, NONE,
                                     NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE};
  return &conventions;
}

#define WITHOUT_PARENTHESES(...) __VA_ARGS__
#define IN_LOCALE(Result, name, parameters, arguments)                                           \
  PUBLIC Result own_##name##_l(WITHOUT_PARENTHESES parameters, locale_t) __asm__(#name "_l");    \
  Result own_##name##_l(WITHOUT_PARENTHESES parameters, locale_t locale) { return name arguments; }
#define CLASS(name) IN_LOCALE(int, name, (int c), (c))
#define READS_FLOAT(Type, name) IN_LOCALE(Type, name, (const char *text, char **end), (text, end))
#define READS_INTEGER(Type, name) IN_LOCALE(Type, name, (const char *text, char **end, int base), (text, end, base))

CLASS(isalnum) CLASS(isalpha) CLASS(isblank) CLASS(iscntrl) CLASS(isdigit) CLASS(isgraph) CLASS(islower)
CLASS(isprint) CLASS(ispunct) CLASS(isspace) CLASS(isupper) CLASS(isxdigit) CLASS(tolower) CLASS(toupper)
READS_FLOAT(float, strtof) READS_FLOAT(double, strtod) READS_FLOAT(long double, strtold)
READS_INTEGER(long, strtol) READS_INTEGER(unsigned long, strtoul)
READS_INTEGER(long long, strtoll) READS_INTEGER(unsigned long long, strtoull)
IN_LOCALE(int, strcoll, (const char *a, const char *b), (a, b))
IN_LOCALE(size_t, strxfrm, (char *to, const char *from, size_t size), (to, from, size))
IN_LOCALE(size_t, strftime, (char *text, size_t room, const char *format, const struct tm *parts), (text, room, format, parts))

PUBLIC int wctob(wint_t c) { return c < 128 ? c : EOF; }
PUBLIC wint_t btowc(int c) { return (unsigned)c < 128 ? c : WEOF; }

PUBLIC size_t wcslen(const wchar_t *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}
