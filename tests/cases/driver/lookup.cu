// Error strings, symbols and their versions, and the calls that refuse.
// run: --default-stream per-thread
// stderr: undocumented tables
#include <dlfcn.h>

#include "check.h"

static CUdriverProcAddressQueryResult status;

static void *find(const char *name, int release, cuuint64_t flags = CU_GET_PROC_ADDRESS_DEFAULT) {
  void *function;
  WORKS(cuGetProcAddress(name, &function, release, flags, &status));
  return function;
}

static void *symbol(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  ENSURE(function);
  return function;
}

int main() {
  const char *text;
  WORKS(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &text));
  ENSURE(!strcmp(text, "CUDA_ERROR_INVALID_PTX"));
  WORKS(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text));
  ENSURE(!strcmp(text, "out of memory"));
  GIVES(cuGetErrorString((CUresult)9, &text), CUDA_ERROR_INVALID_VALUE);
  ENSURE(!text);

  auto own_stream = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  ENSURE(find("cuGetProcAddress", 11030) == symbol("cuGetProcAddress"));
  ENSURE(find("cuGetProcAddress", 12000) == symbol("cuGetProcAddress_v2"));
  ENSURE(find("cuCtxCreate", 12040) == symbol("cuCtxCreate_v3"));
  ENSURE(find("cuInit", 2000, own_stream) == symbol("cuInit"));
  ENSURE(find("cuMemcpyHtoD", 7000, own_stream) == symbol("cuMemcpyHtoD_v2_ptds"));
  ENSURE((void *)cuMemcpyHtoD == symbol("cuMemcpyHtoD_v2_ptds"));
  ENSURE(!find("cuMemAlloc_v2", 12000) && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  ENSURE(!find("cuInit", -1) && status == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  void *function;
  GIVES(cuGetProcAddress("cuInit", &function, 99000, 0, nullptr), CUDA_ERROR_INVALID_VALUE);
  GIVES(cuGetProcAddress(nullptr, &function, 12000, 0, nullptr), CUDA_ERROR_INVALID_VALUE);

  start();
  unsigned long long null, own, legacy;
  WORKS(cuStreamGetId(0, &null));
  WORKS(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
  WORKS(((decltype(&cuStreamGetId))find("cuStreamGetId", 12000))(0, &legacy));
  ENSURE(null == own && null != legacy);

  GIVES(((CUresult(*)(void *, void *))symbol("cuArrayGetPlane"))(0, 0), CUDA_ERROR_NOT_SUPPORTED);
  const void *table;
  CUuuid id = {};
  ENSURE(1 == lines_on_stderr([&] {
    GIVES(cuGetExportTable(&table, &id), CUDA_ERROR_NOT_SUPPORTED);
    GIVES(cuGetExportTable(&table, &id), CUDA_ERROR_NOT_SUPPORTED);
  }));
}
