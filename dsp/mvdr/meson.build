dsp_sources += files('beamformer.cpp', 'tuning.cpp')
