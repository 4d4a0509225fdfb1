dsp_sources += files(
  'learned/band_features.cpp',
  'learned/bands.cpp',
  'learned/fallback.cpp',
  'learned/learned_filter.cpp',
  'learned/network.cpp',
  'learned/rival.cpp',
  'learned/top_octave.cpp',
  'learned/weights.cpp',
  'omlsa.cpp',
  'post_filter.cpp',
)

dsp_sources += custom_target(
  input: 'learned/weights.bin',
  output: 'weights.inc',
  command: ['sh', '-c', 'od -An -v -w4 -tf4 --endian=little | sed s/$/,/'],
  env: {'LC_ALL': 'C'},
  feed: true,
  capture: true)
