eigen_dep = dependency('eigen3', include_type: 'system')

offline_sources = files(
  'analysis/audio.cpp',
  'analysis/calibration.cpp',
  'analysis/channel_survey.cpp',
  'analysis/chirp.cpp',
  'analysis/csv.cpp',
  'analysis/diagnosis.cpp',
  'analysis/directivity.cpp',
  'analysis/directivity_table.cpp',
  'analysis/enhance.cpp',
  'analysis/fourier.cpp',
  'analysis/frames.cpp',
  'analysis/metrics.cpp',
  'analysis/resample.cpp',
  'analysis/sound_field.cpp',
  'analysis/sparse_response.cpp',
  'analysis/stoi.cpp',
  'analysis/synchronise.cpp',
  'simulation/acoustics.cpp',
  'simulation/long_scene.cpp',
  'simulation/scene.cpp',
  'simulation/setups.cpp',
)

liboffline = static_library('dualmic-offline', offline_sources,
  cpp_pch: precompiled_header,
  dependencies: [dualmic_dep, eigen_dep, glib_dep])
offline_dep = declare_dependency(link_with: liboffline, dependencies: dualmic_dep)

# Apart, so that only the command needs NLopt.
if build_tools
  libtuning = static_library('dualmic-tuning', 'analysis/feature_fit.cpp', 'analysis/wiener_error.cpp',
    dependencies: [offline_dep, dependency('nlopt', include_type: 'system'), dependency('threads')])
  tuning_dep = declare_dependency(link_with: libtuning, dependencies: offline_dep)
  subdir('cli')
endif
subdir('training')
