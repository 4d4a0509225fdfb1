dsp_sources += files('comparison.cpp', 'diagnosis.cpp', 'expectation.cpp', 'fault.cpp', 'gain_mismatch.cpp',
  'monitor.cpp', 'sound_field.cpp', 'symptoms.cpp', 'timing.cpp', 'treatment.cpp', 'waveform.cpp')
