runner_lib = static_library('ks-runner',
  'ks-sampling.c',
  dependencies: [ipc_dep, model_dep],
)
runner_dep = declare_dependency(link_with: runner_lib, dependencies: [ipc_dep, model_dep])

subdir('backends/opencl')
subdir('backends/native')
