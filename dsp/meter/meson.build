dsp_sources += files('delay_finder.cpp', 'meter.cpp')
