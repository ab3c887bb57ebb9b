# Only build-aux/fuzz has libFuzzer to link.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
json_mutator = fuzzing ? ['mutate-json.c'] : []
no_memory_files = declare_dependency(link_args: '-Wl,--wrap=ks_shared_open')
small_memory = declare_dependency(link_args: '-Wl,--wrap=ks_shared_new')

# name: [sources, dependencies, compiler arguments]. First inputs come from seeds.py.
fuzz_targets = {
  'cuda': ['fuzz-cuda.c', source_dep, []],
  'dicom': ['fuzz-dicom.c', formats_dep, []],
  'dicom-elements': ['fuzz-dicom-elements.c', formats_dep, []],
  'experiment': [['fuzz-experiment.c', 'ks-fuzz-machine.c'], run_dep, []],
  'expression': ['fuzz-expression.c', model_dep, []],
  'host-code': ['fuzz-host-code.c', source_dep, []],
  'result': [['fuzz-result.c', json_mutator], present_dep, []],
  'snapshot': [['fuzz-snapshot.c', json_mutator], machine_dep, []],
  'wire': ['fuzz-wire.c', [ipc_dep, small_memory], []],
  'worker': [['fuzz-worker.c', 'ks-fuzz-machine.c', json_mutator], [present_dep, no_memory_files], []],
}
if matio_dep.found()
  fuzz_targets += {'matlab': [['fuzz-matlab.c', matlab_framing], [formats_dep, matio_dep], []]}
endif
foreach key : ['jpeg', 'metaimage', 'mrc', 'nifti', 'npy', 'png', 'raw', 'table', 'tiff']
  fuzz_targets += {key: ['fuzz-format.c', formats_dep, ['-DFORMAT=ks_format_' + key]]}
endforeach

# Other builds compile all of it, to keep it current, and replay the inputs that once failed.
static_library('mutate-json', 'mutate-json.c', dependencies: model_dep)
fuzzers = []
foreach name, row : fuzz_targets
  found = meson.current_source_dir() / 'found' / name
  replays = not fuzzing and fs.is_dir(found)
  fuzzer = build_target('fuzz-' + name, row[0], replays ? 'replay.c' : [],
    dependencies: row[1], c_args: row[2],
    target_type: fuzzing or replays ? 'executable' : 'static_library',
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [])
  fuzzers += fuzzer
  if replays
    test('found-' + name, fuzzer, args: found, protocol: 'tap', timeout: 120)
  endif
endforeach
alias_target('fuzzers', fuzzers)
