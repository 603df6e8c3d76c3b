/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

typedef struct _nvrtcProgram *nvrtcProgram;

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nvrtcResult {
  NVRTC_SUCCESS = 0,
  NVRTC_ERROR_OUT_OF_MEMORY = 1,
  NVRTC_ERROR_PROGRAM_CREATION_FAILURE = 2,
  NVRTC_ERROR_INVALID_INPUT = 3,
  NVRTC_ERROR_INVALID_PROGRAM = 4,
  NVRTC_ERROR_INVALID_OPTION = 5,
  NVRTC_ERROR_COMPILATION = 6,
  NVRTC_ERROR_BUILTIN_OPERATION_FAILURE = 7,
  NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8,
  NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9,
  NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 10,
  NVRTC_ERROR_INTERNAL_ERROR = 11,
} nvrtcResult;

/* All */
nvrtcResult nvrtcVersion(int *__major, int *__minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *__count);
nvrtcResult nvrtcGetSupportedArchs(int *__all);
nvrtcResult nvrtcCreateProgram(nvrtcProgram *__place, const char *__source, const char *__name,
    int __count, const char *const *__headers, const char *const *__names);
nvrtcResult hiprtcCreateProgram(nvrtcProgram *__place, const char *__source, const char *__name,
    int __count, const char *const *__headers, const char *const *__names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *__place);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram __program, const char *__expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram __program, int __count, const char *const *__options);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram __program, const char *__expression,
    const char **__symbol);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram __program, size_t *__bytes);
nvrtcResult nvrtcGetPTX(nvrtcProgram __program, char *__text);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram __program, size_t *__bytes);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram __program, char *__text);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram __program, size_t *__bytes);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram __program, char *__text);

const char *nvrtcGetErrorString(nvrtcResult __status);

#ifdef __cplusplus
}
#endif

#endif
