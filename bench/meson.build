configure_file(input: uninstalled_template, output: 'uninstalled.ini',
  configuration: uninstalled_paths)

executable('scroll-volume', 'scroll-volume.c', dependencies: present_dep)
executable('live', 'live.c', dependencies: [workspace_dep, present_dep])
executable('cohort-stages', 'cohort-stages.c', dependencies: [workspace_dep, present_dep])

if has_window
  adwaita_dep = dependency('libadwaita-1')
  executable('bare-window', 'bare-window.c', dependencies: adwaita_dep)
  shared_module('loop-probe', 'loop-probe.c', dependencies: adwaita_dep)
endif

# Built where the loader's development files are; never installed.
loader_dep = dependency('OpenCL', required: false)
if loader_dep.found()
  executable('bare-host', 'bare-host.c', c_args: opencl_args, dependencies: loader_dep)
endif
