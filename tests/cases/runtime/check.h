// What the cases in this folder share. One that prints nothing has passed.
#pragma once

#include <cuda_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#define ENSURE(condition)                                   \
  do {                                                      \
    if (!(condition)) {                                     \
      printf("line %d: not %s\n", __LINE__, #condition);    \
      exit(1);                                              \
    }                                                       \
  } while (0)

#define EXPECT(call, wanted)                                                          \
  do {                                                                                \
    cudaError_t status_ = (call);                                                     \
    if (status_ != (wanted)) {                                                        \
      printf("line %d: %s, not %s\n", __LINE__, cudaGetErrorName(status_), #wanted);  \
      exit(1);                                                                        \
    }                                                                                 \
  } while (0)

#define CHECK(call) EXPECT(call, cudaSuccess)

// Expects a <<<...>>> launch to be refused.
#define REFUSED(wanted, ...)            \
  do {                                  \
    (void)cudaGetLastError();           \
    __VA_ARGS__;                        \
    EXPECT(cudaGetLastError(), wanted); \
  } while (0)

template <class T> T fetch(const T *device) {
  T value;
  CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

template <class T> T *zeroed(size_t count = 1) {
  T *device;
  CHECK(cudaMalloc(&device, count * sizeof(T)));
  CHECK(cudaMemset(device, 0, count * sizeof(T)));
  return device;
}

// Runs `body` and returns the number of lines that it wrote to stderr, where they still go.
template <class Body> int lines_on_stderr(Body body) {
  FILE *capture = tmpfile();
  int saved = dup(2), lines = 0;
  dup2(fileno(capture), 2);
  body();
  dup2(saved, 2);
  rewind(capture);
  for (int c; (c = fgetc(capture)) != EOF; fputc(c, stderr)) lines += c == '\n';
  return lines;
}

// Holds a stream until open().
struct Gate {
  int ends[2];

  explicit Gate(cudaStream_t stream) {
    ENSURE(pipe(ends) == 0);
    auto wait = [](void *end) {
      char byte;
      ENSURE(read((int)(size_t)end, &byte, 1) == 1);
    };
    CHECK(cudaLaunchHostFunc(stream, wait, (void *)(size_t)ends[0]));
  }
  void open() { ENSURE(write(ends[1], "", 1) == 1); }
};
