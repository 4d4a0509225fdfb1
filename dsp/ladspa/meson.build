# Hosts unload plugins, but GLib and FFTW's planner keep pointers into this one.
ladspa_plugin = shared_module('dualmic', 'plugin.cpp',
  name_prefix: '',
  cpp_args: '-DDUALMIC_LICENSE="@0@"'.format(plugin_license),
  link_args: '-Wl,-z,nodelete',
  dependencies: [dualmic_dep, glib_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: ladspa_dir)
