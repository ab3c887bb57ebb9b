ipc_lib = static_library('ks-ipc',
  'ks-channel.c',
  'ks-worker.c',
  platform / 'ks-process.c',
  is_windows ? 'windows/ks-pipe.c' : [],
  dependencies: array_dep,
)
ipc_dep = declare_dependency(link_with: ipc_lib, dependencies: array_dep)
