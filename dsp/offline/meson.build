offline_sources = files(
  'audio.cpp',
  'calibration.cpp',
  'chirp.cpp',
  'csv.cpp',
  'directivity.cpp',
  'directivity_table.cpp',
  'enhance.cpp',
  'fourier.cpp',
  'frames.cpp',
  'metrics.cpp',
  'resample.cpp',
  'sparse_response.cpp',
  'stoi.cpp',
  'synchronise.cpp',
  'simulation/acoustics.cpp',
  'simulation/scene.cpp',
  'simulation/setups.cpp',
)

liboffline = static_library('dualmic-offline', offline_sources, dependencies: [dualmic_dep, eigen_dep, glib_dep])
offline_dep = declare_dependency(link_with: liboffline, dependencies: dualmic_dep)

# Apart, so that only the command needs NLopt.
if build_tools
  libtuning = static_library('dualmic-tuning', 'feature_fit.cpp', 'wiener_error.cpp',
    dependencies: [offline_dep, dependency('nlopt', include_type: 'system'), dependency('threads')])
  tuning_dep = declare_dependency(link_with: libtuning, dependencies: offline_dep)
endif
