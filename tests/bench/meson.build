speed = executable('speed', 'instances.cpp', 'speed.cpp', 'workload.cpp', include_directories: ['..', plugin_includes],
  dependencies: [suite_deps, dependency('gstreamer-app-1.0', include_type: 'system')])

benchmark('speed', speed, env: plugin_env, depends: plugin, suite: 'bench', verbose: true, timeout: 1800)
if host_machine.cpu_family() == 'x86_64'
  avx2_env = plugin_env
  avx2_env.set('DUALMIC_SIMD', 'avx2')
  benchmark('speed-avx2', speed, args: 'headline', env: avx2_env, depends: plugin, suite: 'bench', verbose: true,
    timeout: 1800)
endif
