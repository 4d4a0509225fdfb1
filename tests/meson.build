# The plugin under test, with a registry of its own. A test that uses it also says `depends: plugin`.
plugin_env = environment({
  'GST_PLUGIN_PATH_1_0': plugin_dir,
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
  'G_DEBUG': 'fatal-criticals',
})

subdir('dsp')
if get_option('tools').allowed()
  subdir('tool')
endif
