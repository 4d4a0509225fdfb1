pipelines = executable('test_pipelines', 'test_pipelines.cpp', include_directories: '..', link_with: user,
  dependencies: [suite_dep, user_deps])
test('pipelines', pipelines, env: plugin_env, depends: plugin, suite: 'pipelines', timeout: 600)
