project('dualmic', 'c', 'cpp',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 1.0',
  default_options: ['buildtype=release', 'optimization=2', 'warning_level=2'])

cpp = meson.get_compiler('cpp')

# Clang serves the linter and the fuzzers. A cross file may name an older GCC, where there is no newer one.
oldest = {'gcc': meson.get_external_property('oldest_gcc', '16'), 'clang': '22'}.get(cpp.get_id(), '0')
if cpp.version().version_compare('<' + oldest)
  error('dualmic needs GCC 16 or Clang 22, and this is @0@ @1@. Set CC and CXX to choose another compiler.'
        .format(cpp.get_id(), cpp.version()))
endif

# Not as options: Debian 12's Meson does not know these standards, and a subproject would get its parent's.
# With one dash, Meson would advise those options.
add_project_arguments('--std=c23', language: 'c')
add_project_arguments('--std=c++23', language: 'cpp')

# The per-bin loops vectorise only with these. None of them lets the compiler assume finite values.
add_project_arguments(
  cpp.get_supported_arguments('-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=fast',
                              '-fpeel-loops', '-fno-semantic-interposition', '-Wno-missing-field-initializers', '-Wno-psabi'),
  language: 'cpp')

precompiled_header = meson.current_source_dir() / 'dsp/core/precompiled.h'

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
