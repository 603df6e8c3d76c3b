__managed__ int total;
template <int amount> __global__ void add() { atomicAdd(&total, amount); }

inline void launch_from_header() {
  add<9> < < <1, 1> > >(), cudaDeviceSynchronize(), printf("%d in %s:%d\n", total, __FILE_NAME__, __LINE__);
}
