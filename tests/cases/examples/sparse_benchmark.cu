// The benchmark's workloads give the checksums that bench/sparse/README.md lists.
// run: -O2
// stdout: scatter checksum=97f2eab2 active=7985664
// stdout: stencil checksum=5cf64228 active=7968768
// stdout: life checksum=e08433f2 active=178550
// stdout: pic checksum=1.68939e+07 active=566784
// stdout: level_set checksum=1.36828e+07 active=7768576

#include <cstdio>
#include <string>

// Prints a line without its times.
template <class... Arguments> void untimed(const char *format, Arguments... arguments) {
  char line[200];
  snprintf(line, sizeof line, format, arguments...);
  puts(std::string(line).substr(0, std::string(line).find(" ms_per_step")).c_str());
}

#include <offramp/sparse.h>
#include <offramp/task.h>

#define printf untimed
#include "../../../examples/sparse_benchmark.cu"
