cli_sources = files(
  'ks-cli-bind.c',
  'ks-cli-chain.c',
  'ks-cli-check.c',
  'ks-cli-computers.c',
  'ks-cli-devices.c',
  'ks-cli-doctor.c',
  'ks-cli-examples.c',
  'ks-cli-export.c',
  'ks-cli-host.c',
  'ks-cli-inspect.c',
  'ks-cli-jobs.c',
  'ks-cli-mask.c',
  'ks-cli-measure.c',
  'ks-cli-readings.c',
  'ks-cli-report.c',
  'ks-cli-request.c',
  'ks-cli-run.c',
  'ks-cli-script.c',
  'ks-cli-share.c',
  'ks-cli-steps.c',
  'ks-cli-sweep.c',
  'ks-cli-batch.c',
  'ks-cli-targets.c',
  'ks-cli-tune.c',
  'ks-cli.c',
  platform / 'ks-cli-serve.c',
  platform / 'ks-console.c',
  platform / 'ks-interrupt.c',
  'main.c',
)
cli_deps = [machine_dep, present_dep]
if not is_windows
  cli_sources += files('linux/ks-slurm.c', 'linux/ks-slurm-jobs.c')
  cli_deps += dependency('gio-unix-2.0')
endif
