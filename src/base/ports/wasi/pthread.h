/* WASI has one thread. No other can be started, so the pool leaves all the work to its caller. */
#ifndef SBI_PORTS_WASI_PTHREAD_H
#define SBI_PORTS_WASI_PTHREAD_H

#include <errno.h>
#include <sys/types.h>

#define PTHREAD_MUTEX_INITIALIZER                                                                  \
    { 0 }
#define PTHREAD_COND_INITIALIZER                                                                   \
    { 0 }
#define PTHREAD_ONCE_INIT 0

static inline int pthread_once(pthread_once_t *done, void (*run)(void)) {
    if (!*done) {
        *done = 1;
        run();
    }
    return 0;
}

static inline int sbi_give(int result, ...) {
    return result;
}

#define pthread_create(...) sbi_give(EAGAIN, __VA_ARGS__)
#define pthread_detach(...) sbi_give(0, __VA_ARGS__)
#define pthread_key_create(...) sbi_give(0, __VA_ARGS__)
#define pthread_setspecific(...) sbi_give(0, __VA_ARGS__)
#define pthread_mutex_init(...) sbi_give(0, __VA_ARGS__)
#define pthread_mutex_destroy(...) sbi_give(0, __VA_ARGS__)
#define pthread_mutex_lock(...) sbi_give(0, __VA_ARGS__)
#define pthread_mutex_unlock(...) sbi_give(0, __VA_ARGS__)
#define pthread_cond_init(...) sbi_give(0, __VA_ARGS__)
#define pthread_cond_wait(...) sbi_give(0, __VA_ARGS__)
#define pthread_cond_signal(...) sbi_give(0, __VA_ARGS__)
#define pthread_cond_broadcast(...) sbi_give(0, __VA_ARGS__)

#endif
