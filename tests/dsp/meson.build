foreach name : [
  'backtoback',
  'backtoback_equations',
  'health',
  'learned',
  'measurement',
  'metrics',
  'mvdr',
  'mvdr_equations',
  'stft',
]
  test(name, executable('test_' + name, 'test_' + name + '.cpp', include_directories: '..',
      dependencies: [offline_dep, eigen_dep, glib_dep]),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()},
    protocol: 'tap', suite: 'dsp', timeout: 180)
endforeach
