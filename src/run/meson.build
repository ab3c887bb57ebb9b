run_lib = static_library('ks-run',
  'ks-build.c',
  'ks-device-run.c',
  'ks-native-request.c',
  'ks-options-text.c',
  'ks-run.c',
  'ks-watchdog.c',
  'checks/ks-compare-buffer.c',
  'checks/ks-oclgrind-check.c',
  'checks/ks-oclgrind-log.c',
  'checks/ks-rerun-checks.c',
  dependencies: plan_dep,
)
run_dep = declare_dependency(link_with: run_lib, dependencies: plan_dep)
