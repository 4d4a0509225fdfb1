subdir('dsp')
