dsp_sources += files('fft.cpp', 'framing.cpp', 'input_conditioner.cpp', 'simd.cpp', 'stft.cpp', 'text_file.cpp')
