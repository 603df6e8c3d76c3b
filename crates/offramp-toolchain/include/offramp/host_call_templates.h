// The C++ side of <offramp/host_call.h>. Typed arguments travel back to back, with no padding.
#pragma once

#include <tuple>
#include <type_traits>

namespace offramp {
namespace detail {

template <class... Arguments> constexpr size_t packed_size = (sizeof(Arguments) + ... + 0);

template <class Result, class... Arguments> __host__ __device__ constexpr void check_types() {
  static_assert((std::is_trivially_copyable_v<Arguments> && ...), "arguments are copied as bytes");
  if constexpr (!std::is_void_v<Result>)
    static_assert(std::is_trivially_copyable_v<Result> && sizeof(Result) <= sizeof(uint64_t),
                  "a result is at most eight bytes; use an offramp::Port for more");
}

template <class T> __host__ __device__ T unpack(const char *&bytes) {
  T value;
  __builtin_memcpy(&value, bytes, sizeof value);
  bytes += sizeof value;
  return value;
}

template <class Handler, class Result, class... Arguments>
uint64_t answer(const void *data, size_t, void *user) {
  Handler &function = *static_cast<Handler *>(user);
  [[maybe_unused]] auto bytes = static_cast<const char *>(data);
  // Braces fix the order of evaluation.
  std::tuple<std::decay_t<Arguments>...> arguments{unpack<std::decay_t<Arguments>>(bytes)...};
  uint64_t word = 0;
  if constexpr (std::is_void_v<Result>) {
    std::apply(function, arguments);
  } else {
    Result result = std::apply(function, arguments);
    __builtin_memcpy(&word, &result, sizeof result);
  }
  return word;
}

// The last parameter only tells the types.
template <class Handler, class Result, class... Arguments>
cudaError_t keep(uint32_t id, Handler handler, Result (*)(Arguments...)) {
  check_types<Result, std::decay_t<Arguments>...>();
  // Never destroyed once it is registered, since kernels may still call it while the process exits.
  auto kept = new Handler(static_cast<Handler &&>(handler));
  cudaError_t error = offrampRegisterCall(id, answer<Handler, Result, Arguments...>, packed_size<Arguments...>, kept);
  if (error != cudaSuccess) delete kept;
  return error;
}

template <class Class, class Result, class... Arguments>
auto plain_function(Result (Class::*)(Arguments...)) -> Result (*)(Arguments...);
template <class Class, class Result, class... Arguments>
auto plain_function(Result (Class::*)(Arguments...) const) -> Result (*)(Arguments...);

template <class... Arguments> struct Packed {
  alignas(8) char bytes[packed_size<Arguments...> + 1];

  __host__ __device__ Packed(const Arguments &...arguments) {
    [[maybe_unused]] char *next = bytes;
    ((__builtin_memcpy(next, &arguments, sizeof arguments), next += sizeof arguments), ...);
  }
};

}  // namespace detail

// Makes `function` answer the calls with this id.
template <class Result, class... Arguments>
cudaError_t register_call(uint32_t id, Result (*function)(Arguments...)) {
  return function ? detail::keep(id, function, function) : offrampRegisterCall(id, nullptr, 0, nullptr);
}

// The same for a copy of a lambda, or of any object with one `operator()` whose types are not `auto`.
template <class Handler, class Function = decltype(detail::plain_function(&Handler::operator()))>
cudaError_t register_call(uint32_t id, Handler handler) {
  return detail::keep(id, static_cast<Handler &&>(handler), Function());
}

#if defined(__CUDA__) || defined(__NVPTX__)

// Calls the host. The arguments must have just the types that the handler takes.
template <class Result = void, class... Arguments>
__device__ Result call(uint32_t id, Arguments... arguments) {
  detail::check_types<Result, Arguments...>();
  detail::Packed<Arguments...> packed(arguments...);
  uint64_t word = offrampCall(id, packed.bytes, detail::packed_size<Arguments...>);
  [[maybe_unused]] auto bytes = reinterpret_cast<const char *>(&word);
  if constexpr (!std::is_void_v<Result>) return detail::unpack<Result>(bytes);
}

// The same, without waiting.
template <class... Arguments> __device__ void post(uint32_t id, Arguments... arguments) {
  detail::check_types<void, Arguments...>();
  detail::Packed<Arguments...> packed(arguments...);
  offrampPost(id, packed.bytes, detail::packed_size<Arguments...>);
}

// An exchange with the host, shared by the lanes that open it together. They must all pass the same
// id and take the same steps, beginning with a send, and wait for no other thread meanwhile.
class Port {
 public:
  __device__ explicit Port(uint32_t id) : port_(__offramp_port_open(id)) {}
  __device__ ~Port() { __offramp_port_close(port_); }
  Port(const Port &) = delete;
  Port &operator=(const Port &) = delete;

  __device__ uint32_t lanes() const { return __offramp_port_lanes(port_); }

  // Calls `fill` with this lane's eight words, and sends them.
  template <class Fill> __device__ void send(Fill fill) {
    port_ = __offramp_port_begin_send(port_);
    fill(__offramp_port_slot(port_));
    port_ = __offramp_port_end_send(port_);
  }

  // Waits for the host to send, and calls `read` with this lane's eight words.
  template <class Read> __device__ void recv(Read read) {
    port_ = __offramp_port_recv(port_);
    read(const_cast<const uint64_t *>(__offramp_port_slot(port_)));
  }

  __device__ void send_bytes(const void *data, size_t bytes) {
    port_ = __offramp_port_send_bytes(port_, data, bytes);
  }

  // Returns how many bytes were sent. Those beyond `room` are dropped.
  __device__ size_t recv_bytes(void *data, size_t room) {
    port_ = __offramp_port_recv_bytes(port_, data, &room);
    return room;
  }

 private:
  uint64_t port_;
};

#endif

}  // namespace offramp
