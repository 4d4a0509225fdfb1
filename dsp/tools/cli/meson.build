libplot = static_library('dualmic-plot', 'plot/canvas.cpp', 'plot/charts.cpp', 'plot/spectrograms.cpp',
  dependencies: [offline_dep, glib_dep, dependency('cairo', include_type: 'system')])
plot_dep = declare_dependency(link_with: libplot)

command_sources = files(
  'back_to_back_setup.cpp',
  'beam_patterns.cpp',
  'calibrate.cpp',
  'design_beams.cpp',
  'estimate_air.cpp',
  'evaluate.cpp',
  'scene_files.cpp',
  'check.cpp',
  'enhance.cpp',
  'simulate.cpp',
  'tune.cpp',
  'virtual_microphone.cpp',
  'pipewire/configuration.cpp',
)

# What every subcommand builds on. The tests read and write their files with it too.
tool_deps = [offline_dep, glib_dep, dependency('threads')]
foreach name : ['gstreamer-app-1.0', 'gstreamer-audio-1.0', 'json-glib-1.0',
                'libavcodec', 'libavformat', 'libavutil', 'libswresample']
  tool_deps += dependency(name, include_type: 'system')
endforeach
tool_frame = static_library('dualmic-tool',
  'frame/command_line.cpp',
  'frame/manual.cpp',
  'frame/output_file.cpp',
  'frame/processing_options.cpp',
  'frame/progress.cpp',
  'frame/report.cpp',
  'frame/text.cpp',
  'media/audio_file.cpp',
  'media/audio_stream.cpp',
  'media/channel_choice.cpp',
  'media/clock_repair.cpp',
  'media/drift_corrector.cpp',
  'media/input_file.cpp',
  'media/libav.cpp',
  'media/live_source.cpp',
  'media/sound_decoder.cpp',
  'media/sound_file.cpp',
  'media/track_reader.cpp',
  cpp_pch: precompiled_header,
  cpp_args: '-DDUALMIC_VERSION="@0@"'.format(meson.project_version()),
  dependencies: tool_deps)
tool_frame_dep = declare_dependency(link_with: tool_frame, dependencies: tool_deps)

container_sources = files(
  'container/carry_over.cpp',
  'container/file_type.cpp',
  'container/remuxer.cpp',
  'container/sound_encoder.cpp',
)

dualmic_command = executable('dualmic', 'main.cpp', command_sources, container_sources,
  cpp_pch: precompiled_header,
  cpp_args: ['-DDUALMIC_BIN_DIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
             '-DDUALMIC_LADSPA_DIR="@0@"'.format(get_option('prefix') / ladspa_dir)],
  dependencies: [tool_frame_dep, plot_dep, tuning_dep],
  install: true)

install_data('completion.bash', rename: 'dualmic', install_dir: get_option('datadir') / 'bash-completion/completions')
if meson.can_run_host_binaries()
  custom_target('dualmic.1', output: 'dualmic.1', command: [dualmic_command, '--man-page'], capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
endif
