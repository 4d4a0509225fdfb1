suite_deps = [offline_dep, gst_audio_dep, dependency('gstreamer-check-1.0', include_type: 'system')]
suite = static_library('suite', 'driver.cpp', 'suite.cpp', include_directories: plugin_includes, dependencies: suite_deps)
suite_dep = declare_dependency(link_with: suite, include_directories: ['.', plugin_includes], dependencies: suite_deps)

contract = executable('contract',
  'test_channels.cpp',
  'test_messages.cpp',
  'test_properties.cpp',
  'test_random.cpp',
  'test_samples.cpp',
  'test_time.cpp',
  cpp_pch: precompiled_header,
  include_directories: '..',
  objects: plugin.extract_objects('metas.cpp', 'timeline.cpp'),
  dependencies: [suite_dep, dependency('gstreamer-controller-1.0', include_type: 'system')])
test('contract', contract, env: plugin_env, depends: plugin, suite: 'elements', timeout: 600)

reference = executable('reference', 'reference.cpp', include_directories: plugin_includes,
  dependencies: [dualmic_dep, gst_dep])
current_reference = custom_target(output: 'properties.md', command: reference, capture: true,
  env: plugin_env, depends: plugin)
published_reference = meson.project_source_root() / 'docs' / 'properties.md'
run_target('update-properties', command: ['cp', current_reference, published_reference])
# If this fails, run `ninja -C build update-properties`.
test('reference', find_program('diff'), args: ['-u', published_reference, current_reference], suite: 'elements')
