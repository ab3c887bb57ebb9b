app_sources = files(
  'ks-application.c',
  'ks-compat.c',
  'ks-device-chooser.c',
  'ks-notify.c',
  'ks-shortcuts.c',
  'ks-spoken-names.c',
  'ks-theme.c',
  'ks-window-files.c',
  'ks-window-run.c',
  'ks-window-state.c',
  'ks-window-studies.c',
  'ks-window.c',
)
app_deps = [
  workspace_dep,
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
  dependency('gtksourceview-5'),
]

# A folder a page. Each adds to app_sources.

# Devices
app_sources += files(
  'devices/ks-compare-window.c',
  'devices/ks-device-details.c',
  'devices/ks-device-row.c',
  'devices/ks-devices-page.c',
  'devices/ks-feedback.c',
  'devices/ks-finding-card.c',
  'devices/ks-mode-view.c',
  'devices/ks-peaks-view.c',
  'devices/ks-property-list.c',
  'devices/ks-property-row.c',
  'devices/ks-readings-tile.c',
  'devices/ks-readings-view.c',
  'devices/ks-snapshot-files.c',
  'hosts/ks-askpass.c',
  'hosts/ks-computer-dialog.c',
  'hosts/ks-job-setup.c',
  'hosts/ks-jobs-window.c',
  'ks-window-hosts.c',
)

# Examples
subdir('examples')

# Kernel
subdir('kernel')

# Saving, opening and recovery
subdir('files')

# Viewer
subdir('viewer')

# Results
subdir('results')

# Studies
subdir('studies')

# The manual
subdir('help')

app_lib = static_library('ks-app', app_sources, dependencies: app_deps, c_pch: 'pch/ks-app-pch.h')
app_dep = declare_dependency(link_with: app_lib, dependencies: app_deps)
