#include "base/lock.h"

#include <pthread.h>

static pthread_mutex_t mutexes[SBI_LOCKS] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void take_all(void) {
    for (int lock = 0; lock < SBI_LOCKS; lock++) {
        pthread_mutex_lock(&mutexes[lock]);
    }
}

static void drop_all(void) {
    for (int lock = 0; lock < SBI_LOCKS; lock++) {
        pthread_mutex_unlock(&mutexes[lock]);
    }
}

static void watch_forks(void) {
    pthread_atfork(take_all, drop_all, drop_all);
}

void sbi_lock_take(sbi_lock lock) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&mutexes[lock]);
}

void sbi_lock_drop(sbi_lock lock) {
    pthread_mutex_unlock(&mutexes[lock]);
}
