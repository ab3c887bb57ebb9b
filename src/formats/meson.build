# What asks the decoder to load and save. It needs no format's library.
data_lib = static_library('ks-data', 'ks-choice.c', 'ks-data.c', 'ks-data-save.c',
  'ks-writables.c', 'png/ks-png-plan.c', dependencies: ipc_dep)
data_dep = declare_dependency(link_with: data_lib, dependencies: ipc_dep)

# The rest is the decoder's own.
formats_deps = [data_dep, gmodule_dep, dependency('libpng'), cc.find_library('csv', has_headers: 'csv.h')]
zlib_dep = dependency('zlib')

# nifticlib has no pkg-config file, and its headers need their own folder on the path.
nifti_args = []
foreach folder : [prefix / 'include', zlib_dep.get_variable('includedir'), system_includedir]
  nifti_args += ['-isystem' + folder / 'nifti']
endforeach
formats_deps += [zlib_dep, isal_dep, dependency('libjpeg'), dependency('libtiff-4', version: '>= 4.5'),
  declare_dependency(dependencies: cc.find_library('nifti2'), compile_args: nifti_args)]

# Each folder adds to these. A module is a name, with its sources and dependencies.
format_sources = files('ks-format.c', 'ks-formats.c', 'ks-jpeg.c', 'ks-raw.c', 'ks-selection.c',
  'ks-stream.c', platform / 'ks-release.c')
format_modules = {}
foreach folder : ['dicom', 'hdf5', 'itk', 'matlab', 'metaimage', 'mrc', 'nifti', 'nrrd', 'numpy',
  'png', 'stack', 'table', 'tiff']
  subdir(folder)
endforeach

formats_lib = static_library('ks-formats', format_sources, c_pch: base_pch,
  dependencies: formats_deps)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: [data_dep, gmodule_dep])
