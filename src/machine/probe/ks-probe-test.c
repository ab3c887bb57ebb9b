/* The test kernel. Nothing is released: the worker ends after one test. */
#include "ipc/ks-channel.h"
#include "machine/probe/ks-probe.h"
#include "runner/backends/opencl/loader/ks-cl.h"

#define COUNT 256

static void
enter(const char *stage)
{
  ks_channel_emit(json_pack("{ss}", "stage", stage));
}

static void
emit_log(cl_program program, cl_device_id device)
{
  size_t size = 0;

  if (ks_cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
      CL_SUCCESS)
    return;

  g_autofree char *log = g_malloc0(size + 1);
  ks_cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  ks_channel_emit(json_pack("{so}", "log", ks_json_text(g_strstrip(log))));
}

static cl_kernel
build(cl_context context, cl_device_id device, GError **error)
{
  const char *source = "__kernel void self_test(__global uint *x)\n"
                       "{ uint i = get_global_id(0); x[i] = x[i] * x[i] + i; }\n";
  cl_int status = CL_SUCCESS;

  enter("build");
  cl_program program = ks_cl.CreateProgramWithSource(context, 1, &source, NULL, &status);
  if (!ks_cl_check(status, "clCreateProgramWithSource", error))
    return NULL;
  if (!ks_cl_check(ks_cl.BuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram",
                   error)) {
    emit_log(program, device);
    return NULL;
  }

  cl_kernel kernel = ks_cl.CreateKernel(program, "self_test", &status);
  return ks_cl_check(status, "clCreateKernel", error) ? kernel : NULL;
}

static gboolean
run(cl_context context, cl_command_queue queue, cl_kernel kernel, cl_uint *values, GError **error)
{
  size_t count = COUNT, size = COUNT * sizeof *values;
  cl_int status = CL_SUCCESS;

  enter("run");
  cl_mem buffer = ks_cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, &status);
  return ks_cl_check(status, "clCreateBuffer", error) &&
         ks_cl_check(ks_cl.SetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer),
                     "clSetKernelArg", error) &&
         ks_cl_check(
             ks_cl.EnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL),
             "clEnqueueNDRangeKernel", error) &&
         ks_cl_check(
             ks_cl.EnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL),
             "clEnqueueReadBuffer", error);
}

static gboolean
check_answer(cl_context context, cl_command_queue queue, cl_kernel kernel, GError **error)
{
  cl_uint values[COUNT];

  for (cl_uint i = 0; i < COUNT; i++)
    values[i] = i + 2;
  if (!run(context, queue, kernel, values, error))
    return FALSE;

  enter("answer");
  for (cl_uint i = 0; i < COUNT; i++) {
    cl_uint expected = (i + 2) * (i + 2) + i;

    if (values[i] != expected)
      return ks_fail(error, KS_ERROR_FAILED, _("Element %u is %u, and should be %u."), i, values[i],
                     expected);
  }
  return TRUE;
}

static json_t *
describe_kernel(cl_kernel kernel, cl_device_id device)
{
  size_t multiple = 0;

  if (ks_cl.GetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                   sizeof multiple, &multiple, NULL) != CL_SUCCESS)
    return json_object();
  return json_pack("{sI}", "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", (json_int_t)multiple);
}

json_t *
ks_op_test_device(const json_t *args, GError **error)
{
  cl_int status = CL_SUCCESS;

  enter("context");
  cl_device_id device = ks_cl_find_device(args, error);
  if (device == NULL)
    return NULL;

  cl_context context = ks_cl.CreateContext(NULL, 1, &device, NULL, NULL, &status);
  if (!ks_cl_check(status, "clCreateContext", error))
    return NULL;

  cl_command_queue queue = ks_cl.CreateCommandQueue(context, device, 0, &status);
  if (!ks_cl_check(status, "clCreateCommandQueue", error))
    return NULL;

  cl_kernel kernel = build(context, device, error);
  return kernel != NULL && check_answer(context, queue, kernel, error)
             ? describe_kernel(kernel, device)
             : NULL;
}
