folders = [
  '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  '-DEXAMPLES_DIR="@0@"'.format(examples_dir),
]
foreach name : ['commands', 'examples'] + (build_ladspa ? ['virtual_microphone'] : [])
  program = executable('test_' + name, 'test_' + name + '.cpp',
    cpp_args: folders, include_directories: ['..', '../tool', plugin_includes], link_with: user, dependencies: user_deps)
  test(name, program, env: plugin_env, depends: [plugin, dualmic_command, examples, libdualmic, build_ladspa ? ladspa_plugin : []],
    protocol: 'tap', suite: 'docs', timeout: 300,
    # It plays in real time, and a busy machine would drop sound.
    is_parallel: name != 'virtual_microphone')
endforeach
