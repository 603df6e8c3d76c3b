// <ctype.h>, in the "C" locale.
#pragma once

#include "common.h"

static inline bool within(int c, char first, char last) { return (unsigned)(c - first) <= last - first; }

PUBLIC int isdigit(int c) { return within(c, '0', '9'); }
PUBLIC int isupper(int c) { return within(c, 'A', 'Z'); }
PUBLIC int islower(int c) { return within(c, 'a', 'z'); }
PUBLIC int isalpha(int c) { return within(c | 32, 'a', 'z'); }
PUBLIC int isalnum(int c) { return digit_value(c) < 36; }
PUBLIC int isxdigit(int c) { return digit_value(c) < 16; }
PUBLIC int isblank(int c) { return c == ' ' || c == '\t'; }
PUBLIC int isspace(int c) { return c == ' ' || within(c, '\t', '\r'); }
PUBLIC int iscntrl(int c) { return within(c, 0, 31) || c == 127; }
PUBLIC int isprint(int c) { return within(c, ' ', '~'); }
PUBLIC int isgraph(int c) { return within(c, '!', '~'); }
PUBLIC int ispunct(int c) { return within(c, '!', '~') && digit_value(c) == 36; }
PUBLIC int isascii(int c) { return within(c, 0, 127); }
PUBLIC int tolower(int c) { return within(c, 'A', 'Z') ? c + 32 : c; }
PUBLIC int toupper(int c) { return within(c, 'a', 'z') ? c - 32 : c; }
