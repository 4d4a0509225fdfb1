speed = executable('speed', 'instances.cpp', 'speed.cpp', 'workload.cpp', include_directories: ['..', plugin_includes],
  dependencies: [suite_deps, dependency('dl'), dependency('gstreamer-app-1.0', include_type: 'system')])

bench_env = plugin_env
bench_env.set('LADSPA_PLUGIN', ladspa_plugin.full_path())
benchmark('speed', speed, env: bench_env, depends: [plugin, ladspa_plugin], suite: 'bench', verbose: true, timeout: 1800)
if host_machine.cpu_family() == 'x86_64'
  avx2_env = plugin_env
  avx2_env.set('DUALMIC_SIMD', 'avx2')
  benchmark('speed-avx2', speed, args: 'headline', env: avx2_env, depends: plugin, suite: 'bench', verbose: true,
    timeout: 1800)
endif
