// The dates of <time.h>. The host knows the time zone, and does the work.
#pragma once

#include <time.h>

#include "common.h"

int __offramp_localtime(time_t time, int is_local, struct tm *parts, char *zone);
time_t __offramp_mktime(const struct tm *parts, int is_local);
size_t __offramp_strftime(char *text, size_t room, const char *format, const struct tm *parts);

static struct tm *split(time_t time, bool is_local, struct tm *parts) {
  // The names of universal, winter and summer time.
  static char zones[3][16];
  char zone[sizeof *zones];
  if (!__offramp_localtime(time, is_local, parts, zone)) return NULL;
  parts->tm_zone = strcpy(zones[is_local + (parts->tm_isdst > 0)], zone);
  return parts;
}

static time_t join(struct tm *parts, bool is_local) {
  int before = errno;
  errno = 0;
  time_t time = __offramp_mktime(parts, is_local);
  if (!errno) split(time, is_local, parts), errno = before;
  return time;
}

static struct tm shared_parts;
static char shared_date[26];

PUBLIC struct tm *gmtime_r(const time_t *time, struct tm *parts) { return split(*time, false, parts); }
PUBLIC struct tm *localtime_r(const time_t *time, struct tm *parts) { return split(*time, true, parts); }
PUBLIC struct tm *gmtime(const time_t *time) { return split(*time, false, &shared_parts); }
PUBLIC struct tm *localtime(const time_t *time) { return split(*time, true, &shared_parts); }
PUBLIC time_t timegm(struct tm *parts) { return join(parts, false); }
PUBLIC time_t mktime(struct tm *parts) { return join(parts, true); }

PUBLIC size_t strftime(char *text, size_t room, const char *format, const struct tm *parts) {
  return __offramp_strftime(text, room, format, parts);
}

PUBLIC char *asctime_r(const struct tm *parts, char *text) {
  return parts && __offramp_strftime(text, sizeof shared_date, "%a %b %e %T %Y\n", parts) ? text : NULL;
}

PUBLIC char *asctime(const struct tm *parts) { return asctime_r(parts, shared_date); }
PUBLIC char *ctime_r(const time_t *time, char *text) { return asctime_r(split(*time, true, &(struct tm){0}), text); }
PUBLIC char *ctime(const time_t *time) { return ctime_r(time, shared_date); }
