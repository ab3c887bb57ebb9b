config = configuration_data()
config.set_quoted('KS_VERSION', meson.project_version())
config.set_quoted('KS_APP_ID', app_id)
# Only the paths between these matter: an installed tree can be moved.
config.set_quoted('KS_BINDIR', bindir)
config.set_quoted('KS_WORKERDIR', workerdir)
config.set_quoted('KS_PKGDATADIR', pkgdatadir)
config.set_quoted('KS_LOCALEDIR', prefix / get_option('localedir'))
configure_file(output: 'ks-config.h', configuration: config)

base_deps = [gio_dep, jansson_dep, math_dep, declare_dependency(include_directories: '..')]
if is_windows
  base_deps += [dependency('gio-windows-2.0'), dependency('intl')]
endif
base_lib = static_library('ks-base',
  'ks-base.c',
  'ks-file.c',
  'ks-folder.c',
  'ks-json.c',
  'ks-key-file.c',
  'ks-parallel.c',
  'ks-paths.c',
  'ks-shortage.c',
  'ks-text-file.c',
  'ks-text.c',
  'ks-version-guard.c',
  platform / 'ks-locale.c',
  platform / 'ks-lock.c',
  platform / 'ks-platform.c',
  is_windows ? ['windows/ks-shared.c', 'windows/ks-win32.c'] : 'linux/ks-limits.c',
  c_pch: base_pch,
  dependencies: base_deps,
)
base_dep = declare_dependency(link_with: base_lib, dependencies: base_deps)
