dsp_sources += files('comparison.cpp', 'diagnosis.cpp', 'expectation.cpp', 'fault.cpp', 'monitor.cpp',
  'sound_field.cpp', 'symptoms.cpp', 'waveform.cpp')
