examples = [executable('library', 'library.c', dependencies: libdualmic_dep)]
if build_plugin
  foreach name : ['embed', 'record-video']
    examples += executable(name, name + '.c', dependencies: gst_dep)
  endforeach
endif
examples_dir = meson.current_build_dir()
