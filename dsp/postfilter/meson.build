dsp_sources += files('post_filter.cpp')
