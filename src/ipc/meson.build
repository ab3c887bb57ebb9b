isal_dep = cc.find_library('isal', has_headers: 'isa-l/igzip_lib.h')
cc.has_header('xxhash.h', required: true)

ipc_lib = static_library('ks-ipc',
  'ks-channel.c',
  'ks-worker.c',
  'remote/ks-cargo.c',
  'remote/ks-computers.c',
  'remote/ks-frames.c',
  'remote/ks-host.c',
  'remote/ks-relay.c',
  'remote/ks-remote-worker.c',
  'remote/ks-ssh.c',
  'remote/ks-store.c',
  'remote/ks-wire.c',
  'remote/ks-wire-read.c',
  platform / 'ks-process.c',
  is_windows ? 'windows/ks-pipe.c' : [],
  dependencies: [array_dep, isal_dep],
)
ipc_dep = declare_dependency(link_with: ipc_lib, dependencies: array_dep)
