user_deps = [tool_frame_dep, dependency('gio-2.0', include_type: 'system')]
user = static_library('user', 'user.cpp',
  cpp_args: '-DDUALMIC_COMMAND="@0@"'.format(dualmic_command.full_path()),
  dependencies: user_deps)

foreach name : [
  'damaged_files', 'device',
  'enhance', 'everyday_files',
  'guidance',
  'offline_tools',
  'pipes',
  'simulate',
  'video',
]
  test(name, executable('test_' + name, 'test_' + name + '.cpp', link_with: user, include_directories: '..',
      dependencies: [user_deps, tuning_dep]),
    env: {'G_TEST_SRCDIR': meson.project_source_root(), 'G_DEBUG': 'fatal-criticals'},
    depends: dualmic_command, protocol: 'tap', suite: 'tool', timeout: 180)
endforeach
