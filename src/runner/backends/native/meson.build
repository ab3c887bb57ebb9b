openmp_dep = dependency('openmp', language: 'c')

# A baseline is optimised in every kind of build. The tuning makes the compiler use gathers.
native_args = ['-O3', '-fno-math-errno', '-ffp-contract=fast']
# Without AVX-512's masks, GCC would not vectorise a choice between floats for fear of a trap.
native_args += '-fno-trapping-math'
# GCC would merge two turns of a loop around a vector loop, and then gather what lies in a row.
native_args += cc.get_supported_arguments('-fno-loop-unroll-and-jam')
if host_machine.cpu_family() == 'x86_64'
  native_args += ['-mtune=skylake-avx512', '-mprefer-vector-width=512']
endif

# Without ifunc there are no function clones, so Windows gets a module for each level of vector unit.
levels = {'all': []}
if is_windows
  # GCC does not align the stack for AVX there.
  native_args += '-Wa,-muse-unaligned-vector-move'
  levels = {'v1': [], 'v3': ['-march=x86-64-v3'], 'v4': ['-march=x86-64-v4']}
endif

built = {}
foreach level, args : levels
  n_body_lib = static_library('ks-n-body-' + level, 'ks-n-body.c',
    c_args: native_args + args + '-ffast-math',
    dependencies: [base_dep, openmp_dep],
  )
  built += {level: static_library('ks-natives-' + level,
    'ks-back-projection.c',
    'ks-components.c',
    'ks-denoise.c',
    'ks-gaussian.c',
    'ks-histogram.c',
    'ks-matrix-product.c',
    'ks-median-3d.c',
    'ks-median.c',
    'ks-morphology.c',
    'ks-natives.c',
    'ks-pointwise.c',
    'ks-projection.c',
    'ks-stencils.c',
    'ks-tiles.c',
    c_args: native_args + args,
    link_whole: n_body_lib,
    dependencies: [base_dep, gmodule_dep, openmp_dep],
  )}
endforeach
native_levels = is_windows ? built : {}

native_lib = static_library('ks-native', 'ks-native-ops.c',
  is_windows ? 'windows/ks-native-level.c' : [],
  link_with: is_windows ? [] : built['all'],
  dependencies: [runner_dep, gmodule_dep, openmp_dep],
)
native_dep = declare_dependency(link_with: native_lib, dependencies: runner_dep)
