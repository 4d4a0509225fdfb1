dsp_sources += files('built_in.cpp', 'geometry.cpp', 'profile.cpp', 'profile_file.cpp')
