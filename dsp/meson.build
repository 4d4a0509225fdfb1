dsp_sources = files('enhancer.cpp')
subdir('core')
subdir('settings')
subdir('profile')
subdir('health')
subdir('postfilter')
subdir('mvdr')
subdir('backtoback')

dsp_includes = include_directories('.')
libdualmic = library('dualmic', dsp_sources,
  include_directories: dsp_includes,
  dependencies: [glib_dep, fft_dep],
  version: meson.project_version(),
  install: true)
dualmic_dep = declare_dependency(link_with: libdualmic, include_directories: dsp_includes)

subdir('offline')
