// How a program starts and ends. The runtime launches the three kernels here, one after another.
#pragma once

#include "common.h"

#define KERNEL __attribute__((nvptx_kernel))

typedef void (*Function)(void);

typedef struct Handler {
  struct Handler *earlier;
  void (*function)(void *);
  void *argument;
  bool takes_argument;
} Handler;

// Calls the program's `main`, with as many of these as that takes.
int __offramp_main(int argc, char **argv, char **envp);

PUBLIC char **environ;
PUBLIC char __dso_handle;

static int *errnos, result;
static Handler *handlers;
// Newest first, and ending in null.
static Function **destructors;
// One more than the number of the thread that is running the handlers.
static uint64_t exiting;

static uint64_t thread_number(void) {
  return (uint64_t)__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() +
         __nvvm_read_ptx_sreg_tid_x();
}

int *__errno_location(void) { return errnos + thread_number(); }
void __offramp_set_errno(int number) { errno = number; }

// The lists hold the addresses of function pointers, and end in null.
KERNEL void __offramp_begin(char **envp, int *each_errno, Function **first, Function **last) {
  environ = envp, errnos = each_errno, destructors = last;
  for (; *first; first++) (**first)();
}

KERNEL void _start(int argc, char **argv, char **envp) {
  int status = __offramp_main(argc, argv, envp);
  if (status) __atomic_fetch_or(&result, status, __ATOMIC_RELAXED);
}

KERNEL void __offramp_end(void) { exit(result); }

static int add_handler(Handler model) {
  Handler *handler = malloc(sizeof *handler);
  if (!handler) return -1;
  *handler = model;
  while (!__atomic_compare_exchange_n(&handlers, &handler->earlier, handler, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
  return 0;
}

PUBLIC int atexit(Function function) { return add_handler((Handler){.function = (void *)function}); }

PUBLIC int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
  return add_handler((Handler){.function = function, .argument = argument, .takes_argument = true});
}

// Only the first thread to get here goes on. It may come again, from a handler.
void exit(int status) {
  uint64_t self = thread_number() + 1, first = 0;
  __atomic_compare_exchange_n(&exiting, &first, self, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
  if (first && first != self) __asm__ volatile("exit;");
  for (Handler *handler; (handler = handlers) || *destructors;) {
    if (!handler) {
      (**destructors++)();
      continue;
    }
    handlers = handler->earlier;
    if (handler->takes_argument)
      handler->function(handler->argument);
    else
      ((Function)handler->function)();
  }
  _Exit(status);
}

PUBLIC void _exit(int status) { _Exit(status); }

PUBLIC char *getenv(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; *entry; entry++)
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  return NULL;
}

void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                  size_t char_size) __attribute__((noreturn));

PUBLIC void __assert_fail(const char *message, const char *file, unsigned line, const char *function) {
  __assertfail(message, file, line, function, 1);
}

// A static variable's guard: its first byte says that it is ready, and its second word is a lock.
PUBLIC int __cxa_guard_acquire(uint32_t *guard) {
  for (; !__atomic_load_n(guard, __ATOMIC_ACQUIRE); relax())
    if (!__atomic_exchange_n(guard + 1, 1, __ATOMIC_ACQUIRE)) return 1;
  return 0;
}

PUBLIC void __cxa_guard_release(uint32_t *guard) { __atomic_store_n(guard, 1, __ATOMIC_RELEASE); }
