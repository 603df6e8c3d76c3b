// What C++ needs beside the C library, for the parts of its own library that are templates.

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>

#define PUBLIC __attribute__((weak))

// There are no exceptions, so whatever would throw one ends the program.
[[noreturn]] static void fail(const char *what) {
  fprintf(stderr, "terminate called for an exception: %s\n", what);
  abort();
}

static void *checked(void *memory) {
  if (!memory) fail("std::bad_alloc");
  return memory;
}

#define ALLOCATORS(new, delete)                                                                    \
  PUBLIC void *operator new(size_t bytes) { return checked(malloc(bytes)); }                       \
  PUBLIC void *operator new(size_t bytes, const std::nothrow_t &) noexcept { return malloc(bytes); } \
  PUBLIC void *operator new(size_t bytes, std::align_val_t alignment) {                            \
    return checked(aligned_alloc(size_t(alignment), bytes));                                       \
  }                                                                                                \
  PUBLIC void operator delete(void *memory) noexcept { free(memory); }                             \
  PUBLIC void operator delete(void *memory, size_t) noexcept { ::operator delete(memory); }        \
  PUBLIC void operator delete(void *memory, std::align_val_t) noexcept { free(memory); }           \
  PUBLIC void operator delete(void *memory, size_t, std::align_val_t) noexcept { free(memory); }
ALLOCATORS(new, delete)
ALLOCATORS(new[], delete[])

extern "C" PUBLIC void __cxa_pure_virtual() { fail("a call of a pure virtual function"); }

// The C++ library counts references with plain arithmetic if this is set.
extern "C" {
PUBLIC char __libc_single_threaded = 0;
}

namespace std {

PUBLIC extern const nothrow_t nothrow{};
PUBLIC void terminate() noexcept { abort(); }

PUBLIC void __throw_bad_alloc() { fail("std::bad_alloc"); }
PUBLIC void __throw_bad_array_new_length() { fail("std::bad_array_new_length"); }
PUBLIC void __throw_bad_function_call() { fail("std::bad_function_call"); }
PUBLIC void __throw_invalid_argument(const char *what) { fail(what); }
PUBLIC void __throw_length_error(const char *what) { fail(what); }
PUBLIC void __throw_logic_error(const char *what) { fail(what); }
PUBLIC void __throw_out_of_range(const char *what) { fail(what); }
PUBLIC void __throw_out_of_range_fmt(const char *what, ...) { fail(what); }

// Without run-time type information, only the tag's own address matches it.
PUBLIC bool _Sp_make_shared_tag::_S_eq(const type_info &) noexcept { return false; }

template class allocator<char>;
template class basic_string<char>;
template string operator+(const char *, const string &);
template string operator+(char, const string &);
template string operator+(const string &, const string &);

}  // namespace std
