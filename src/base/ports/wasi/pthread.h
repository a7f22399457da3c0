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

static inline int sbi_answer(int result, ...) {
    return result;
}

#define pthread_create(...) sbi_answer(EAGAIN, __VA_ARGS__)
#define pthread_detach(...) sbi_answer(0, __VA_ARGS__)
#define pthread_key_create(...) sbi_answer(0, __VA_ARGS__)
#define pthread_setspecific(...) sbi_answer(0, __VA_ARGS__)
#define pthread_mutex_init(...) sbi_answer(0, __VA_ARGS__)
#define pthread_mutex_lock(...) sbi_answer(0, __VA_ARGS__)
#define pthread_mutex_unlock(...) sbi_answer(0, __VA_ARGS__)
#define pthread_cond_init(...) sbi_answer(0, __VA_ARGS__)
#define pthread_cond_wait(...) sbi_answer(0, __VA_ARGS__)
#define pthread_cond_signal(...) sbi_answer(0, __VA_ARGS__)
#define pthread_cond_broadcast(...) sbi_answer(0, __VA_ARGS__)

#endif
