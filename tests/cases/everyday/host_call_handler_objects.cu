// A handler is kept by value: it may be mutable, hold what can only be moved, and outlive its scope.
// stdout: 11 12 2.5 kept 7
// stdout: refused and destroyed
#include <offramp/host_call.h>

#include <functional>
#include <memory>
#include <string>

__global__ void ask() {
  int first = offramp::call<int>(1), second = offramp::call<int>(1);
  printf("%d %d %g ", first, second, offramp::call<double>(2, 5, 0.5f));
  offramp::call(3);
  printf("%d\n", offramp::call<int>(4, 6));
}

static void set_up() {
  std::string word = "kept ";
  offramp::register_call(1, [count = std::make_unique<int>(10)]() mutable { return ++*count; });
  offramp::register_call(2, std::function<double(int, const float &)>([](int a, float b) { return a * b; }));
  offramp::register_call(3, [word]() noexcept { fputs(word.c_str(), stdout); });
  offramp::register_call(4, [](int x) { return x + 1; });
}

int main() {
  set_up();
  ask<<<1, 1>>>();
  cudaDeviceSynchronize();
  auto shared = std::make_shared<int>();
  cudaError_t error = offramp::register_call(1, [shared] {});
  if (error == cudaErrorInvalidValue && shared.use_count() == 1) puts("refused and destroyed");
}
