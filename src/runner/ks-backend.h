/* All that the timing method asks of a driver. A worker opens one device, with a program for each
 * link and a queue, which works in order. The back end keeps those to itself. */
#pragma once

#include "model/experiment/ks-sampler.h"
#include "model/program/ks-program.h"

/* Only the back end knows what these point to. */
typedef struct KsDeviceMemory KsDeviceMemory; /* a buffer, a part of one, or an image */
typedef struct KsPinning KsPinning;
typedef struct KsFunction KsFunction; /* a kernel, with the arguments that it has been given */
typedef struct KsEvent KsEvent;       /* a launch's beginning and end */
typedef struct KsGate KsGate;

/* The driver's own code. What it means for the user depends on what was going on, so the caller
 * words it, and no timed call has to. */
typedef int KsDriverStatus;
#define KS_DRIVER_OK 0

typedef enum {
  KS_FAULT_OTHER,
  KS_FAULT_MEMORY,    /* the device's or the host's has run out */
  KS_FAULT_SIZE,      /* the driver cannot give that much in one piece */
  KS_FAULT_STOPPED,   /* what it says, at any later call, of a kernel that it had to stop */
  KS_FAULT_RESOURCES, /* a stopped kernel or a lack of memory: it has one code for both */
  KS_FAULT_DEVICE,    /* the device is gone */
} KsFault;

typedef enum {
  KS_QUEUE_MAIN,
  KS_QUEUE_UP,
  KS_QUEUE_DOWN,
  KS_N_QUEUES,
} KsQueue;

/* In nanoseconds, from an origin that the launches of one execution share; zeros where the driver
 * gives none. */
typedef struct {
  guint64 queued, start, end;
} KsStamps;

typedef struct {
  /* The device */

  /* Sets what drivers read when they load. With `cold`, no cache may spare the compiler its work.
   * `threads` limits a CPU, unless it is 0. */
  void (*prepare)(gboolean cold, guint threads, gboolean is_simulated);
  /* `address` is a ks_device_address(). */
  gboolean (*open)(const json_t *address, gboolean *is_cpu, GError **error);
  json_t *(*describe_abilities)(void);
  /* Waits until the queue is empty. */
  KsDriverStatus (*finish)(void);

  /* Its statuses */

  KsFault (*find_fault)(KsDriverStatus status);
  const char *(*name_status)(KsDriverStatus status);
  KsDriverStatus no_host_memory; /* stands for an allocation of ours that fails */
  const char *allocating_call;   /* the driver's name for it, for a message */

  /* The program */

  /* Which of them all later calls are about; at first, number 0. */
  void (*select_program)(guint index);
  /* What has to be learnt of a source before it can be built; may be NULL. */
  gboolean (*study)(const json_t *request, GError **error);
  /* Builds the source of a "build" request. This is timed, so it does nothing else. */
  KsDriverStatus (*compile)(const json_t *request, gboolean includes_current_folder);
  /* With `built`, the log and its messages. Fails only if the source is not to blame. */
  KsProgram *(*read_program)(KsDriverStatus compiled, GError **error);
  /* Adds the kernels, or what is still missing of them. With `runs_nothing`, `lacks_types` tells
   * whether some types could only have been measured on the device. */
  gboolean (*reflect)(KsProgram *program, gboolean runs_nothing, gboolean *lacks_types,
                      GError **error);
  void (*release_program)(void);

  /* Memory. `host` is where a CPU is to keep it, or NULL. */

  guint64 (*ask_largest_allocation)(void);
  KsDriverStatus (*allocate)(gsize bytes, gpointer host, KsDeviceMemory **buffer);
  /* `whole` is not a part itself. */
  KsDriverStatus (*take_part)(KsDeviceMemory *whole, gsize offset, gsize bytes,
                              KsDeviceMemory **part);
  /* `description` is a ks_fill_describe_image(). `region` gets the three sizes. */
  KsDriverStatus (*create_image)(const json_t *description, gpointer host, gsize *region,
                                 KsDeviceMemory **image);
  /* Fails if the device has no such image. A lack of memory is left to the caller. */
  gboolean (*check_image)(const json_t *description, const char *name, KsDriverStatus created,
                          GError **error);
  /* A buffer goes after its parts. */
  void (*release_memory)(KsDeviceMemory *memory);
  /* Allocates the host memory that is fastest to copy to and from. */
  KsDriverStatus (*pin)(gsize bytes, KsPinning **pinning, gpointer *host);
  void (*unpin)(KsPinning *pinning, gpointer host);

  /* Copies. Unless they are told to wait, they only queue the work. */

  KsDriverStatus (*write)(KsDeviceMemory *buffer, gsize offset, gsize bytes, gconstpointer host,
                          gboolean waits);
  KsDriverStatus (*read)(KsDeviceMemory *buffer, gsize offset, gsize bytes, gpointer host,
                         gboolean waits);
  KsDriverStatus (*copy)(KsDeviceMemory *to, KsDeviceMemory *from, gsize from_offset, gsize bytes);
  KsDriverStatus (*fill_zeros)(KsDeviceMemory *buffer, gsize bytes);
  KsDriverStatus (*write_image)(KsDeviceMemory *image, const gsize *region, gconstpointer host);
  KsDriverStatus (*read_image)(KsDeviceMemory *image, const gsize *region, gpointer host);
  KsDriverStatus (*copy_to_image)(KsDeviceMemory *image, const gsize *region,
                                  KsDeviceMemory *buffer, gsize offset);
  KsDriverStatus (*copy_from_image)(KsDeviceMemory *image, const gsize *region,
                                    KsDeviceMemory *buffer, gsize offset);

  /* Kernels. An argument is copied, and holds for every launch until it is set again. */

  /* `signature` is the ks_kernel_to_json() of a CUDA kernel, and otherwise NULL. */
  KsFunction *(*find_function)(const char *name, const json_t *signature, GError **error);
  void (*release_function)(KsFunction *function);
  KsDriverStatus (*set_value)(KsFunction *function, guint index, gconstpointer value, gsize bytes);
  KsDriverStatus (*set_memory)(KsFunction *function, guint index, KsDeviceMemory *memory);
  /* The memory that each group shares. */
  KsDriverStatus (*set_local)(KsFunction *function, guint index, gsize bytes);
  KsDriverStatus (*set_sampler)(KsFunction *function, guint index, const KsSampler *sampler);
  /* Queues it. Both sizes count work-items; `local` is NULL where it is free. `gate` may be NULL.
   */
  KsDriverStatus (*launch)(KsFunction *function, guint n_axes, const gsize *global,
                           const gsize *local, KsGate *gate, KsEvent **event);
  /* For an event that has ended. The status is its own if it failed. */
  KsDriverStatus (*read_stamps)(KsEvent *event, KsStamps *stamps);
  void (*release_event)(KsEvent *event);

  /* More queues, which work side by side. */

  /* For all later calls; at first, KS_QUEUE_MAIN. */
  KsDriverStatus (*select_queue)(KsQueue queue);
  /* Starts what has been queued, and gives an event for its end. */
  KsDriverStatus (*mark)(KsEvent **event);
  /* What is queued from now on waits for that mark, which must last until the next is queued. */
  KsDriverStatus (*await)(KsEvent *mark);

  /* Asked only of a CPU. A launch waits behind its gate, if one can be made. */

  KsGate *(*close_gate)(void);
  /* Frees the gate, and returns once `first` runs, if that is not NULL. `on_running` may be called
   * from any thread when it does, or later, or never. */
  void (*open_gate)(KsGate *gate, KsEvent *first, void (*on_running)(void));
} KsBackend;
