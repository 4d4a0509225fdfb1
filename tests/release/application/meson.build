# A user's project, with none of dualmic's own settings.
project('application', 'c', 'cpp', default_options: ['cpp_std=c++17', 'optimization=2', 'debug=false'])
subproject('dualmic', default_options: ['default_library=static'])
executable('static-plugin', 'static-plugin.c', dependencies: dependency('gstdualmic'))
executable('library', 'library.c', dependencies: dependency('dualmic'))
