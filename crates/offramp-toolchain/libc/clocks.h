// The clocks of <time.h>, which are the host's.
#pragma once

#include <sys/time.h>
#include <time.h>

#include "common.h"

enum { BILLION = 1000000000 };

PUBLIC int clock_gettime(clockid_t clock, struct timespec *time) {
  int64_t now = __offramp_nanoseconds(clock);
  if (now < 0) return -1;
  *time = (struct timespec){now / BILLION, now % BILLION};
  return 0;
}

PUBLIC int timespec_get(struct timespec *time, int base) {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

PUBLIC int gettimeofday(struct timeval *time, void *zone) {
  int64_t now = __offramp_nanoseconds(CLOCK_REALTIME);
  *time = (struct timeval){now / BILLION, now % BILLION / 1000};
  return 0;
}

PUBLIC time_t time(time_t *copy) {
  time_t now = __offramp_nanoseconds(CLOCK_REALTIME) / BILLION;
  return copy ? *copy = now : now;
}

PUBLIC clock_t clock(void) { return __offramp_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) / (BILLION / CLOCKS_PER_SEC); }
PUBLIC double difftime(time_t end, time_t start) { return (double)end - (double)start; }

PUBLIC int nanosleep(const struct timespec *delay, struct timespec *left) {
  if (delay->tv_sec < 0 || delay->tv_nsec < 0 || delay->tv_nsec >= BILLION) return errno = EINVAL, -1;
  uint64_t end = __nvvm_read_ptx_sreg_globaltimer() + delay->tv_sec * BILLION + delay->tv_nsec;
  while (__nvvm_read_ptx_sreg_globaltimer() < end) relax();
  return 0;
}
