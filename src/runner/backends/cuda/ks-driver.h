/* The part of CUDA's driver interface that is used here, with the numbers and layouts of cuda.h. It
 * is loaded at run time, and one card is open in a worker. */
#pragma once

#include "base/ks-json.h"

typedef struct KsCuObject KsCuObject; /* a context, module, function, stream, event or array */
typedef guint64 KsCuPointer;

enum {
  KS_CU_INVALID_VALUE = 1,
  KS_CU_OUT_OF_MEMORY = 2,
  KS_CU_NOT_FOUND = 500,
};

typedef struct {
  size_t width, height, depth;
  int format;
  unsigned channels, flags;
} KsCuArrayLayout;

typedef struct {
  size_t x, y, z, level;
  int kind;
  gconstpointer host;
  KsCuPointer device;
  KsCuObject *array;
  gpointer reserved;
  size_t pitch, height;
} KsCuCopyEnd;

typedef struct {
  KsCuCopyEnd from, to;
  size_t row_bytes, height, depth;
} KsCuCopy;

typedef struct {
  int kind;
  union {
    KsCuObject *array;
    struct {
      KsCuPointer start;
      int format;
      unsigned channels;
      size_t bytes;
    } linear;
    int reserved[32];
  };
  unsigned flags;
} KsCuResource;

typedef struct {
  int addressing[3], filter;
  unsigned flags;
  int reserved[21];
} KsCuSampling;

// clang-format off
#define KS_CU_FUNCTIONS(F) \
  F(Init, "", (unsigned)) \
  F(GetErrorName, "", (int, const char **)) \
  F(DeviceGetCount, "", (int *)) \
  F(DeviceGet, "", (int *, int)) \
  F(DeviceGetPCIBusId, "", (char *, int, int)) \
  F(DeviceGetAttribute, "", (int *, int, int)) \
  F(DevicePrimaryCtxRetain, "", (KsCuObject **, int)) \
  F(CtxSetCurrent, "", (KsCuObject *)) \
  F(StreamCreate, "", (KsCuObject **, unsigned)) \
  F(StreamSynchronize, "", (KsCuObject *)) \
  F(StreamWaitEvent, "", (KsCuObject *, KsCuObject *, unsigned)) \
  F(EventCreate, "", (KsCuObject **, unsigned)) \
  F(EventRecord, "", (KsCuObject *, KsCuObject *)) \
  F(EventElapsedTime, "", (float *, KsCuObject *, KsCuObject *)) \
  F(ModuleLoadData, "", (KsCuObject **, const void *)) \
  F(ModuleUnload, "", (KsCuObject *)) \
  F(ModuleGetFunction, "", (KsCuObject **, KsCuObject *, const char *)) \
  F(ModuleGetGlobal, "_v2", (KsCuPointer *, size_t *, KsCuObject *, const char *)) \
  F(FuncGetAttribute, "", (int *, int, KsCuObject *)) \
  F(FuncSetAttribute, "", (KsCuObject *, int, int)) \
  F(LaunchKernel, "", (KsCuObject *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
                       unsigned, KsCuObject *, void **, void **)) \
  F(MemAlloc, "_v2", (KsCuPointer *, size_t)) \
  F(MemFree, "_v2", (KsCuPointer)) \
  F(MemHostAlloc, "", (void **, size_t, unsigned)) \
  F(MemFreeHost, "", (void *)) \
  F(MemcpyHtoDAsync, "_v2", (KsCuPointer, const void *, size_t, KsCuObject *)) \
  F(MemcpyDtoHAsync, "_v2", (void *, KsCuPointer, size_t, KsCuObject *)) \
  F(MemcpyDtoDAsync, "_v2", (KsCuPointer, KsCuPointer, size_t, KsCuObject *)) \
  F(Memcpy3DAsync, "_v2", (const KsCuCopy *, KsCuObject *)) \
  F(MemsetD8Async, "", (KsCuPointer, unsigned char, size_t, KsCuObject *)) \
  F(Array3DCreate, "_v2", (KsCuObject **, const KsCuArrayLayout *)) \
  F(ArrayDestroy, "", (KsCuObject *)) \
  F(TexObjectDestroy, "", (guint64)) \
  F(TexObjectCreate, "", (guint64 *, const KsCuResource *, const KsCuSampling *, const void *))
// clang-format on

typedef struct {
#define KS_CU_FIELD(name, version, parameters) int(*name) parameters;
  KS_CU_FUNCTIONS(KS_CU_FIELD)
#undef KS_CU_FIELD

  int device;
  KsCuObject *stream; /* the selected one */
} KsCu;

extern KsCu ks_cu;

/* `route` is the "cuda" of a ks_device_address(). */
gboolean ks_cu_open(const json_t *route, GError **error);

/* "CUDA_ERROR_ILLEGAL_ADDRESS" */
const char *ks_cu_name_status(int status);

/* 0 if the driver does not say. */
int ks_cu_ask_device(int attribute);
