/* Errors that have a message, for <offramp/task.h> and <offramp/sparse.h>. */
#ifndef OFFRAMP_ERROR_H
#define OFFRAMP_ERROR_H

#include <stdint.h>

#include "../cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Why this thread's last failed call failed. It lasts until another fails. */
const char *offrampErrorMessage(void);

#ifdef __cplusplus
}

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace offramp {

// What the C++ interfaces throw. Without exceptions they print the message and abort.
class Error : public std::runtime_error {
 public:
  Error(cudaError_t status, const char *message) : std::runtime_error(message), status_(status) {}
  cudaError_t status() const { return status_; }

 private:
  cudaError_t status_;
};

namespace detail {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // The error is delivered here, and not again by CUDA.
#ifdef __cpp_exceptions
  throw Error(status, offrampErrorMessage());
#else
  std::fprintf(stderr, "offramp: error: %s\n", offrampErrorMessage());
  std::abort();
#endif
}

// Owns a handle of the C interface. Once that is destroyed, calls that use it give errors.
template <cudaError_t (*Destroy)(uint64_t)> class Owner {
 public:
  Owner() = default;
  Owner(Owner &&other) noexcept : handle_(other.handle_) { other.handle_ = 0; }
  Owner &operator=(Owner other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() {
    if (handle_ && Destroy(handle_) != cudaSuccess) cudaGetLastError();
  }

  // Waits for the device, and gives everything back now.
  void destroy() {
    uint64_t handle = handle_;
    handle_ = 0;
    check(Destroy(handle));
  }

  uint64_t handle() const { return handle_; }

 protected:
  uint64_t handle_ = 0;
};

}  // namespace detail
}  // namespace offramp
#endif

#endif
