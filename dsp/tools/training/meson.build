libtraining = static_library('dualmic-training',
  'backpropagation.cpp',
  'loss.cpp',
  'simulated_device.cpp',
  'sources.cpp',
  'training_example.cpp',
  'training_scene.cpp',
  'training_stream.cpp',
  'voice_labels.cpp',
  cpp_pch: precompiled_header,
  dependencies: offline_dep,
  build_by_default: false)
training_dep = declare_dependency(link_with: libtraining, dependencies: offline_dep)

# Built only on request: ninja -C build dsp/tools/training/libtrainer.so
shared_module('trainer', 'python_interface.cpp', dependencies: training_dep, build_by_default: false)
