// Each rank sums its share on its own device, and checks that no thread of its has left its cores.
#include <dirent.h>
#include <mpi.h>
#include <sched.h>

__managed__ int share;

__global__ void add(int first) { atomicAdd(&share, first + blockIdx.x * blockDim.x + threadIdx.x); }

static int threads_outside(const cpu_set_t &given) {
  int count = 0;
  DIR *threads = opendir("/proc/self/task");
  while (dirent *thread = readdir(threads)) {
    cpu_set_t allowed, either;
    if (sched_getaffinity(atoi(thread->d_name), sizeof allowed, &allowed) != 0) continue;
    CPU_OR(&either, &allowed, &given);
    count += !CPU_EQUAL(&either, &given);
  }
  return count;
}

int main(int argc, char **argv) {
  cpu_set_t given;
  sched_getaffinity(0, sizeof given, &given);
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  add<<<64, 64>>>(rank * 64 * 64);
  cudaDeviceSynchronize();
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);

  int own[] = {share, threads_outside(given), device.multiProcessorCount > CPU_COUNT(&given)}, all[3];
  MPI_Reduce(own, all, 3, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("sum %d, strays %d, oversized %d", all[0], all[1], all[2]);
  MPI_Finalize();
}
