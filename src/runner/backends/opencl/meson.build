# Headers only: the loader is opened at run time, so that a missing one can be reported.
cc.check_header('CL/cl.h', required: true)
opencl_args = ['-DCL_TARGET_OPENCL_VERSION=300', '-DCL_USE_DEPRECATED_OPENCL_1_2_APIS']

opencl_deps = [runner_dep, source_dep, gmodule_dep, declare_dependency(compile_args: opencl_args)]
opencl_lib = static_library('ks-opencl',
  'ks-build-log.c',
  'ks-compile.c',
  'ks-context.c',
  'ks-image.c',
  'ks-opencl.c',
  'ks-queues.c',
  'ks-reflect.c',
  'ks-types.c',
  'loader/ks-cl.c',
  'peaks/ks-arithmetic.c',
  'peaks/ks-bandwidth.c',
  'peaks/ks-delay.c',
  'peaks/ks-peak-bench.c',
  'peaks/ks-transfer.c',
  'loader' / platform / 'ks-cl-load.c',
  c_pch: base_pch,
  dependencies: opencl_deps,
)
opencl_dep = declare_dependency(link_with: opencl_lib, dependencies: opencl_deps)
