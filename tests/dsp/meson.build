foreach name : [
  'backtoback',
  'backtoback_equations',
  'measurement',
  'metrics',
]
  test(name, executable('test_' + name, 'test_' + name + '.cpp', include_directories: '..',
      dependencies: [offline_dep, glib_dep]),
    protocol: 'tap', suite: 'dsp', timeout: 180)
endforeach
