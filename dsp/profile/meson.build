dsp_sources += files('profile.cpp')
