/* The host's header has these two read a locale's tables, and the device's locale has none. */
#include_next <ctype.h>

#undef tolower_l
#undef toupper_l
