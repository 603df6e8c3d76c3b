/* NVTX: marks, ranges and names for the trace of `offramp run --trace`. See docs/profiler.md.
 *
 * The functions are in offramp's library, and do nothing unless a trace is being written. A name
 * that ends in A takes UTF-8, one in W wide characters, and one in Ex the structure below. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_API
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
/* What a push or a pop returns when there is no trace. */
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char *ascii;
  const wchar_t *unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

/* The trace shows only the message. */
typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

/* NVTX_DISABLE turns each declaration into a definition that does nothing. */
#ifdef NVTX_DISABLE
#pragma GCC system_header
#define __OFFRAMP_NVTX(__type, __signature, __nothing) static __inline__ __type __signature { return __nothing; }
#elif defined(__cplusplus)
#define __OFFRAMP_NVTX(__type, __signature, __nothing) extern "C" __type __signature;
#else
#define __OFFRAMP_NVTX(__type, __signature, __nothing) __type __signature;
#endif

/* Declares the A and the W form. The parameters end in the text, which is left out here. */
#define __OFFRAMP_NVTX_TEXT(__type, __nothing, __name, ...)              \
  __OFFRAMP_NVTX(__type, __name##A(__VA_ARGS__ char *__text), __nothing) \
  __OFFRAMP_NVTX(__type, __name##W(__VA_ARGS__ wchar_t *__text), __nothing)

/* Declares the Ex form, for the default domain and for any. */
#define __OFFRAMP_NVTX_EVENT(__type, __nothing, __name)                                 \
  __OFFRAMP_NVTX(__type, nvtx##__name##Ex(const nvtxEventAttributes_t *__event), __nothing) \
  __OFFRAMP_NVTX(__type, nvtxDomain##__name##Ex(nvtxDomainHandle_t __domain, const nvtxEventAttributes_t *__event), __nothing)

/* An instant. */
__OFFRAMP_NVTX_TEXT(void, , nvtxMark, const)
__OFFRAMP_NVTX_EVENT(void, , Mark)

/* A range that any thread may end, in any order. */
__OFFRAMP_NVTX_TEXT(nvtxRangeId_t, 0, nvtxRangeStart, const)
__OFFRAMP_NVTX_EVENT(nvtxRangeId_t, 0, RangeStart)
__OFFRAMP_NVTX(void, nvtxRangeEnd(nvtxRangeId_t __range), )
__OFFRAMP_NVTX(void, nvtxDomainRangeEnd(nvtxDomainHandle_t __domain, nvtxRangeId_t __range), )

/* Ranges that nest within a thread and a domain. These return the range's depth, from zero. */
__OFFRAMP_NVTX_TEXT(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePush, const)
__OFFRAMP_NVTX_EVENT(int, NVTX_NO_PUSH_POP_TRACKING, RangePush)
__OFFRAMP_NVTX(int, nvtxRangePop(void), NVTX_NO_PUSH_POP_TRACKING)
__OFFRAMP_NVTX(int, nvtxDomainRangePop(nvtxDomainHandle_t __domain), NVTX_NO_PUSH_POP_TRACKING)

/* A domain's name goes before those of its marks and ranges. */
__OFFRAMP_NVTX_TEXT(nvtxDomainHandle_t, 0, nvtxDomainCreate, const)
__OFFRAMP_NVTX(void, nvtxDomainDestroy(nvtxDomainHandle_t __domain), )
__OFFRAMP_NVTX_TEXT(nvtxStringHandle_t, 0, nvtxDomainRegisterString, nvtxDomainHandle_t __domain, const)

/* `__tid` is what gettid gives. Any other number means the caller. */
__OFFRAMP_NVTX_TEXT(void, , nvtxNameOsThread, uint32_t __tid, const)

/* These have no effect. */
__OFFRAMP_NVTX(void, nvtxInitialize(const void *__reserved), )
__OFFRAMP_NVTX_TEXT(void, , nvtxNameCategory, uint32_t __category, const)
__OFFRAMP_NVTX_TEXT(void, , nvtxDomainNameCategory, nvtxDomainHandle_t __domain, uint32_t __category, const)

#ifdef UNICODE
#define __OFFRAMP_NVTX_USUAL(__name) __name##W
#else
#define __OFFRAMP_NVTX_USUAL(__name) __name##A
#endif
#define nvtxMark __OFFRAMP_NVTX_USUAL(nvtxMark)
#define nvtxRangeStart __OFFRAMP_NVTX_USUAL(nvtxRangeStart)
#define nvtxRangePush __OFFRAMP_NVTX_USUAL(nvtxRangePush)
#define nvtxDomainCreate __OFFRAMP_NVTX_USUAL(nvtxDomainCreate)
#define nvtxDomainRegisterString __OFFRAMP_NVTX_USUAL(nvtxDomainRegisterString)
#define nvtxNameOsThread __OFFRAMP_NVTX_USUAL(nvtxNameOsThread)
#define nvtxNameCategory __OFFRAMP_NVTX_USUAL(nvtxNameCategory)
#define nvtxDomainNameCategory __OFFRAMP_NVTX_USUAL(nvtxDomainNameCategory)

#endif
