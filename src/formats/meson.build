# What asks the decoder to load and save. It needs no format's library.
data_lib = static_library('ks-data', 'ks-choice.c', 'ks-data.c', 'png/ks-png-plan.c',
  dependencies: ipc_dep)
data_dep = declare_dependency(link_with: data_lib, dependencies: ipc_dep)

# The rest is the decoder's own.
formats_deps = [data_dep, dependency('libpng'), cc.find_library('csv', has_headers: 'csv.h')]
zlib_dep = dependency('zlib')

# nifticlib has no pkg-config file, and its headers need their own folder on the path.
nifti_args = []
foreach folder : [prefix / 'include', zlib_dep.get_variable('includedir'), system_includedir]
  nifti_args += ['-isystem' + folder / 'nifti']
endforeach
formats_deps += [zlib_dep, dependency('libjpeg'), dependency('libtiff-4', version: '>= 4.5'),
  declare_dependency(dependencies: cc.find_library('nifti2'), compile_args: nifti_args)]

subdir('dicom')
formats_lib = static_library('ks-formats',
  'ks-format.c',
  'ks-formats.c',
  'ks-jpeg.c',
  'ks-picture-stack.c',
  'ks-raw.c',
  'ks-stream.c',
  'nifti/ks-nifti-write.c',
  'nifti/ks-nifti.c',
  'numpy/ks-npy.c',
  'numpy/ks-npz.c',
  'png/ks-png-scale.c',
  'png/ks-png.c',
  'table/ks-layout.c',
  'table/ks-marks.c',
  'table/ks-number.c',
  'table/ks-rows.c',
  'table/ks-table-options.c',
  'table/ks-table-write.c',
  'table/ks-table.c',
  'tiff/ks-tiff-file.c',
  'tiff/ks-tiff-page.c',
  'tiff/ks-tiff-stack.c',
  'tiff/ks-tiff-write.c',
  'tiff/ks-tiff.c',
  platform / 'ks-release.c',
  c_pch: base_pch,
  dependencies: formats_deps,
  link_with: dicom_lib,
)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: data_dep)
