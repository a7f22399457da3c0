/* The POSIX calls that the library makes and mingw-w64 lacks. Every file is compiled after this. */
#ifndef SBI_PORTS_WINDOWS_H
#define SBI_PORTS_WINDOWS_H

#include <io.h>

#include "lacking.h"

/* Every file is opened with O_CLOEXEC, and none as text. */
#define O_CLOEXEC (O_NOINHERIT | O_BINARY)
#define O_NOCTTY 0
#define O_NONBLOCK 0
#define AT_FDCWD 0
#define AT_SYMLINK_FOLLOW 0
#define _SC_NPROCESSORS_ONLN 0

typedef int uid_t;

#define fcntl(...) sbi_lacking(0, __VA_ARGS__)
#define F_DUPFD_CLOEXEC 0
#define linkat(...) sbi_lacking(0, __VA_ARGS__)
#define readlink(...) sbi_lacking(0, __VA_ARGS__)
#define lstat stat
#define fsync _commit
#define mkdir(path, mode) mkdir(path)
#define realpath(path, room) _fullpath(room, path, PATH_MAX)
#define sysconf(name) pthread_num_processors_np()

/* Windows' own rename does not replace a file. This is kernel32's, without windows.h's macros. */
__declspec(dllimport) int __stdcall MoveFileExA(const char *from, const char *to,
                                                unsigned long how);

static inline int sbi_replace_file(const char *from, const char *to) {
    const unsigned long replace_existing = 1, write_through = 8;
    errno = EACCES;
    return MoveFileExA(from, to, replace_existing | write_through) ? 0 : -1;
}

#define rename sbi_replace_file

#endif
