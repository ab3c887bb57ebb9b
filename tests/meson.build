# C unit tests. The tests of the whole programs are in Python; build-aux/test runs both.
configure_file(input: uninstalled_template, output: 'uninstalled.ini',
  configuration: uninstalled_paths)

scenes_dep = declare_dependency(include_directories: 'unit', dependencies: model_dep,
  link_with: static_library('scenes', 'unit/ks-scenes.c', dependencies: model_dep))

unit_tests = {
  'advice': [run_dep],
  'array': [array_dep],
  'compare': [run_dep],
  'experiment': [model_dep],
  'expr': [model_dep],
  'host-hints': [source_dep],
  'bottleneck': [present_dep, scenes_dep],
  'keeping': [model_dep],
  'source': [opencl_dep],
  'machine': [machine_dep],
  'facts': [machine_dep],
  'doctor': [machine_dep],
  'properties': [machine_dep],
  'chart': [present_dep, scenes_dep],
  'inks': [present_dep],
  'data': [data_dep],
  'peek': [present_dep],
  'view': [present_dep],
  'sweep': [present_dep, scenes_dep],
  'verdict': [present_dep, scenes_dep],
  'watchdog': [studies_dep, machine_dep],
  'saved': [present_dep, scenes_dep],
  'live': [workspace_dep],
  'workspace': [workspace_dep, scenes_dep],
}
# It needs Clang, which Wine lacks.
if not is_windows
  unit_tests += {'points': [run_dep, machine_dep]}
endif

foreach name, deps : unit_tests
  source = 'unit' / 'test-' + name + '.c'
  variables = environment({'G_DEBUG': 'fatal-warnings', 'G_TEST_SRCDIR': meson.current_source_dir()})
  foreach kind : ['DATA', 'STATE', 'CACHE', 'CONFIG']
    variables.set('XDG_' + kind + '_HOME', meson.current_build_dir() / 'home' / kind.to_lower())
  endforeach
  # leaks.supp can name a function inside GLib only with the slow kind of stack trace.
  if fs.read(source).contains('G_TEST_OPTION_ISOLATE_DIRS')
    variables.append('ASAN_OPTIONS', 'fast_unwind_on_malloc=0', separator: ':')
  endif
  test(name, executable('test-' + name, source, dependencies: deps),
    depends: [worker, decoder], protocol: 'tap', timeout: 600, env: variables)
endforeach

if is_windows
  subdir('windows/machine')
  subdir_done()
endif

executable('convert-data', 'tools/convert-data.c', dependencies: data_dep)
test('soak', executable('soak', 'tools/soak.c', dependencies: [run_dep, machine_dep]),
  args: '20', depends: [worker, decoder], timeout: 600, env: {'G_DEBUG': 'fatal-warnings',
    'XDG_CACHE_HOME': meson.current_build_dir() / 'cache'})
executable('machine-facts', 'tools/machine-facts.c', dependencies: machine_dep)
if has_window
  executable('results-stage', 'window/results-stage.c', resources,
    dependencies: [app_dep, scenes_dep])
  executable('drag-source', 'window/drag-source.c', dependencies: dependency('gtk4'))
  shared_module('probe', 'window/probe/census.c', 'window/probe/probe.c', 'window/probe/settle.c',
    'window/probe/tree.c', dependencies: [dependency('gtk4-x11'), jansson_dep, dependency('dl')])
  # It is loaded into PoCL's linker too, where a sanitizer has no place.
  shared_module('warm-cache', 'window/warm-cache.c', dependencies: dependency('dl'),
    c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all')
endif

subdir('fakes')
subdir('fuzz')
