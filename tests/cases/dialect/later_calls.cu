// Calls and overloads that libraries use, in a file built as C++03 with nvcc's rarer flags.
// run: -std=c++03 -ftemplate-depth 2000 --no-exceptions -compress-mode=size
// run: -O -Xcompiler -Wall,-Werror
// stdout: copy cudaSuccess, graph cudaSuccess 0, ran 1, block 1024, cluster 1

#pragma nv_diag_suppress 177
__managed__ int ran;
__global__ void run() { ran = 1; }
size_t no_memory(int) { return 0; }

int main() {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaError_t copied = cudaStreamCopyAttributes(second, first);

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  run<<<1, 1, 0, first>>>();
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiateParams wishes = {cudaGraphInstantiateFlagUpload, first, 0, cudaGraphInstantiateError};
  cudaError_t made = cudaGraphInstantiateWithParams(&executable, graph, &wishes);
  cudaGraphLaunch(executable, second);
  cudaStreamSynchronize(second);

  int grid = 0, block = 0, cluster = 0;
  cudaLaunchConfig_t config = {};
  cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(&grid, &block, run, no_memory);
  cudaOccupancyMaxPotentialClusterSize(&cluster, run, &config);
  printf("copy %s, graph %s %d, ran %d, block %d, cluster %d\n", cudaGetErrorName(copied),
         cudaGetErrorName(made), wishes.result_out, ran, block, cluster);
}
