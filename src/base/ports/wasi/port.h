/* The POSIX calls that the library makes and WASI lacks. Every file is compiled after this. */
#ifndef SBI_PORTS_WASI_H
#define SBI_PORTS_WASI_H

#include "lacking.h"

#define F_DUPFD_CLOEXEC (-1)
#define getpid() 0
#define mkstemp(...) sbi_lacking(0, __VA_ARGS__)
#define realpath(path, room) ((void)(path), (char *)NULL)

#endif
