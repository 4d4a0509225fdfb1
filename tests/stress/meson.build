# It replaces malloc, as the sanitizers do.
if get_option('b_sanitize') == 'none'
  test('allocation', executable('test_allocation', 'test_allocation.cpp', include_directories: '..',
      dependencies: [offline_dep, glib_dep]),
    env: {'G_TEST_SRCDIR': meson.current_source_dir()}, protocol: 'tap', suite: 'stress', timeout: 180)
endif

glib_locks = static_library('glib_locks', 'glib_locks.cpp', dependencies: glib_dep, build_by_default: false)
stress = executable('stress', 'test_soak.cpp', 'test_threads.cpp',
  link_whole: get_option('b_sanitize') == 'thread' ? glib_locks : [],
  cpp_args: '-DPROFILE_FILE="@0@"'.format(meson.current_source_dir() / '../library/version-1.profile'),
  include_directories: '..',
  dependencies: [suite_dep, dependency('threads')])
foreach name, variables : {
  'threads': ['GST_CHECKS=sixteen_pipelines_under_fire'],
  'leaks': ['GST_CHECKS=nothing_leaks', 'GST_TRACERS=leaks'],
  'soak': ['GST_CHECKS=soak'],
}
  test(name, find_program('env'), args: [variables, stress], env: plugin_env, depends: plugin, suite: 'stress',
    timeout: 900)
endforeach
