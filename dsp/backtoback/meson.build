dsp_sources += files(
  'beam_design.cpp',
  'beam_pair.cpp',
  'capsule_mismatch.cpp',
  'delay_features.cpp',
  'level_features.cpp',
  'look_filter.cpp',
  'mix_limiter.cpp',
  'processor.cpp',
  'spatial_filter.cpp',
  'tuning.cpp',
  'voice_activity.cpp')
