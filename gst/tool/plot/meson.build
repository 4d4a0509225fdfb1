libplot = static_library('dualmic-plot', 'canvas.cpp', 'charts.cpp', 'spectrograms.cpp',
  include_directories: include_directories('../..'),
  dependencies: [offline_dep, glib_dep, dependency('cairo', include_type: 'system')])
plot_dep = declare_dependency(link_with: libplot, include_directories: include_directories('../..'))
