dsp_sources += files(
  'beamformer.cpp',
  'covariance_rtf.cpp',
  'kalman_rtf.cpp',
  'mc_spp.cpp',
  'prior_learner.cpp',
  'processor.cpp',
  'talker_detector.cpp',
  'tuning.cpp',
)
