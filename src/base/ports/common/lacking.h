/* What neither Windows nor WASI has. Each call fails, and its callers go on without it. */
#ifndef SBI_PORTS_LACKING_H
#define SBI_PORTS_LACKING_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static inline int sbi_lacking(int first, ...) {
    (void)first;
    errno = ENOSYS;
    return -1;
}

#undef pthread_atfork
#define pthread_atfork(...) sbi_lacking(0, __VA_ARGS__)
#define fchown(...) sbi_lacking(0, __VA_ARGS__)
#define fchmod(...) sbi_lacking(0, __VA_ARGS__)
#define geteuid() 0

#endif
