runner_deps = [ipc_dep, model_dep, source_dep]
runner_lib = static_library('ks-runner',
  'ks-build.c',
  'ks-clock.c',
  'ks-conveyor.c',
  'ks-execute.c',
  'ks-guards.c',
  'ks-launch.c',
  'ks-memory.c',
  'ks-rerun.c',
  'ks-sample.c',
  'ks-sampling.c',
  'ks-session.c',
  'ks-slices.c',
  'ks-start.c',
  'ks-swaps.c',
  'ks-tiling.c',
  c_pch: base_pch,
  dependencies: runner_deps,
)
runner_dep = declare_dependency(link_with: runner_lib, dependencies: runner_deps)

subdir('backends/opencl')
subdir('backends/cuda')
subdir('backends/native')
