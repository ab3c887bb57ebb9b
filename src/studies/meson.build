subdir('export')

studies_lib = static_library('ks-studies',
  'all-devices/ks-ranking.c',
  'all-devices/ks-run-all-devices.c',
  'export/ks-c-text.c',
  'export/ks-capture.c',
  'export/ks-export.c',
  'export/ks-host-code.c',
  'export/ks-host-steps.c',
  'export/ks-project.c',
  'peaks/ks-measure.c',
  'sweep/ks-run-sweep.c',
  'sweep/ks-sweep.c',
  'tune/ks-candidate-runner.c',
  'tune/ks-search-space.c',
  'tune/ks-search.c',
  'tune/ks-tune.c',
  'tune/ks-tuning.c',
  templates_resource,
  c_pch: base_pch,
  dependencies: run_dep,
)
studies_dep = declare_dependency(link_with: studies_lib, dependencies: run_dep)
