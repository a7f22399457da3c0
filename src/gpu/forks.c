#include "gpu/forks.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

static atomic_bool inherited;

static void note_fork(void) {
    inherited = true;
}

static void watch(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

void sbi_gpu_watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch);
}

bool sbi_gpu_is_inherited(void) {
    return inherited;
}

sb_status sbi_gpu_check_process(void) {
    return !inherited ? SB_OK
                      : SBI_FAIL(SB_ERROR_DEVICE,
                                 "a GPU can't be used after a fork if the parent process had "
                                 "listed or used one: fork first, or start a new process");
}
