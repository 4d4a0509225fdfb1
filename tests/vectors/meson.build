# Without optimisation, or with checks on each access, the compiler does not vectorise.
if (get_option('optimization') not in ['2', '3'] or get_option('b_sanitize') != 'none' or get_option('b_coverage')
    or host_machine.cpu_family() not in ['x86_64', 'aarch64'])
  subdir_done()
endif

disassembly = custom_target(output: 'dsp.asm', input: libdsp, capture: true,
  command: [find_program('objdump'), '--disassemble', '--demangle', '--no-show-raw-insn', '@INPUT@'])
test('kernels', executable('test_kernels', 'test_kernels.cpp', dependencies: glib_dep),
  args: disassembly, protocol: 'tap', suite: 'vectors', timeout: 120)
