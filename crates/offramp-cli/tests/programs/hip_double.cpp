// Stands in for the HIP runtime. It is compiled against HIP's own header, does all work at once in
// host memory, and runs no GPU code: a launch is printed.
//
// DOUBLE_GPUS lists the architectures of its devices.
#include <elf.h>
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

struct ihipModuleSymbol_t {
  std::string name;
  char *address;
  size_t size;
  ihipModule_t *module;
};

struct ihipModule_t {
  std::vector<char> memory;
  std::map<std::string, ihipModuleSymbol_t> symbols;
};

static thread_local int current;
static size_t stack_bytes = 1024;

static std::vector<std::string> gpus() {
  std::istringstream list(getenv("DOUBLE_GPUS"));
  std::vector<std::string> names;
  for (std::string name; list >> name;) names.push_back(name);
  return names;
}

template <class T, class U> static hipError_t give(T *out, U value) { return *out = (T)value, hipSuccess; }
static hipError_t allocate(void **out, size_t bytes) { return give(out, aligned_alloc(256, bytes / 256 * 256 + 256)); }

extern "C" {
const char *hipGetErrorName(hipError_t error) { return error == hipErrorNotSupported ? "hipErrorNotSupported" : "another"; }
hipError_t hipInit(unsigned) { return hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { return (*count = gpus().size()) ? hipSuccess : hipErrorNoDevice; }
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) { return give(device, ordinal); }
hipError_t hipGetDevice(int *device) { return give(device, current); }
hipError_t hipSetDevice(int device) { return give(&current, device); }
hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) { return snprintf(name, size, "Double gfx%d", device), hipSuccess; }
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t) { return memset(uuid, 'u', sizeof *uuid), hipSuccess; }
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t) { return give(bytes, 1 << 30); }
hipError_t hipMemGetInfo(size_t *free, size_t *total) { return give(free, *total = 1 << 30); }
hipError_t hipDeviceGetLimit(size_t *bytes, hipLimit_t) { return give(bytes, stack_bytes); }
hipError_t hipDeviceSetLimit(hipLimit_t, size_t bytes) { return give(&stack_bytes, bytes); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  *properties = {};
  strcpy(properties->gcnArchName, gpus()[device].c_str());
  return hipDeviceGetName(properties->name, sizeof properties->name, device);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int) {
  switch (attribute) {
    case hipDeviceAttributeL2CacheSize: return give(value, 6 << 20);
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return give(value, 2048);
    case hipDeviceAttributeMultiprocessorCount: return give(value, 3);
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return give(value, 64 << 10);
    case hipDeviceAttributePciDomainID:
    case hipDeviceAttributePciDeviceId: return give(value, 0);
    case hipDeviceAttributePciBusId: return give(value, 0x2d);
    case hipDeviceAttributeMemoryBusWidth: return give(value, 384);
    default: return hipErrorInvalidValue;
  }
}

hipError_t hipMalloc(void **out, size_t bytes) { return allocate(out, bytes); }
hipError_t hipMallocManaged(void **out, size_t bytes, unsigned) { return allocate(out, bytes); }
hipError_t hipHostMalloc(void **out, size_t bytes, unsigned) { return allocate(out, bytes); }
hipError_t hipFree(void *memory) { return free(memory), hipSuccess; }
hipError_t hipHostFree(void *memory) { return hipFree(memory); }
hipError_t hipHostRegister(void *, size_t, unsigned) { return hipSuccess; }
hipError_t hipHostUnregister(void *) { return hipSuccess; }
// Nothing reads through it.
hipError_t hipHostGetDevicePointer(void **out, void *memory, unsigned) { return give(out, (char *)memory + (1l << 48)); }

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
  return kind == hipMemcpyDefault ? (memmove(to, from, bytes), hipSuccess) : hipErrorInvalidValue;
}
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind, hipStream_t) {
  return hipMemcpy(to, from, bytes, kind);
}
hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t) {
  while (height--) (void)hipMemcpy((char *)to + height * to_pitch, (const char *)from + height * from_pitch, width, kind);
  return hipSuccess;
}
hipError_t hipMemsetAsync(void *to, int byte, size_t bytes, hipStream_t) { return memset(to, byte, bytes), hipSuccess; }
hipError_t hipMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, hipStream_t) {
  while (height--) memset((char *)to + height * pitch, byte, width);
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned) { return allocate((void **)stream, 1); }
hipError_t hipStreamDestroy(hipStream_t stream) { return hipFree(stream); }
hipError_t hipStreamQuery(hipStream_t) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { return hipSuccess; }
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t call, void *data, unsigned) {
  return call(stream, hipSuccess, data), hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned) { return allocate((void **)event, 1); }
hipError_t hipEventDestroy(hipEvent_t event) { return hipFree(event); }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return hipSuccess; }
hipError_t hipEventQuery(hipEvent_t) { return hipSuccess; }
hipError_t hipEventSynchronize(hipEvent_t) { return hipSuccess; }
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t, hipEvent_t) { return give(milliseconds, 0); }

hipError_t hipModuleLoadData(hipModule_t *out, const void *image) {
  auto file = (const char *)image;
  auto header = (const Elf64_Ehdr *)file;
  std::map<std::string, unsigned> machines = {{"gfx1030", 0x36}, {"gfx1100", 0x41}};
  if (header->e_type != ET_DYN || header->e_machine != EM_AMDGPU) return hipErrorInvalidImage;
  if ((header->e_flags & 0xff) != machines[gpus()[current]]) return hipErrorNoBinaryForGpu;

  auto module = new ihipModule_t{std::vector<char>(1 << 20), {}};
  auto sections = (const Elf64_Shdr *)(file + header->e_shoff);
  for (auto section = sections; section < sections + header->e_shnum; section++) {
    if (section->sh_type == SHT_PROGBITS && section->sh_addr)
      memcpy(&module->memory.at(section->sh_addr), file + section->sh_offset, section->sh_size);
    if (section->sh_type != SHT_DYNSYM) continue;
    auto symbol = (const Elf64_Sym *)(file + section->sh_offset);
    for (size_t left = section->sh_size / sizeof *symbol; left--; symbol++) {
      std::string name = file + sections[section->sh_link].sh_offset + symbol->st_name;
      module->symbols[name] = {name, &module->memory.at(symbol->st_value), symbol->st_size, module};
    }
  }
  return give(out, module);
}

hipError_t hipModuleUnload(hipModule_t module) { return delete module, hipSuccess; }

hipError_t hipModuleGetFunction(hipFunction_t *out, hipModule_t module, const char *name) {
  return module->symbols.count(std::string(name) + ".kd") ? give(out, &module->symbols[name]) : hipErrorNotFound;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *out, size_t *bytes, hipModule_t module, const char *name) {
  if (!module->symbols.count(name)) return hipErrorNotFound;
  *bytes = module->symbols[name].size;
  return give(out, module->symbols[name].address);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t) {
  return attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? give(value, 1024) : hipErrorInvalidValue;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t, int threads, size_t) {
  return give(blocks, 2048 / threads);
}

// A kernel called `bump` is shown its pointer and whether its atomics would take that for the host's.
// Every other takes a `char` and a `double`, in a module with a managed `int` called `shared`.
hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                                 unsigned depth, unsigned shared_bytes, hipStream_t, void **arguments, void **) {
  if (kernel->name == "bump") {
    auto range = (char **)kernel->module->symbols.at("offramp.remote").address;
    char *pointer = *(char **)arguments[0];
    return printf("%s ", range[0] <= pointer && pointer < range[1] ? "remote" : "own"), hipSuccess;
  }
  printf("device %d: %s<<<(%u %u %u), (%u %u %u), %u>>>(%c, %g) sees %d\n", current, kernel->name.c_str(), x, y, z, width,
         height, depth, shared_bytes, *(char *)arguments[0], *(double *)arguments[1],
         **(int **)kernel->module->symbols.at("shared").address);
  return hipSuccess;
}
}
