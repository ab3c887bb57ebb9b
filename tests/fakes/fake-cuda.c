/* The CUDA driver, as its script describes it: {"status", "version", "hidden_by", "cards":
 * [{"name", "address", "uuid", "memory", "attributes", "status", "error"}]}. A UUID is a list of
 * bytes, and attributes are by their numbers. The PTX is copied to the file "ptx", and the sizes of
 * each new kind of launch are added to the file "launches".
 *
 * Its memory is the host's, and its kernels are those of run_thread(), whatever a module holds. The
 * scan's test kernel adds "error" to its last item. */
#include "fake-script.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define INVALID_VALUE 1
#define NOT_FOUND 500
#define ILLEGAL_ADDRESS 700
#define LAUNCH_TIMEOUT 702
#define NOT_SUPPORTED 801

static json_t *current;
static int fault; /* as on a card, it shows when the host waits */
static float weights[4];
static unsigned counter;

/* clang-format off */
static int
get_int(const json_t *object, const char *key)
{
  return (int)json_integer_value(json_object_get(object, key));
}

static json_t *
get_card(int device)
{
  return json_array_get(json_object_get(fake_script_start(), "cards"), device);
}

static int
get_text(int device, const char *key, char *text, int size)
{
  const char *value = json_string_value(json_object_get(get_card(device), key));

  return value == NULL || snprintf(text, size, "%s", value) < 0;
}

EXPORT(int, cuInit, (unsigned flags))
{
  const char *variable = json_string_value(json_object_get(fake_script_start(), "hidden_by"));

  return variable != NULL && getenv(variable) != NULL ? 100 : get_int(fake_script_start(), "status");
}

EXPORT(int, cuDriverGetVersion, (int *version))
{
  *version = get_int(fake_script_start(), "version");
  return 0;
}

EXPORT(int, cuDeviceGet, (int *device, int ordinal)) { *device = ordinal; return 0; }
EXPORT(int, cuCtxSetCurrent, (json_t *context)) { current = context; return 0; }
EXPORT(int, cuCtxSynchronize, (void)) { return 0; }
EXPORT(int, cuStreamCreate, (void **stream, unsigned flags)) { return 0; }
EXPORT(int, cuStreamWaitEvent, (void *stream, void *event, unsigned flags)) { return 0; }
EXPORT(int, cuStreamSynchronize, (void *stream)) { return fault; }

EXPORT(int, cuGetErrorName, (int status, const char **name))
{
  *name = status == 100 ? "CUDA_ERROR_NO_DEVICE"
          : status == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
          : status == LAUNCH_TIMEOUT ? "CUDA_ERROR_LAUNCH_TIMEOUT"
          : status == 46 ? "CUDA_ERROR_DEVICE_UNAVAILABLE" : "CUDA_ERROR_UNKNOWN";
  return 0;
}

EXPORT(int, cuDeviceGetCount, (int *count))
{
  *count = (int)json_array_size(json_object_get(fake_script_start(), "cards"));
  return 0;
}

EXPORT(int, cuDeviceGetName, (char *text, int size, int device))
{
  return get_text(device, "name", text, size);
}

EXPORT(int, cuDeviceGetPCIBusId, (char *text, int size, int device))
{
  return get_text(device, "address", text, size);
}

EXPORT(int, cuDeviceGetUuid_v2, (unsigned char *uuid, int device))
{
  const json_t *bytes = json_object_get(get_card(device), "uuid");

  for (size_t i = 0; i < json_array_size(bytes); i++)
    uuid[i] = (unsigned char)json_integer_value(json_array_get(bytes, i));
  return bytes == NULL;
}

EXPORT(int, cuDeviceTotalMem_v2, (size_t *size, int device))
{
  *size = (size_t)json_integer_value(json_object_get(get_card(device), "memory"));
  return 0;
}

EXPORT(int, cuDeviceGetAttribute, (int *value, int attribute, int device))
{
  char key[16];

  snprintf(key, sizeof key, "%d", attribute);
  *value = get_int(json_object_get(get_card(device), "attributes"), key);
  return 0;
}

EXPORT(int, cuDevicePrimaryCtxRetain, (json_t **context, int device))
{
  *context = get_card(device);
  return get_int(*context, "status");
}

EXPORT(int, cuModuleLoadData, (void **module, const char *ptx))
{
  const char *path = json_string_value(json_object_get(fake_script_start(), "ptx"));
  FILE *copy = path != NULL ? fopen(path, "w") : NULL;

  if (copy != NULL) {
    fputs(ptx, copy);
    fclose(copy);
  }
  *module = strdup(ptx);
  return 0;
}

EXPORT(int, cuModuleUnload, (char *module)) { free(module); return 0; }
EXPORT(int, cuFuncSetAttribute, (char *kernel, int attribute, int value)) { return 0; }

EXPORT(int, cuModuleGetFunction, (char **kernel, char *module, const char *name))
{
  *kernel = strdup(name);
  return strstr(module, name) != NULL ? 0 : NOT_FOUND;
}

EXPORT(int, cuModuleGetGlobal_v2, (void **start, size_t *size, char *module, const char *name))
{
  *start = strcmp(name, "weights") == 0 ? (void *)weights : &counter;
  *size = *start == weights ? sizeof weights : sizeof counter;
  return *start == weights || strcmp(name, "count") == 0 ? 0 : NOT_FOUND;
}

/* The first is the most threads in a block. */
EXPORT(int, cuFuncGetAttribute, (int *value, int attribute, char *kernel))
{
  *value = attribute == 0 ? 512 : 0;
  return 0;
}

EXPORT(int, cuMemAlloc_v2, (void **buffer, size_t size)) { return !(*buffer = malloc(size)); }
EXPORT(int, cuMemHostAlloc, (void **host, size_t size, unsigned flags)) { return !(*host = malloc(size)); }
EXPORT(int, cuMemFree_v2, (void *buffer)) { free(buffer); return 0; }
EXPORT(int, cuMemFreeHost, (void *host)) { free(host); return 0; }
EXPORT(int, cuMemsetD8Async, (void *to, unsigned char byte, size_t size)) { memset(to, byte, size); return 0; }

#define COPY(name) \
  EXPORT(int, name, (void *to, const void *from, size_t size)) { memcpy(to, from, size); return 0; }
COPY(cuMemcpyHtoD_v2)
COPY(cuMemcpyDtoH_v2)
COPY(cuMemcpyHtoDAsync_v2)
COPY(cuMemcpyDtoHAsync_v2)
COPY(cuMemcpyDtoDAsync_v2)

/* The real NVRTC asks for the driver's private functions, for its cache. */
EXPORT(int, cuGetExportTable, (const void **table, const void *id)) { *table = NULL; return NOT_SUPPORTED; }

EXPORT(int, cuArray3DCreate_v2, (void)) { return NOT_SUPPORTED; }
EXPORT(int, cuMemcpy3DAsync_v2, (void)) { return NOT_SUPPORTED; }
EXPORT(int, cuArrayDestroy, (void)) { return NOT_SUPPORTED; }
EXPORT(int, cuTexObjectDestroy, (void)) { return NOT_SUPPORTED; }
EXPORT(int, cuTexObjectCreate, (void)) { return NOT_SUPPORTED; }

EXPORT(int, cuEventCreate, (struct timeval **event, unsigned flags)) { return !(*event = malloc(sizeof **event)); }
EXPORT(int, cuEventRecord, (struct timeval *event, void *stream)) { return gettimeofday(event, NULL); }

EXPORT(int, cuEventElapsedTime, (float *ms, struct timeval *start, struct timeval *end))
{
  *ms = 1e3f * (float)(end->tv_sec - start->tv_sec) + 1e-3f * (float)(end->tv_usec - start->tv_usec);
  return fault;
}

#define ARG(type, index) (*(type *)arguments[index])

typedef struct { int n; const float *values; } Span;
typedef enum { SQUARES, WEIGH, LANES, OVERRUN, STRAY, ENDLESS, CRASH, SLOW, TWICE } Kernel;

/* By a part of its name. */
static Kernel
find_kernel(const char *name)
{
  static const char *const names[] = {"squares", "weigh", "lanes", "overrun", "stray", "endless", "crash", "slow"};
  Kernel kernel = SQUARES;

  while (kernel < TWICE && strstr(name, names[kernel]) == NULL)
    kernel++;
  return kernel;
}

/* tests/cli/test_cuda_card.py has these in CUDA. */
static void
run_thread(Kernel kernel, void **arguments, int i, int block, unsigned shared)
{
  if (kernel == SQUARES) {
    ARG(unsigned *, 0)[i] = i * i + ARG(unsigned, 1) + (i == block - 1 ? get_int(current, "error") : 0);
  } else if (kernel == STRAY || (kernel == WEIGH && shared < block * sizeof(float))) {
    fault = ILLEGAL_ADDRESS;
  } else if (kernel == ENDLESS) {
    fault = LAUNCH_TIMEOUT;
  } else if (kernel == SLOW) {
    usleep(10);
  } else if (kernel == CRASH) {
    abort();
  } else if (kernel == WEIGH && i < ARG(Span, 0).n) {
    ARG(float *, 1)[i] = ARG(Span, 0).values[i] * weights[i % 4];
    counter++;
  } else if (kernel != WEIGH && i < ARG(int, 2) + (kernel == OVERRUN)) {
    ARG(float *, 1)[i] = 2 * ARG(float *, 0)[i] + (float)(kernel == LANES ? i % block % 128 : 0);
  }
}

static void
log_launch(const char *line)
{
  static char last[128];
  const char *path = json_string_value(json_object_get(fake_script_start(), "launches"));
  FILE *log = path != NULL && strcmp(line, last) != 0 ? fopen(path, "a") : NULL;

  snprintf(last, sizeof last, "%s", line);
  if (log != NULL) {
    fputs(line, log);
    fclose(log);
  }
}

EXPORT(int, cuLaunchKernel, (char *name, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned x, unsigned y, unsigned z, unsigned shared, void *stream,
                             void **arguments, void **extra))
{
  Kernel kernel = find_kernel(name);
  char line[128];

  snprintf(line, sizeof line, "<<<(%u, %u, %u), (%u, %u, %u), %u>>>\n", grid_x, grid_y, grid_z, x, y, z, shared);
  if (kernel != SQUARES)
    log_launch(line);
  if (x * y * z > 512)
    return INVALID_VALUE;
  for (unsigned i = 0; i < grid_x * x; i++)
    run_thread(kernel, arguments, (int)i, (int)x, shared);
  return 0;
}
/* clang-format on */
