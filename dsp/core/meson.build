dsp_sources += files('framing.cpp', 'input_conditioner.cpp', 'noise_floor.cpp', 'simd.cpp', 'stft.cpp', 'text_file.cpp')
dsp_sources += files('fft_' + get_option('fft') + '.cpp')
