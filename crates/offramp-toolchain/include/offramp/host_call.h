/* Calls from kernels to the program's own host functions. See docs/host-calls.md.
 *
 * A call is named by an id, which may be any number whose top byte is not 0x63. Handlers run one at
 * a time on a thread of their own, and may not call the CUDA runtime. */
#ifndef OFFRAMP_HOST_CALL_H
#define OFFRAMP_HOST_CALL_H

#include <stddef.h>
#include <stdint.h>

#include "../driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* On the host */

#define OFFRAMP_ANY_SIZE SIZE_MAX

/* Answers one thread. `data` is aligned for any type, and lasts until this returns. */
typedef uint64_t (*offrampCallHandler)(const void *data, size_t bytes, void *user);

/* A call that sends another number of bytes fails. Handlers last until the device is reset. */
cudaError_t offrampRegisterCall(uint32_t id, offrampCallHandler handler, size_t bytes, void *user);

/* The host's end of a port. Its handler must begin by receiving, and stop after an error. */
typedef struct offrampPort offrampPort;
typedef void (*offrampPortHandler)(offrampPort *port, void *user);

cudaError_t offrampRegisterPort(uint32_t id, offrampPortHandler handler, void *user);

/* The lanes that take part. The arrays below have an entry for each lane, and only theirs count. */
uint32_t offrampPortLanes(const offrampPort *port);
cudaError_t offrampPortRecv(offrampPort *port, uint64_t slots[32][8]);
cudaError_t offrampPortSend(offrampPort *port, uint64_t slots[32][8]);
/* What is received lasts until the next call of this function, or until the handler returns. */
cudaError_t offrampPortRecvBytes(offrampPort *port, const void *data[32], size_t bytes[32]);
cudaError_t offrampPortSendBytes(offrampPort *port, const void *const data[32], const size_t bytes[32]);

/* On the device */

#if defined(__CUDA__) || defined(__NVPTX__)
/* Sends the bytes to a handler, and returns its result. */
__device__ uint64_t offrampCall(uint32_t id, const void *data, size_t bytes) __asm__("__offramp_call");
/* The same, without waiting. Such calls have no order, but a synchronise waits for them. */
__device__ void offrampPost(uint32_t id, const void *data, size_t bytes) __asm__("__offramp_post");

/* For offramp::Port. */
__device__ uint64_t __offramp_port_open(uint32_t id);
__device__ uint32_t __offramp_port_lanes(uint64_t port);
__device__ uint64_t *__offramp_port_slot(uint64_t port);
__device__ uint64_t __offramp_port_begin_send(uint64_t port);
__device__ uint64_t __offramp_port_end_send(uint64_t port);
__device__ uint64_t __offramp_port_recv(uint64_t port);
__device__ uint64_t __offramp_port_send_bytes(uint64_t port, const void *data, size_t bytes);
__device__ uint64_t __offramp_port_recv_bytes(uint64_t port, void *data, size_t *bytes);
__device__ void __offramp_port_close(uint64_t port);
#endif

#ifdef __cplusplus
}
#if __cplusplus >= 201703L
#include "host_call_templates.h"
#endif
#endif

#endif
