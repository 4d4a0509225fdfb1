# A locale with a decimal comma, which few machines have installed.
comma_locale = custom_target(output: 'de_DE', command: ['localedef', '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTDIR@/de_DE'])
test('profile_file', executable('test_profile_file', 'test_profile_file.cpp', dependencies: [dualmic_dep, glib_dep]),
  env: {'G_TEST_SRCDIR': meson.current_source_dir(), 'LOCPATH': meson.current_build_dir()},
  depends: comma_locale, protocol: 'tap', suite: 'library')
test('c_api', executable('test_c_api', 'test_c_api.cpp', dependencies: [libdualmic_dep, glib_dep, dependency('threads')]),
  protocol: 'tap', suite: 'library')
if build_ladspa
  test('ladspa', executable('test_ladspa', 'test_ladspa.cpp', include_directories: '..',
      dependencies: [libdualmic_dep, glib_dep, dependency('dl')]),
    env: {'LADSPA_PLUGIN': ladspa_plugin.full_path()}, depends: ladspa_plugin, protocol: 'tap', suite: 'library')
endif
