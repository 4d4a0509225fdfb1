foreach name : [
  'backtoback',
  'backtoback_equations',
  'diagnosis',
  'faults',
  'learned',
  'measurement',
  'metrics',
  'mvdr',
  'mvdr_equations',
  'network',
  'people',
  'settings',
  'stereo_image',
  'stft',
  'training',
  'voices',
]
  program = executable('test_' + name, 'test_' + name + '.cpp', include_directories: '..',
    dependencies: [name in ['network', 'training'] ? training_dep : offline_dep, eigen_dep, glib_dep])
  # Those that compare kernels with their equations run on each instruction set that the processor has.
  exact = name in ['backtoback_equations', 'mvdr_equations', 'network', 'stft']
  foreach set : exact and host_machine.cpu_family() == 'x86_64' ? ['', 'avx2', 'baseline'] : ['']
    test(set == '' ? name : name + '-' + set, program,
      env: {'G_TEST_SRCDIR': meson.current_source_dir(), 'DUALMIC_SIMD': set},
      protocol: 'tap', suite: 'dsp', timeout: 180)
  endforeach
endforeach
