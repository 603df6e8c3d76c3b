// How a program starts and ends. The kernels that take these steps are in one_thread.c and many_threads.c.
#pragma once

#include "threads.h"

#define KERNEL __attribute__((nvptx_kernel))

typedef void (*Function)(void);

struct Handler {
  Handler *earlier;
  void (*function)(void *);
  void *argument;
  bool takes_argument;
};

// Calls the program's `main`, with as many of these as that takes.
int __offramp_main(int argc, char **argv, char **envp);

PUBLIC char **environ;
PUBLIC char __dso_handle;

static int result;
static Handler *handlers, *quick_handlers;
// Newest first, and ending in null.
static Function **destructors;
// One more than the number of the thread that is running the handlers.
static uint64_t exiting;

static int add_handler(Handler **list, Handler model) {
  Handler *handler = malloc(sizeof *handler);
  if (!handler) return -1;
  *handler = model;
  while (!__atomic_compare_exchange_n(list, &handler->earlier, handler, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
  return 0;
}

__attribute__((noinline)) static void run_handlers(Handler **list) {
  for (Handler *handler; (handler = *list);) {
    *list = handler->earlier;
    if (handler->takes_argument)
      handler->function(handler->argument);
    else
      ((Function)handler->function)();
  }
}

PUBLIC int atexit(Function function) { return add_handler(&handlers, (Handler){.function = (void *)function}); }
PUBLIC int at_quick_exit(Function function) { return add_handler(&quick_handlers, (Handler){.function = (void *)function}); }

PUBLIC int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
  return add_handler(&handlers, (Handler){NULL, function, argument, true});
}

PUBLIC int __cxa_thread_atexit(void (*function)(void *), void *argument, void *library) {
  return add_handler(&self()->handlers, (Handler){NULL, function, argument, true});
}

// Only the first thread to get here goes on. It may come again, from a handler.
static void start_exiting(void) {
  uint64_t own = thread_number() + 1, first = 0;
  __atomic_compare_exchange_n(&exiting, &first, own, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
  if (first && first != own) __asm__ volatile("exit;");
}

void exit(int status) {
  run_handlers(&self()->handlers);
  start_exiting();
  for (run_handlers(&handlers); *destructors; run_handlers(&handlers)) (**destructors++)();
  _Exit(status);
}

PUBLIC void quick_exit(int status) {
  start_exiting();
  run_handlers(&quick_handlers);
  _Exit(status);
}

// The lists hold the addresses of function pointers, and end in null.
#define SETTING char **envp, Thread *threads, Function **first, Function **last, size_t count

// A kernel gets no tests for unwinding, so these must be inlined.
#define STEP static inline __attribute__((always_inline)) void

STEP refuse_stray_jump(void) {
  if (__offramp_is_unwinding()) fail("longjmp went to a function that has returned\n");
}

STEP begin(SETTING) {
  environ = envp, __offramp_threads = threads, thread_count = count, destructors = last;
  for (; *first; first++) (**first)(), refuse_stray_jump();
}

STEP run(int argc, char **argv, char **envp) {
  int status = __offramp_main(argc, argv, envp);
  refuse_stray_jump();
  if (status) __atomic_fetch_or(&result, status, __ATOMIC_RELAXED);
  if (self()->handlers) run_handlers(&self()->handlers);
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
