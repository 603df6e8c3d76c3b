// What the C++ language itself calls, and the library's clocks and source of randomness.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <ios>
#include <memory>
#include <new>
#include <random>

// A program may replace these.
#define PUBLIC __attribute__((weak))

static void *checked(void *memory) {
  if (!memory) std::__throw_bad_alloc();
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
  PUBLIC void operator delete(void *memory, const std::nothrow_t &) noexcept { ::operator delete(memory); } \
  PUBLIC void operator delete(void *memory, std::align_val_t) noexcept { free(memory); }           \
  PUBLIC void operator delete(void *memory, size_t, std::align_val_t) noexcept { free(memory); }
ALLOCATORS(new, delete)
ALLOCATORS(new[], delete[])

extern "C" {

PUBLIC void __cxa_pure_virtual() { fputs("pure virtual method called\n", stderr), abort(); }
PUBLIC void __cxa_deleted_virtual() { fputs("deleted virtual method called\n", stderr), abort(); }

// The C++ library counts references with plain arithmetic if this is set.
PUBLIC char __libc_single_threaded = 0;
}

template <class Clock> static typename Clock::time_point read_clock(clockid_t id) {
  timespec now;
  clock_gettime(id, &now);
  return typename Clock::time_point(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec));
}

namespace std {

extern const nothrow_t nothrow{};

// <iostream> makes one in each file. The streams make themselves, and only if they are used.
ios_base::Init::Init() {}
ios_base::Init::~Init() {}

// The tag's own address has been tried by now, and nothing else is the tag.
bool _Sp_make_shared_tag::_S_eq(const type_info &) noexcept { return false; }

chrono::system_clock::time_point chrono::system_clock::now() noexcept { return read_clock<system_clock>(CLOCK_REALTIME); }
chrono::steady_clock::time_point chrono::steady_clock::now() noexcept { return read_clock<steady_clock>(CLOCK_MONOTONIC); }

void random_device::_M_init(const string &) {
  if (!(_M_file = fopen("/dev/urandom", "r"))) __throw_runtime_error("random_device: cannot open /dev/urandom");
}

void random_device::_M_fini() { fclose(static_cast<FILE *>(_M_file)); }
double random_device::_M_getentropy() const noexcept { return 8 * sizeof(result_type); }

random_device::result_type random_device::_M_getval() {
  result_type value;
  if (!fread(&value, sizeof value, 1, static_cast<FILE *>(_M_file))) __throw_runtime_error("random_device: cannot read");
  return value;
}

}  // namespace std
