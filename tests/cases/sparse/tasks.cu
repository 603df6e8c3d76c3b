// Results, assertions and random numbers, in kernels that have no sparse field. The numbers are the
// same for any device and any number of workers.
// stdout: results -3 2.5 0x123456789abcdef0, and then 0
// stdout: two streams: 1000 3000
// stdout: cudaErrorAssert: assertion failed: thread 700 has -0.25, 18446744073709551615 and x
// stdout: 999 threads went on
// stdout: one whole message of many: 1
// stdout: assertion failed: thread 64 wants random numbers, but the task is seeded for 64 threads
// stdout: xoshiro128++ from the state of the key and the thread: 1
// stdout: two launches go on where one would: 1, another key differs: 1
// stdout: means 0.50 0.50
// stdout: the default shape fills the device twice: 1, and covers 100000

#include <offramp/task.h>

#include <cstdio>
#include <cstring>
#include <vector>

using offramp::TaskView;

__global__ void give(TaskView task) {
  task.result<signed char, 0>() = -3;
  task.result<float, 1>() = 2.5f;
  task.result<uint64_t, 31>() = 0x123456789abcdef0;
}

__global__ void sum(TaskView task, int each, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) atomicAdd(&task.result<int>(), each);
}

__global__ void insist(TaskView task, int *survivors) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  task.require(thread != 700, "thread %d has %.2f, %llu and %c", thread, -0.25f, ~0ull, 'x');
  __syncthreads();
  atomicAdd(survivors, 1);
}

__global__ void all_fail(TaskView task) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  task.require(thread % 2, "even %d %d", thread, -thread);
  task.require(false, "odd %d %d", thread, -thread);
}

__global__ void draw(TaskView task, uint32_t *words, int count) {
  offramp::Random random(task);
  for (int i = 0; i < count; ++i) words[i * 4096 + blockIdx.x * blockDim.x + threadIdx.x] = random.bits();
}

__global__ void average(TaskView task) {
  offramp::Random random(task);
  for (int i = 0; i < 64; ++i) {
    float narrow = random.uniform();
    double wide = random.uniform_double();
    task.require(narrow >= 0 && narrow < 1 && wide >= 0 && wide < 1, "%f %f", narrow, wide);
    atomicAdd(&task.result<double, 0>(), narrow / 0x1p18);
    atomicAdd(&task.result<double, 1>(), wide / 0x1p18);
  }
}

// Programs may rely on their numbers for ever, so this pins the generator and its seeding.
std::vector<uint32_t> expected_words(uint64_t key) {
  auto hash = [](uint64_t x) {
    x += 0x9e3779b97f4a7c15, x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9, x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  };
  std::vector<uint32_t> words(4 * 4096);
  for (uint64_t thread = 0; thread < 4096; ++thread) {
    uint64_t halves[2] = {thread ^ hash(key)};
    halves[1] = key ^ hash(halves[0]), halves[0] ^= hash(halves[1]);
    uint32_t s[4];
    memcpy(s, halves, sizeof s);
    for (int i = 0; i < 4; ++i) {
      words[i * 4096 + thread] = ((s[0] + s[3]) << 7 | (s[0] + s[3]) >> 25) + s[0];
      uint32_t t = s[1] << 9;
      s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3], s[2] ^= t, s[3] = s[3] << 11 | s[3] >> 21;
    }
  }
  return words;
}

offramp::Error failure_of(offramp::Task &task) {
  try {
    task.wait();
    return {cudaSuccess, "none"};
  } catch (const offramp::Error &error) {
    return error;
  }
}

int main() {
  offramp::Task task, other;
  give<<<1, 1>>>(task);
  offramp::Results results = task.wait();
  printf("results %d %g %#lx, ", results.get<signed char, 0>(), results.get<float, 1>(), results.get<uint64_t, 31>());
  printf("and then %lu\n", task.wait().get<uint64_t, 31>());

  cudaStream_t streams[2];
  for (cudaStream_t &stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  sum<<<4, 64, 0, streams[0]>>>(task, 1, 1000);
  sum<<<4, 64, 0, streams[1]>>>(other, 3, 1000);
  printf("two streams: %d %d\n", task.wait(streams[0]).get<int>(), other.wait(streams[1]).get<int>());

  uint32_t *words;
  cudaMallocManaged(&words, 4 * 4096 * sizeof *words);
  *words = 0;
  insist<<<10, 100>>>(task, reinterpret_cast<int *>(words));
  offramp::Error error = failure_of(task);
  printf("%s: %s\n%u threads went on\n", cudaGetErrorName(error.status()), error.what(), *words);

  all_fail<<<64, 128>>>(task);
  char parity[8];
  int thread, opposite, fields = sscanf(failure_of(task).what(), "assertion failed: %7s %d %d", parity, &thread, &opposite);
  printf("one whole message of many: %d\n", fields == 3 && opposite == -thread && !strcmp(parity, thread % 2 ? "odd" : "even"));

  task.seed(7, 64);
  draw<<<1, 65>>>(task, words, 1);
  puts(failure_of(task).what());

  auto drawn = [&](uint64_t key, int launches) {
    task.seed(key, 4096);
    for (int i = 0; i < launches; ++i) draw<<<32, 128>>>(task, words + i * 4 * 4096 / launches, 4 / launches);
    task.wait();
    return std::vector(words, words + 4 * 4096);
  };
  printf("xoshiro128++ from the state of the key and the thread: %d\n", drawn(7, 1) == expected_words(7));
  printf("two launches go on where one would: %d, another key differs: %d\n", drawn(7, 2) == drawn(7, 1), drawn(8, 1) != drawn(7, 1));
  average<<<32, 128>>>(task);
  results = task.wait();
  printf("means %.2f %.2f\n", results.get<double, 0>(), results.get<double, 1>());

  auto [blocks, threads] = offramp::default_shape(sum);
  int multiprocessors, resident;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, sum, threads, 0);
  sum<<<blocks, threads>>>(task, 1, 100000);
  printf("the default shape fills the device twice: %d, and covers %d\n", blocks == 2u * multiprocessors * resident, task.wait().get<int>());
}
