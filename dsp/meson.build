dsp_sources = files(
  'core/framing.cpp',
  'core/noise_floor.cpp',
  'core/simd.cpp',
  'core/text_file.cpp',
  'stft/analyser.cpp',
  'stft/delay_finder.cpp',
  'stft/input_conditioner.cpp',
  'stft/synthesiser.cpp',
  'settings/back_to_back_tuning.cpp',
  'settings/mvdr_tuning.cpp',
  'settings/parameters.cpp',
  'settings/presets.cpp',
  'profile/built_in.cpp',
  'profile/geometry.cpp',
  'profile/profile.cpp',
  'profile/profile_file.cpp',
  'faults/channel_comparison.cpp',
  'faults/channel_repair.cpp',
  'faults/fault.cpp',
  'faults/level_tracker.cpp',
  'faults/monitor.cpp',
  'faults/waveform_detector.cpp',
  'beam/backtoback/beam_design.cpp',
  'beam/backtoback/beam_pair.cpp',
  'beam/backtoback/capsule_mismatch.cpp',
  'beam/backtoback/delay_features.cpp',
  'beam/backtoback/level_features.cpp',
  'beam/backtoback/spatial_filter.cpp',
  'beam/backtoback/voice_activity.cpp',
  'beam/mvdr/beamformer.cpp',
  'beam/mvdr/covariance_rtf.cpp',
  'beam/mvdr/kalman_rtf.cpp',
  'beam/mvdr/mc_spp.cpp',
  'beam/mvdr/prior_learner.cpp',
  'beam/mvdr/talker_detector.cpp',
  'mask/neural/bands.cpp',
  'mask/neural/direction_features.cpp',
  'mask/neural/gain_features.cpp',
  'mask/neural/network.cpp',
  'mask/neural/presence_features.cpp',
  'mask/neural/treble_gain.cpp',
  'mask/neural/voice_selector.cpp',
  'mask/neural/weights.cpp',
  'mask/omlsa/omlsa.cpp',
  'engine/back_to_back_processor.cpp',
  'engine/blocks.cpp',
  'engine/classical_gain.cpp',
  'engine/enhancer.cpp',
  'engine/learned_chain.cpp',
  'engine/meter.cpp',
  'engine/mix_limiter.cpp',
  'engine/mvdr_processor.cpp',
  'engine/stereo_image.cpp',
  'engine/warnings.cpp',
  'stft/fft_' + get_option('fft') + '.cpp',
)

# The library, the plugin and the command each link this archive, so none of them has to find another at run
# time, and the C++ inside is no part of any ABI.
dsp_includes = include_directories('.')
libdsp = static_library('dualmic-dsp', dsp_sources,
  cpp_pch: precompiled_header,
  include_directories: dsp_includes,
  dependencies: [glib_dep, fft_dep],
  gnu_symbol_visibility: 'hidden')
dualmic_dep = declare_dependency(link_with: libdsp, include_directories: dsp_includes)

libdualmic = library('dualmic', 'engine/c_api.cpp',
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
