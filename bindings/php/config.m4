dnl For phpize and PIE. The project's CMake build makes the module, so that its sources and its
dnl floating-point flags are the library's own, and PHP's rules only install it.
PHP_ARG_ENABLE([samebits], [whether to enable samebits],
  [AS_HELP_STRING([--enable-samebits], [Enable samebits])], [yes])

if test "$PHP_SAMEBITS" != no; then
  AC_PATH_PROG([CMAKE], [cmake])
  if test -z "$CMAKE"; then
    AC_MSG_ERROR([samebits needs CMake 3.18 or later])
  fi
  ext_srcdir=`cd "$srcdir" && pwd`
  ext_builddir=.
  CC="$CC" CFLAGS= "$CMAKE" -S "$ext_srcdir/../.." -B engine -DSAMEBITS_FORMATS=ON -DSAMEBITS_PHP=ON \
    -DSAMEBITS_PHP_CONFIG="`command -v $PHP_CONFIG`" || AC_MSG_ERROR([CMake failed: see its message above])
  PHP_MODULES="\$(phplibdir)/samebits.so"
  PHP_SUBST([CMAKE])
  PHP_ADD_MAKEFILE_FRAGMENT
fi
