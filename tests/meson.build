subdir('dsp')
subdir('library')
subdir('fuzz')
subdir('vectors')
# The rest load the plugin.
if not build_plugin or get_option('default_library') == 'static'
  subdir_done()
endif

# The plugin under test, with a registry of its own. A test that uses it also says `depends: plugin`.
plugin_env = environment({
  'GST_PLUGIN_PATH_1_0': plugin_dir,
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
  'G_DEBUG': 'fatal-criticals',
})

subdir('elements')
if build_ladspa
  subdir('bench')
endif
subdir('stress')
if build_tools
  subdir('tool')
  subdir('pipelines')
  if build_examples
    subdir('docs')
  endif
endif
