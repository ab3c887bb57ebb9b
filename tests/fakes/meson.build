# Stand-ins for drivers. tests/fake_machine.py copies them and writes what each should say.
fake_deps = [jansson_dep, dependency('dl')]
shared_module('fake-icd', 'fake-icd.c', 'fake-script.c', c_args: opencl_args, dependencies: fake_deps)
shared_module('fake-nvml', 'fake-nvml.c', 'fake-script.c', dependencies: fake_deps)
shared_module('fake-cuda', 'fake-cuda.c', 'fake-script.c', dependencies: fake_deps)
shared_module('fake-nvrtc', 'fake-nvrtc.c', 'fake-script.c', dependencies: fake_deps)
shared_module('fake-old-nvml', 'fake-nvml.c', 'fake-script.c', c_args: '-DOLD_DRIVER',
  dependencies: fake_deps)
shared_module('pretend-gpu', 'pretend-gpu.c', 'pretend-faults.c', dependencies: dependency('dl'),
  c_args: opencl_args + '-DCL_USE_DEPRECATED_OPENCL_1_1_APIS')
shared_module('one-core', 'one-core.c', dependencies: dependency('dl'))
