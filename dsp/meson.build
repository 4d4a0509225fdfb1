dsp_sources = files('enhancer.cpp')
subdir('core')
subdir('settings')
subdir('profile')
subdir('health')
subdir('postfilter')
subdir('mvdr')
subdir('backtoback')
subdir('meter')

# The library, the plugin and the command each link this archive, so none of them has to find another at run
# time, and the C++ inside is no part of any ABI.
dsp_includes = include_directories('.')
libdsp = static_library('dualmic-dsp', dsp_sources,
  include_directories: dsp_includes,
  dependencies: [glib_dep, fft_dep],
  gnu_symbol_visibility: 'hidden')
dualmic_dep = declare_dependency(link_with: libdsp, include_directories: dsp_includes)

libdualmic = library('dualmic', 'c_api.cpp',
  dependencies: [dualmic_dep, glib_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true)
libdualmic_dep = declare_dependency(link_with: libdualmic, include_directories: 'include')
meson.override_dependency('dualmic', libdualmic_dep)
install_headers('include/dualmic.h')

if get_option('default_library') == 'static'
  link_flags = cpp_runtime
else
  # Outside the loader's own folders, programs built with pkg-config's flags are told where the library is.
  link_flags = get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']
endif
pkgconfig.generate(libdualmic,
  description: 'Speech enhancement for two microphones',
  libraries: link_flags,
  libraries_private: cpp_runtime)
