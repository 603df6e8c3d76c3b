// What a kernel needs in order to run as plain C++.

struct Index {
  unsigned x, y, z;
};

struct Shape {
  Index block, grid;
  unsigned lanes;
};

enum Meeting { Barrier, Sync, Ballot, Match, Sum, Shuffle };

extern "C" {
extern Index threadIdx, blockIdx, blockDim, gridDim;

// Waits for the block's other threads, or for the lanes of the mask, and gives the outcome.
unsigned long long meet(Meeting meeting, unsigned long long mask, unsigned value, unsigned source_lane);
[[noreturn]] void exit_thread();
}
