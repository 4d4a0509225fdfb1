# Built only on request: ninja -C build dsp/training/libfront-end.so
shared_module('front-end', 'front_end.cpp', 'lesson.cpp', 'rig.cpp', 'sources.cpp', 'stage_gradient.cpp',
  dependencies: offline_dep,
  cpp_args: '-Wno-psabi',
  build_by_default: false)
