# tests/fuzz/run builds these, with clang.
foreach name : ['profile', 'table']
  executable(name + '_fuzzer', name + '_fuzzer.cpp',
    dependencies: offline_dep, link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
