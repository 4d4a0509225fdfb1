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
  'voices',
]
  test(name, executable('test_' + name, 'test_' + name + '.cpp', include_directories: '..',
      dependencies: [name == 'network' ? training_dep : offline_dep, eigen_dep, glib_dep]),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()},
    protocol: 'tap', suite: 'dsp', timeout: 180)
endforeach
