dsp_sources += files('tuning.cpp')
