dsp_sources += files('parameters.cpp', 'presets.cpp')
