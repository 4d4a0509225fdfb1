gst_dep = dependency('gstreamer-1.0', version: '>= 1.22', include_type: 'system')
gst_audio_dep = dependency('gstreamer-audio-1.0', include_type: 'system')

plugin_sources = files(
  'caps.cpp',
  'element.cpp',
  'metas.cpp',
  'options.cpp',
  'plugin.cpp',
  'presets.cpp',
  'properties.cpp',
  'reporter.cpp',
  'samples.cpp',
  'stream.cpp',
  'timeline.cpp',
)

plugin = library('gstdualmic', plugin_sources,
  cpp_pch: precompiled_header,
  cpp_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
    '-DPLUGIN_LICENSE="@0@"'.format(plugin_license),
  ],
  dependencies: [dualmic_dep, gst_dep, gst_audio_dep],
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()
plugin_includes = include_directories('.')

# For applications that link the plugin and call GST_PLUGIN_STATIC_REGISTER(dualmic).
meson.override_dependency('gstdualmic', declare_dependency(link_with: plugin, dependencies: gst_dep))
if get_option('default_library') != 'shared'
  pkgconfig.generate(plugin, description: 'The dualmic GStreamer plugin', libraries: [gst_dep, cpp_runtime],
    install_dir: get_option('libdir') / 'gstreamer-1.0' / 'pkgconfig')
endif
