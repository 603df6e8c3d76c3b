// Loading modules and libraries from each kind of image, linking, and what bad ones give.
// stdout: hi
// stderr: the module is machine code, and offramp runs only PTX
// stderr: the module is a fat binary with no PTX in it
// stderr: module:4:
#include <vector>

#include "check.h"

static const char MALFORMED[] = PTX(".visible .entry broken( {");

static void runs(CUfunction add, int bias = 0) {
  CUdeviceptr sum = counters();
  WORKS(launch_add(add, 7, sum));
  ENSURE(value_at(sum) == 7 + bias);
}

static std::vector<uint64_t> fat_binary(uint64_t kind, const char *code) {
  uint64_t words = strlen(code) / 8 + 1;
  std::vector<uint64_t> fat = {0x00100001ba55ed50, 64 + 8 * words, 64ull << 32 | kind, 8 * words};
  fat.resize(10 + words);
  strcpy((char *)&fat[10], code);
  return fat;
}

static void modules() {
  CUmodule module;
  CUfunction add, same, all[2];
  CUdeviceptr bias;
  size_t bytes;
  unsigned count;
  WORKS(cuModuleLoadData(&module, ADD));
  WORKS(cuModuleGetFunction(&add, module, "add"));
  WORKS(cuModuleGetFunction(&same, module, "add"));
  WORKS(cuModuleGetFunctionCount(&count, module));
  WORKS(cuModuleEnumerateFunctions(all, 2, module));
  ENSURE(add == same && count == 2 && all[0] == add);
  GIVES(cuModuleGetFunction(&same, module, "bias"), CUDA_ERROR_NOT_FOUND);
  GIVES(cuModuleGetFunction(&same, module, nullptr), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuModuleGetGlobal(&bias, &bytes, module, "add"), CUDA_ERROR_NOT_FOUND);
  WORKS(cuModuleGetGlobal(&bias, &bytes, module, "bias"));
  ENSURE(bytes == 4);
  WORKS(cuMemsetD32(bias, 100, 1));
  runs(add, 100);
  runs(load(ADD, "add"));

  WORKS(cuModuleUnload(module));
  GIVES(cuModuleUnload(module), CUDA_ERROR_INVALID_HANDLE);
  GIVES(cuModuleGetFunction(&same, module, "add"), CUDA_ERROR_INVALID_HANDLE);
  GIVES(launch_add(add, 1, bias), CUDA_ERROR_INVALID_HANDLE);
  GIVES(cuMemsetD32(bias, 0, 1), CUDA_ERROR_INVALID_VALUE);

  auto fat = fat_binary(1, ADD);
  const void *wrapper[] = {(void *)0x1466243b1, fat.data(), nullptr};
  runs(load(fat.data(), "add"));
  runs(load(wrapper, "add"));

  char path[] = "/tmp/offramp-module-XXXXXX";
  ENSURE(write(mkstemp(path), ADD, strlen(ADD)) > 0);
  WORKS(cuModuleLoad(&module, path));
  unlink(path);
  WORKS(cuModuleGetFunction(&add, module, "add"));
  runs(add);
  GIVES(cuModuleLoad(&module, path), CUDA_ERROR_FILE_NOT_FOUND);
}

static void bad_modules() {
  CUmodule module;
  GIVES(cuModuleLoadData(&module, nullptr), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuModuleLoadData(nullptr, ADD), CUDA_ERROR_INVALID_VALUE);
  ENSURE(3 == lines_on_stderr([&] {
    GIVES(cuModuleLoadData(&module, "\177ELF\2\1\1"), CUDA_ERROR_NO_BINARY_FOR_GPU);
    GIVES(cuModuleLoadFatBinary(&module, fat_binary(2, "").data()), CUDA_ERROR_NO_BINARY_FOR_GPU);
    GIVES(cuModuleLoadData(&module, MALFORMED), CUDA_ERROR_INVALID_PTX);
  }));

  char errors[200], information[] = "stale";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {(void *)sizeof errors, errors, information, (void *)sizeof information};
  GIVES(cuModuleLoadDataEx(&module, MALFORMED, 4, options, values), CUDA_ERROR_INVALID_PTX);
  ENSURE(strstr(errors, "module:4: ") && (size_t)values[0] == strlen(errors) && !*information);
  values[0] = (void *)4;
  GIVES(cuModuleLoadDataEx(&module, MALFORMED, 2, options, values), CUDA_ERROR_INVALID_PTX);
  ENSURE(!strcmp(errors, "mod"));
  GIVES(cuModuleLoadDataEx(&module, ADD, 2, options, nullptr), CUDA_ERROR_INVALID_VALUE);
}

static void links() {
  static char caller[] = PTX(R"(
.extern .func (.param .u32 out) seven();
.visible .entry add(.param .u32 amount, .param .u64 target) {
  .reg .u32 %r;
  .reg .u64 %p;
  .param .u32 result;
  call (result), seven, ();
  ld.param.u32 %r, [result];
  ld.param.u64 %p, [target];
  st.u32 [%p], %r;
  ret;
})");
  static char callee[] = PTX(".visible .func (.param .u32 out) seven() { st.param.u32 [out], 7; }");
  char errors[200];
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {errors, (void *)sizeof errors}, *image;
  CUlinkState link;
  WORKS(cuLinkCreate(2, options, values, &link));
  WORKS(cuLinkAddData(link, CU_JIT_INPUT_PTX, caller, sizeof caller, "caller", 0, 0, 0));
  GIVES(cuLinkComplete(link, &image, nullptr), CUDA_ERROR_INVALID_PTX);
  ENSURE(!strcmp(errors, "`seven` is defined in no file"));
  WORKS(cuLinkAddData(link, CU_JIT_INPUT_PTX, callee, strlen(callee), nullptr, 0, 0, 0));
  WORKS(cuLinkComplete(link, &image, nullptr));
  CUfunction add = load(image, "add");

  WORKS(cuLinkAddData(link, CU_JIT_INPUT_PTX, callee, sizeof callee, "twice", 0, 0, 0));
  GIVES(cuLinkComplete(link, &image, nullptr), CUDA_ERROR_INVALID_PTX);
  ENSURE(strstr(errors, "twice:4: ") && strstr(errors, "seven"));
  GIVES(cuLinkAddData(link, CU_JIT_INPUT_NVVM, callee, 1, "", 0, 0, 0), CUDA_ERROR_NOT_SUPPORTED);
  WORKS(cuLinkDestroy(link));
  GIVES(cuLinkComplete(link, &image, nullptr), CUDA_ERROR_INVALID_HANDLE);
  runs(add);
}

// Taichi declares vprintf like this.
static void dropped_result() {
  CUfunction greet = load(PTX(R"(
.extern .func vprintf(.param .u64 format, .param .u64 arguments);
.global .u8 text[4] = {104, 105, 10};
.visible .entry greet() {
  .reg .u64 %text;
  cvta.global.u64 %text, text;
  call vprintf, (%text, 0);
})"), "greet");
  WORKS(cuLaunchKernel(greet, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, nullptr));
  WORKS(cuCtxSynchronize());
}

static void libraries(CUcontext context) {
  CUlibrary library;
  CUkernel kernel;
  CUmodule module;
  CUfunction add;
  CUdeviceptr bias;
  WORKS(cuLibraryLoadData(&library, ADD, 0, 0, 0, 0, 0, 0));
  WORKS(cuLibraryGetKernel(&kernel, library, "add"));
  WORKS(cuLibraryGetModule(&module, library));
  GIVES(cuModuleUnload(module), CUDA_ERROR_NOT_PERMITTED);
  GIVES(cuLibraryGetManaged(&bias, nullptr, library, "bias"), CUDA_ERROR_NOT_FOUND);
  WORKS(cuLibraryGetGlobal(&bias, nullptr, library, "bias"));
  WORKS(cuMemsetD32(bias, 3, 1));
  runs((CUfunction)kernel, 3);

  // It outlives its device, and its variables start again.
  WORKS(cuCtxDestroy(context));
  start();
  WORKS(cuKernelGetFunction(&add, kernel));
  runs(add);
  WORKS(cuLibraryUnload(library));
  GIVES(cuKernelGetFunction(&add, kernel), CUDA_ERROR_INVALID_HANDLE);
}

int main() {
  CUcontext context = start();
  modules();
  bad_modules();
  links();
  dropped_result();
  libraries(context);
}
