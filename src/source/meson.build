source_lib = static_library('ks-source',
  'ks-directives.c',
  'ks-headers.c',
  'ks-include-expander.c',
  'ks-macros.c',
  'advice/ks-advise-causes.c',
  'advice/ks-advise-macros.c',
  'advice/ks-advise-neighbours.c',
  'scan/ks-index-hints.c',
  'scan/ks-source-scan.c',
  'scan/ks-struct-scan.c',
  dependencies: model_dep,
)
source_dep = declare_dependency(link_with: source_lib, dependencies: model_dep)
