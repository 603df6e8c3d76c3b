// Graphs built by hand: every type of node, queries, clones, updates, and their bad input.

#include "check.h"

__device__ int copied;
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

static int *number;

static int run(cudaGraphExec_t executable) {
  CHECK(cudaMemset(number, 0, sizeof(int)));
  CHECK(cudaGraphLaunch(executable, 0));
  return fetch(number);
}

static cudaGraph_t empty_graph() {
  cudaGraph_t graph;
  CHECK(cudaGraphCreate(&graph, 0));
  return graph;
}

static cudaGraphExec_t instance(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

struct Append {
  int digit;
  void *arguments[2] = {&number, &digit};
  cudaKernelNodeParams launch = {(void *)append, 1, 1, 0, arguments, nullptr};

  cudaGraphNode_t add(cudaGraph_t graph, cudaGraphNode_t after = nullptr) {
    cudaGraphNode_t node;
    CHECK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &launch));
    return node;
  }
};

static void shapes_and_updates() {
  cudaGraph_t graph = empty_graph(), clone, child;
  cudaGraphNode_t two = Append{2}.add(graph), one = Append{1}.add(graph), nodes[3], twin, nested;
  CHECK(cudaGraphAddDependencies(graph, &one, &two, 1));
  cudaGraphExec_t executable, refused;
  char log[8] = "?";
  CHECK(cudaGraphInstantiate(&executable, graph, nullptr, log, sizeof log));
  ENSURE(run(executable) == 12 && !*log);

  size_t count = 3;
  CHECK(cudaGraphGetNodes(graph, nodes, &count));
  ENSURE(count == 2 && nodes[0] == two && nodes[1] == one && !nodes[2]);
  CHECK(cudaGraphGetRootNodes(graph, nodes, &count));
  ENSURE(count == 1 && nodes[0] == one);
  CHECK(cudaGraphGetEdges(graph, nodes + 1, nodes + 2, &count));
  CHECK(cudaGraphNodeGetDependentNodes(one, nodes, &count));
  ENSURE(nodes[0] == two && nodes[1] == one && nodes[2] == two);
  cudaKernelNodeParams launch;
  CHECK(cudaGraphKernelNodeGetParams(two, &launch));
  ENSURE(launch.func == (void *)append && *(int *)launch.kernelParams[1] == 2);

  Append three{3}, four{4};
  CHECK(cudaGraphKernelNodeSetParams(two, &three.launch));
  CHECK(cudaGraphExecKernelNodeSetParams(executable, one, &four.launch));
  ENSURE(run(executable) == 42);
  CHECK(cudaGraphClone(&clone, graph));
  cudaGraphExecUpdateResultInfo info;
  CHECK(cudaGraphExecUpdate(executable, clone, &info));
  ENSURE(run(executable) == 13 && info.result == cudaGraphExecUpdateSuccess);
  CHECK(cudaGraphNodeSetEnabled(executable, one, 0));
  ENSURE(run(executable) == 3);

  CHECK(cudaGraphNodeFindInClone(&twin, two, clone));
  CHECK(cudaGraphAddChildGraphNode(&nested, clone, &twin, 1, graph));
  CHECK(cudaGraphChildGraphNodeGetGraph(nested, &child));
  count = 1;
  CHECK(cudaGraphGetNodes(child, nodes, &count));
  Append{5}.add(child, nodes[0]);
  ENSURE(run(instance(clone)) == 13135 && run(instance(graph)) == 13);
  EXPECT(cudaGraphExecUpdate(executable, clone, &info), cudaErrorGraphExecUpdateFailure);
  ENSURE(info.result == cudaGraphExecUpdateErrorTopologyChanged);
  CHECK(cudaGraphDestroyNode(twin));
  EXPECT(cudaGraphExecUpdate(executable, clone, &info), cudaErrorGraphExecUpdateFailure);
  ENSURE(info.errorNode == nested && run(executable) == 3);

  EXPECT(cudaGraphDestroy(child), cudaErrorInvalidValue);
  EXPECT(cudaGraphDestroyNode(twin), cudaErrorInvalidValue);
  EXPECT(cudaGraphAddEmptyNode(nodes, clone, &one, 1), cudaErrorInvalidValue);
  EXPECT(cudaGraphAddDependencies(graph, &one, &two, 1), cudaErrorInvalidValue);
  EXPECT(cudaGraphRemoveDependencies(graph, &two, &one, 1), cudaErrorInvalidValue);
  EXPECT(cudaGraphKernelNodeSetParams(nested, &four.launch), cudaErrorInvalidValue);
  four.launch.gridDim = 0;
  EXPECT(cudaGraphKernelNodeSetParams(one, &four.launch), cudaErrorInvalidConfiguration);
  CHECK(cudaGraphAddDependencies(graph, &two, &one, 1));
  EXPECT(cudaGraphInstantiate(&refused, graph), cudaErrorInvalidValue);
  CHECK(cudaGraphDestroy(graph));
  EXPECT(cudaGraphKernelNodeGetParams(one, &launch), cudaErrorInvalidValue);
  ENSURE(run(executable) == 3);
  CHECK(cudaGraphExecDestroy(executable));
  EXPECT(cudaGraphLaunch(executable, 0), cudaErrorInvalidValue);
  EXPECT(cudaGraphLaunch((cudaGraphExec_t)clone, 0), cudaErrorInvalidValue);
}

static void transfers_calls_and_events() {
  cudaGraph_t graph = empty_graph();
  cudaGraphNode_t node[6];
  cudaEvent_t before, after;
  cudaStream_t other;
  CHECK(cudaEventCreate(&before));
  CHECK(cudaEventCreate(&after));
  CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  int *rows = zeroed<int>(8), host[8] = {};
  cudaMemsetParams fill = {rows, 16, 0x01020304, 4, 3, 2}, back;
  cudaHostNodeParams call = {[](void *host) { ++((int *)host)[7]; }, host};
  CHECK(cudaGraphAddEventWaitNode(node, graph, nullptr, 0, before));
  CHECK(cudaGraphAddMemsetNode(node + 1, graph, node, 1, &fill));
  CHECK(cudaGraphAddMemcpyNode1D(node + 2, graph, node + 1, 1, host, rows, 32, cudaMemcpyDefault));
  CHECK(cudaGraphAddHostNode(node + 3, graph, node + 2, 1, &call));
  CHECK(cudaGraphAddMemcpyNodeToSymbol(node + 4, graph, node + 3, 1, copied, host + 7, 4, 0,
                                       cudaMemcpyHostToDevice));
  CHECK(cudaGraphAddEventRecordNode(node + 5, graph, node + 4, 1, after));
  CHECK(cudaGraphMemsetNodeGetParams(node[1], &back));
  ENSURE(back.value == fill.value && back.width == 3 && back.height == 2 && back.pitch == 16);
  cudaGraphExec_t executable = instance(graph);

  Gate gate(other);
  CHECK(cudaEventRecord(before, other));
  CHECK(cudaGraphUpload(executable, 0));
  CHECK(cudaGraphLaunch(executable, 0));
  EXPECT(cudaEventQuery(after), cudaErrorNotReady);
  gate.open();
  CHECK(cudaEventSynchronize(after));
  CHECK(cudaMemcpyFromSymbol(host, copied, 4));
  ENSURE(host[0] == 1 && host[2] == 0x01020304 && host[3] == 0 && host[6] == 0x01020304);

  fill.height = 3;
  EXPECT(cudaGraphExecMemsetNodeSetParams(executable, node[1], &fill), cudaErrorInvalidValue);
  CHECK(cudaFree(rows));
  EXPECT(cudaGraphLaunch(executable, 0), cudaErrorInvalidValue);
}

static void allocations() {
  cudaGraph_t maker = empty_graph(), freer = empty_graph(), clone;
  cudaGraphNode_t made, freed;
  cudaMemAllocNodeParams memory = {};
  memory.poolProps.allocType = cudaMemAllocationTypePinned;
  memory.poolProps.location.type = cudaMemLocationTypeDevice;
  memory.bytesize = sizeof(int);
  CHECK(cudaGraphAddMemAllocNode(&made, maker, nullptr, 0, &memory));
  CHECK(cudaGraphAddMemFreeNode(&freed, freer, nullptr, 0, memory.dptr));
  EXPECT(cudaGraphAddMemFreeNode(&freed, freer, nullptr, 0, memory.dptr), cudaErrorInvalidValue);
  EXPECT(cudaGraphAddMemFreeNode(&freed, freer, nullptr, 0, number), cudaErrorInvalidValue);
  EXPECT(cudaGraphClone(&clone, maker), cudaErrorNotSupported);

  cudaGraphExec_t make = instance(maker), release = instance(freer), second;
  EXPECT(cudaGraphInstantiate(&second, maker), cudaErrorNotSupported);
  EXPECT(cudaGraphLaunch(release, 0), cudaErrorInvalidValue);
  CHECK(cudaGraphLaunch(make, 0));
  EXPECT(cudaGraphLaunch(make, 0), cudaErrorInvalidValue);
  CHECK(cudaGraphLaunch(release, 0));
  EXPECT(cudaFree(memory.dptr), cudaErrorInvalidValue);
  CHECK(cudaGraphExecDestroy(make));
  make = instance(maker, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  CHECK(cudaGraphLaunch(make, 0));
  CHECK(cudaGraphLaunch(make, 0));
  CHECK(cudaGraphExecDestroy(make));
  CHECK(cudaGraphDestroy(maker));

  size_t live, left;
  CHECK(cudaMemset(memory.dptr, 0, sizeof(int)));
  CHECK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &live));
  CHECK(cudaFree(memory.dptr));
  CHECK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &left));
  ENSURE(live == sizeof(int) && left == 0);
}

int main() {
  number = zeroed<int>();
  shapes_and_updates();
  transfers_calls_and_events();
  allocations();
  CHECK(cudaDeviceReset());
}
