project('dualmic', 'c', 'cpp',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'warning_level=2'])

cpp = meson.get_compiler('cpp')

# The per-bin loops vectorise only with these. None of them lets the compiler assume finite values.
add_project_arguments(
  cpp.get_supported_arguments('-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast',
                              '-fpeel-loops', '-fno-semantic-interposition', '-Wno-missing-field-initializers', '-Wno-psabi'),
  language: 'cpp')

# Meson gives a subproject its parent's language standard.
if meson.is_subproject()
  add_project_arguments('-std=c++20', language: 'cpp')
endif

glib_dep = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
if get_option('fft') == 'fftw'
  fft_dep = [dependency('fftw3f'), cpp.find_library('fftw3f_threads')]
else
  fft_dep = dependency('kissfft-float', include_type: 'system').partial_dependency(compile_args: true)
endif
# What the plugin declares: linking FFTW puts the binaries under the GPL.
plugin_license = get_option('fft') == 'fftw' ? 'GPL' : 'LGPL'

pkgconfig = import('pkgconfig')
# For C programs that link the static libraries.
cpp_runtime = ['-lstdc++', '-lm']

build_plugin = get_option('plugin').allowed()
build_ladspa = cpp.has_header('ladspa.h', required: get_option('ladspa').disable_auto_if(meson.is_subproject()))
# Hosts look here, not in the architecture's own library folder.
ladspa_dir = 'lib' / 'ladspa'
build_tools = get_option('tools').require(build_plugin).disable_auto_if(meson.is_subproject()).allowed()
build_examples = get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
install_docs = get_option('docs').disable_auto_if(meson.is_subproject()).allowed()
build_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()

subdir('dsp')
if build_ladspa
  subdir('dsp/ladspa')
endif
if build_plugin
  subdir('gst')
endif
if build_tools or build_tests
  subdir('dsp/tools')
endif
subdir('docs')
if build_tests
  subdir('tests')
endif
