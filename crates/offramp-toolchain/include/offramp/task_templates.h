// The C++ side of <offramp/task.h>.
#pragma once

#include <type_traits>

#include "failure.h"

namespace offramp {
namespace detail {

template <unsigned Slot, class T> constexpr void check_result() {
  static_assert(Slot < OFFRAMP_TASK_RESULTS, "a task has 32 results");
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof(uint64_t), "a result is at most eight bytes");
}

// Lays out an argument as a call of printf would.
template <class T> __OFFRAMP_DEVICE void pack_argument(uint64_t *words, uint32_t &end, T value) {
  static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>, "an assertion's arguments are numbers");
  using Promoted = std::conditional_t<std::is_floating_point_v<T>, double,
                                      std::conditional_t<(sizeof(T) < sizeof(int)), int, T>>;
  Promoted promoted = static_cast<Promoted>(value);
  end = (end + sizeof promoted - 1) / sizeof promoted * sizeof promoted;
  __builtin_memcpy(reinterpret_cast<char *>(words) + end, &promoted, sizeof promoted);
  end += sizeof promoted;
}

// SplitMix64's hash, which is one to one.
__OFFRAMP_DEVICE uint64_t scramble(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace detail

// A task, as a kernel's parameter.
class TaskView {
 public:
  // A result, to assign or to add to atomically. It starts as zero.
  template <class T, unsigned Slot = 0> __OFFRAMP_DEVICE T &result() const {
    detail::check_result<Slot, T>();
    return *reinterpret_cast<T *>(&task_.state->results[Slot]);
  }

  // Unless `holds`, stops this thread, and makes the task's wait fail with a message as printf's.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
  template <class... Numbers>
  __attribute__((format(printf, 3, 4))) __OFFRAMP_DEVICE void require(bool holds, const char *format,
                                                                      Numbers... numbers) const {
    static_assert(sizeof...(Numbers) <= detail::ASSERTION_ARGUMENTS, "an assertion has at most 32 arguments");
    if (__builtin_expect(holds, true)) return;
    uint64_t words[sizeof...(Numbers) + 1] = {};
    [[maybe_unused]] uint32_t end = 0;
    (detail::pack_argument(words, end, numbers), ...);
    detail::__offramp_solo_v1_fail_assertion(&task_.state->failure, format, words, sizeof...(Numbers));
    detail::stop_thread();
  }
#pragma clang diagnostic pop

 private:
  friend class Random;
  detail::TaskHandle task_;
};

// This thread's random numbers, by xoshiro128++. They go on from where its last Random ended.
class Random {
 public:
  __OFFRAMP_DEVICE explicit Random(const TaskView &task) {
    uint64_t block = (uint64_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    uint64_t thread = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    task.require(thread < task.task_.threads, "thread %lu wants random numbers, but the task is seeded for %lu threads",
                 thread, task.task_.threads);
    home_ = reinterpret_cast<uint4 *>(task.task_.random) + thread;
    state_ = *home_;
    if (state_.x | state_.y | state_.z | state_.w) return;
    // The generator never reaches zero, so that marks a thread which has not drawn yet. These rounds
    // can be undone, so no two pairs of key and thread start alike.
    uint64_t low = thread ^ detail::scramble(task.task_.key), high = task.task_.key ^ detail::scramble(low);
    low ^= detail::scramble(high);
    state_ = {uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32)};
  }
  __OFFRAMP_DEVICE ~Random() { *home_ = state_; }
  Random(const Random &) = delete;
  Random &operator=(const Random &) = delete;

  __OFFRAMP_DEVICE uint32_t bits() {
    auto &[a, b, c, d] = state_;
    uint32_t result = __builtin_rotateleft32(a + d, 7) + a, shifted = b << 9;
    c ^= a, d ^= b, b ^= c, a ^= d, c ^= shifted;
    d = __builtin_rotateleft32(d, 11);
    return result;
  }

  // In [0, 1).
  __OFFRAMP_DEVICE float uniform() { return float(bits() >> 8) * 0x1p-24f; }
  __OFFRAMP_DEVICE double uniform_double() {
    uint64_t high = bits();
    return double((high << 32 | bits()) >> 11) * 0x1p-53;
  }

 private:
  uint4 state_, *home_;
};

struct Results {
  uint64_t slots[OFFRAMP_TASK_RESULTS];

  template <class T, unsigned Slot = 0> T get() const {
    detail::check_result<Slot, T>();
    T value;
    __builtin_memcpy(&value, &slots[Slot], sizeof value);
    return value;
  }
};

// What launches report to. Those that may run at the same time each need their own.
class Task : public detail::Owner<offrampTaskDestroy> {
 public:
  Task() { detail::check(offrampTaskCreate(OFFRAMP_TASK_VERSION, &handle_)); }

  void seed(uint64_t key, uint64_t threads) { detail::check(offrampTaskSeed(handle_, key, threads)); }

  Results wait(cudaStream_t stream = 0) {
    Results results;
    detail::check(offrampTaskWait(handle_, stream, results.slots));
    return results;
  }

  TaskView view() const {
    TaskView view;
    detail::check(offrampTaskView(handle_, &view));
    return view;
  }
  operator TaskView() const { return view(); }
};

struct LaunchShape {
  unsigned blocks, threads;
};

template <class... Parameters> LaunchShape default_shape(void (*kernel)(Parameters...), size_t shared_bytes = 0) {
  LaunchShape shape;
  detail::check(offrampDefaultShape(reinterpret_cast<const void *>(kernel), shared_bytes, &shape.blocks, &shape.threads));
  return shape;
}

}  // namespace offramp
