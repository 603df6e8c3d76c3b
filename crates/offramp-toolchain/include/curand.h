/* Generated from crates/offramp-capi/src/libraries: edit the definitions there. */
#ifndef CURAND_H_
#define CURAND_H_

#include "cuda_runtime.h"

#define CURAND_VER_MAJOR 10
#define CURAND_VER_MINOR 3
#define CURAND_VER_PATCH 1
#define CURAND_VERSION 10301

typedef struct curandGenerator_st *curandGenerator_t;
typedef struct curandDiscreteDistribution_st *curandDiscreteDistribution_t;
typedef unsigned int curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

#ifdef __cplusplus
extern "C" {
#endif

typedef enum curandStatus {
  CURAND_STATUS_SUCCESS = 0,
  CURAND_STATUS_VERSION_MISMATCH = 100,
  CURAND_STATUS_NOT_INITIALIZED = 101,
  CURAND_STATUS_ALLOCATION_FAILED = 102,
  CURAND_STATUS_TYPE_ERROR = 103,
  CURAND_STATUS_OUT_OF_RANGE = 104,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE = 105,
  CURAND_STATUS_DOUBLE_PRECISION_REQUIRED = 106,
  CURAND_STATUS_LAUNCH_FAILURE = 201,
  CURAND_STATUS_PREEXISTING_FAILURE = 202,
  CURAND_STATUS_INITIALIZATION_FAILED = 203,
  CURAND_STATUS_ARCH_MISMATCH = 204,
  CURAND_STATUS_INTERNAL_ERROR = 999,
} curandStatus;

typedef enum curandRngType {
  CURAND_RNG_TEST = 0,
  CURAND_RNG_PSEUDO_DEFAULT = 100,
  CURAND_RNG_PSEUDO_XORWOW = 101,
  CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141,
  CURAND_RNG_PSEUDO_MT19937 = 142,
  CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_DEFAULT = 200,
  CURAND_RNG_QUASI_SOBOL32 = 201,
  CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 = 202,
  CURAND_RNG_QUASI_SOBOL64 = 203,
  CURAND_RNG_QUASI_SCRAMBLED_SOBOL64 = 204,
} curandRngType;

typedef enum curandOrdering {
  CURAND_ORDERING_PSEUDO_BEST = 100,
  CURAND_ORDERING_PSEUDO_DEFAULT = 101,
  CURAND_ORDERING_PSEUDO_SEEDED = 102,
  CURAND_ORDERING_PSEUDO_LEGACY = 103,
  CURAND_ORDERING_PSEUDO_DYNAMIC = 104,
  CURAND_ORDERING_QUASI_DEFAULT = 201,
} curandOrdering;

typedef enum curandDirectionVectorSet {
  CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101,
  CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6 = 102,
  CURAND_DIRECTION_VECTORS_64_JOEKUO6 = 103,
  CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6 = 104,
} curandDirectionVectorSet;

/* From the host */
curandStatus curandCreateGenerator(curandGenerator_t *__generator, curandRngType __kind);
curandStatus curandCreateGeneratorHost(curandGenerator_t *__generator, curandRngType __kind);
curandStatus curandDestroyGenerator(curandGenerator_t __generator);
curandStatus curandSetStream(curandGenerator_t __generator, cudaStream_t __stream);
curandStatus curandGetVersion(int *__version);
curandStatus curandGetProperty(libraryPropertyType __property, int *__value);
curandStatus curandSetPseudoRandomGeneratorSeed(curandGenerator_t __generator,
    unsigned long long __seed);
curandStatus curandSetGeneratorOffset(curandGenerator_t __generator, unsigned long long __offset);
curandStatus curandSetGeneratorOrdering(curandGenerator_t __generator, curandOrdering __order);
curandStatus curandSetQuasiRandomGeneratorDimensions(curandGenerator_t __generator,
    unsigned int __dimensions);
curandStatus curandGenerateSeeds(curandGenerator_t __generator);
curandStatus curandGenerate(curandGenerator_t __generator, unsigned int *__output, size_t __count);
curandStatus curandGenerateLongLong(curandGenerator_t __generator, unsigned long long *__output,
    size_t __count);
curandStatus curandGenerateUniform(curandGenerator_t __generator, float *__output, size_t __count);
curandStatus curandGenerateNormal(curandGenerator_t __generator, float *__output, size_t __count,
    float __mean, float __deviation);
curandStatus curandGenerateLogNormal(curandGenerator_t __generator, float *__output,
    size_t __count, float __mean, float __deviation);
curandStatus curandGenerateUniformDouble(curandGenerator_t __generator, double *__output,
    size_t __count);
curandStatus curandGenerateNormalDouble(curandGenerator_t __generator, double *__output,
    size_t __count, double __mean, double __deviation);
curandStatus curandGenerateLogNormalDouble(curandGenerator_t __generator, double *__output,
    size_t __count, double __mean, double __deviation);
curandStatus curandGeneratePoisson(curandGenerator_t __generator, unsigned int *__output,
    size_t __count, double __mean);
curandStatus curandCreatePoissonDistribution(double __mean,
    curandDiscreteDistribution_t *__distribution);
curandStatus curandDestroyDistribution(curandDiscreteDistribution_t __distribution);
curandStatus curandGetDirectionVectors32(curandDirectionVectors32_t **__vectors,
    curandDirectionVectorSet __set);
curandStatus curandGetDirectionVectors64(curandDirectionVectors64_t **__vectors,
    curandDirectionVectorSet __set);
curandStatus curandGetScrambleConstants32(unsigned int **__constants);
curandStatus curandGetScrambleConstants64(unsigned long long **__constants);

typedef curandStatus curandStatus_t;
typedef curandRngType curandRngType_t;
typedef curandOrdering curandOrdering_t;
typedef curandDirectionVectorSet curandDirectionVectorSet_t;

#ifdef __cplusplus
}
#endif

#endif
