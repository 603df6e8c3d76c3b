// Signals, sleep, mutexes and shared libraries, as far as a device has them.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

// Only `raise` reaches these. A signal from outside goes to the host's process.
static struct sigaction actions[NSIG];

PUBLIC int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (number < 1 || number >= NSIG || (action && (number == SIGKILL || number == SIGSTOP))) return errno = EINVAL, -1;
  struct sigaction before = actions[number];
  if (action) actions[number] = *action;
  if (old) *old = before;
  return 0;
}

PUBLIC sighandler_t signal(int number, sighandler_t handler) {
  struct sigaction action = {.sa_handler = handler};
  return sigaction(number, &action, &action) ? SIG_ERR : action.sa_handler;
}

// What `signal` is called under a strict language standard.
PUBLIC sighandler_t __sysv_signal(int number, sighandler_t handler) { return signal(number, handler); }

PUBLIC int sigemptyset(sigset_t *set) { return memset(set, 0, sizeof *set), 0; }
PUBLIC int sigfillset(sigset_t *set) { return memset(set, -1, sizeof *set), 0; }
PUBLIC int sigaddset(sigset_t *set, int number) { return set->__val[0] |= 1ul << (number - 1 & 63), 0; }

PUBLIC int raise(int number) {
  struct sigaction action;
  if (!number || sigaction(number, NULL, &action)) return number ? -1 : 0;
  if (action.sa_handler == SIG_IGN) return 0;
  if (action.sa_handler == SIG_DFL) {
    if (number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH) _Exit(128 + number);
    return 0;
  }
  if (action.sa_flags & SA_RESETHAND) actions[number].sa_handler = SIG_DFL;
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, &(siginfo_t){.si_signo = number}, NULL);
  else
    action.sa_handler(number);
  return 0;
}

PUBLIC unsigned sleep(unsigned seconds) { return nanosleep(&(struct timespec){seconds}, NULL), 0; }
PUBLIC int usleep(useconds_t time) { return nanosleep(&(struct timespec){time / 1000000, time % 1000000 * 1000}, NULL); }

// Any mutex may be locked again by its owner.
PUBLIC int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *kind) { return *(Lock *)mutex = (Lock){0}, 0; }
PUBLIC int pthread_mutex_destroy(pthread_mutex_t *mutex) { return 0; }
PUBLIC int pthread_mutex_lock(pthread_mutex_t *mutex) { return __offramp_lock((Lock *)mutex), 0; }
PUBLIC int pthread_mutex_unlock(pthread_mutex_t *mutex) { return __offramp_unlock((Lock *)mutex), 0; }

// These fail as they do in a program that is linked statically.
static char *library_error;
static void *refuse_library(void) { return library_error = "a program on the device cannot load shared libraries", NULL; }

PUBLIC void *dlopen(const char *path, int flags) { return refuse_library(); }
PUBLIC void *dlsym(void *library, const char *name) { return refuse_library(); }
PUBLIC int dlclose(void *library) { return refuse_library(), -1; }

PUBLIC char *dlerror(void) {
  char *error = library_error;
  return library_error = NULL, error;
}
