if build_examples
  subdir('examples')
endif
if install_docs
  install_subdir('.', install_dir: get_option('datadir') / 'doc' / 'dualmic', strip_directory: true,
    exclude_files: ['debian-packages.txt', 'demo', 'examples/meson.build', 'meson.build', 'setup'])
endif
