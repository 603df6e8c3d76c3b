// NVRTC's log names the program's lines, and it takes source and options as programs write them for NVIDIA's.
// run: -lnvrtc -lcuda
#include <nvrtc.h>

#include <vector>

#include "../runtime/check.h"

#define OK(...) ENSURE((__VA_ARGS__) == 0)

nvrtcProgram program;

nvrtcResult compile(const char *source, std::vector<const char *> options, const char *expression = nullptr) {
  const char *names[] = {"../up/\"odd\" name.h", "inner/bad.h", "stdint.h"};
  const char *texts[] = {"#define SEVEN 7", "\nint broken = ;", "#error offramp's own headers must not get this"};
  OK(nvrtcCreateProgram(&program, source, "it.cu", 3, texts, names));
  if (expression) OK(nvrtcAddNameExpression(program, expression));
  return nvrtcCompileProgram(program, options.size(), options.data());
}

bool has(const char *part, bool in_log = true) {
  size_t size;
  OK((in_log ? nvrtcGetProgramLogSize : nvrtcGetPTXSize)(program, &size));
  std::string text(size, 'x');
  OK((in_log ? nvrtcGetProgramLog : nvrtcGetPTX)(program, &text[0]));
  return text.back() == 0 && text.find(part) != text.npos;
}

int main() {
  ENSURE(compile("\n\n__global__ void k() { unknown(); }", {}) == NVRTC_ERROR_COMPILATION && has("it.cu:3") && has("unknown"));
  ENSURE(compile("#include <inner/bad.h>", {}) == NVRTC_ERROR_COMPILATION && has("\ninner/bad.h:2"));
  ENSURE(compile("", {"--no-such-option"}) == NVRTC_ERROR_INVALID_OPTION && has("--no-such-option"));
  ENSURE(compile("", {}, "missing") == NVRTC_ERROR_COMPILATION && has("missing"));
  const char *symbol;
  ENSURE(nvrtcGetLoweredName(program, "missing", &symbol) == NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);

  const char *source = R"(
    #include <../up/"odd" name.h>
    typedef long long int64_t;
    using uint64_t = unsigned long long;
    #warning mind this
    namespace n { __constant__ int table[] = {LIST}; }
    int plain(int x) { return x * SEVEN * SPACED; }
    extern "C" __global__ void k(int64_t *out) { *out = plain(__CUDACC_RTC__ + sizeof n::table); })";
  OK(compile(source, {"-default-device", "-arch=compute_80", "-DLIST=1,2,3", "-D SPACED=100", "--restrict", "--std=c++17", "--extra-device-vectorization", "--maxrregcount=64"}, "&n::table"));
  ENSURE(has("mind this") && has(".target sm_80", false) && has("9100", false) && !has("name_expression", false));
  OK(nvrtcGetLoweredName(program, "&n::table", &symbol));
  ENSURE(std::string(symbol) == "_ZN1n5tableE");
  ENSURE(nvrtcGetLoweredName(program, "other", &symbol) == NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  ENSURE(nvrtcAddNameExpression(program, "k") == NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
  OK(nvrtcDestroyProgram(&program));
  ENSURE(nvrtcCompileProgram(program, 0, nullptr) == NVRTC_ERROR_INVALID_PROGRAM);
}
