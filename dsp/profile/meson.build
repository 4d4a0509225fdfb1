dsp_sources += files('profile.cpp', 'profile_file.cpp')
