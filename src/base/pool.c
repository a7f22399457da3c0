#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#ifndef SBI_PORT
#include <signal.h>
#endif

#include "base/error.h"
#include "base/fpmode.h"
#include "base/integer.h"
#include "base/memory.h"

/* A thread polls this long before it sleeps: waking takes as long as a small product. */
#define POLL_NANOSECONDS 200000

typedef struct job {
    sbi_task task;
    const void *argument;
    int64_t count;
    _Atomic int64_t next;
    atomic_int helpers; /* workers that were offered the job and may still touch it */
    atomic_int status;
    char message[SBI_MESSAGE_SIZE];
} job;

/* The mailbox is NULL (idle), a job (offered; its caller may take it back) or &accepted. */
typedef struct worker {
    _Atomic(job *) mailbox;
    atomic_bool asleep;
    pthread_mutex_t lock;
    pthread_cond_t wake;
} worker;

static job accepted;

static struct {
    pthread_mutex_t growing;
    atomic_int size;
    worker *workers[SBI_MAX_THREADS];
    pthread_mutex_t lock; /* with `finished`, for callers that sleep on their helpers */
    pthread_cond_t finished;
    atomic_int sleeping_callers;
} pool = {.growing = PTHREAD_MUTEX_INITIALIZER,
          .lock = PTHREAD_MUTEX_INITIALIZER,
          .finished = PTHREAD_COND_INITIALIZER};

typedef struct poller {
    unsigned turns;
    int64_t deadline;
} poller;

/* One turn of a bounded busy wait; false when it is time to sleep. */
static bool keep_polling(poller *poll) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
    if (++poll->turns % 256 != 0) {
        return true;
    }
    sched_yield(); /* the thread that we wait for may need this core */
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
    if (poll->deadline == 0) {
        poll->deadline = now + POLL_NANOSECONDS;
    }
    return now < poll->deadline;
}

static void work_on(job *work) {
    for (int64_t i; (i = atomic_fetch_add(&work->next, 1)) < work->count;) {
        const sb_status status = work->task(work->argument, i);
        int none = SB_OK;
        if (status != SB_OK && atomic_compare_exchange_strong(&work->status, &none, (int)status)) {
            snprintf(work->message, sizeof work->message, "%s", sb_last_error());
            atomic_store(&work->next, work->count);
        }
    }
}

static void wait_for_offer(worker *self) {
    for (poller poll = {0}; keep_polling(&poll);) {
        if (atomic_load(&self->mailbox)) {
            return;
        }
    }
    /* One wait only: after an offer that was taken back, the next is likely to come soon. */
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->asleep, true);
    if (!atomic_load(&self->mailbox)) {
        pthread_cond_wait(&self->wake,
                          &self->lock); // NOLINT(bugprone-spuriously-wake-up-functions)
    }
    atomic_store(&self->asleep, false);
    pthread_mutex_unlock(&self->lock);
}

static void *worker_main(void *argument) {
    worker *self = argument;
    sbi_fpmode_enter();
    for (;;) {
        wait_for_offer(self);
        job *work = atomic_load(&self->mailbox);
        if (!work || !atomic_compare_exchange_strong(&self->mailbox, &work, &accepted)) {
            continue;
        }
        work_on(work);
        atomic_store(&self->mailbox, NULL);
        /* The job is on its caller's stack, and may be gone after this. */
        if (atomic_fetch_sub(&work->helpers, 1) == 1 && atomic_load(&pool.sleeping_callers)) {
            pthread_mutex_lock(&pool.lock);
            pthread_cond_broadcast(&pool.finished);
            pthread_mutex_unlock(&pool.lock);
        }
    }
    return NULL;
}

/* A child has none of the parent's threads, and they may have held the locks. */
static void forget_workers(void) {
    pthread_mutex_init(&pool.growing, NULL);
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.finished, NULL);
    atomic_store(&pool.sleeping_callers, 0);
    atomic_store(&pool.size, 0);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

static bool start_thread(pthread_t *thread, worker *self) {
#ifdef SBI_PORT
    return pthread_create(thread, NULL, worker_main, self) == 0;
#else
    /* The host's signals belong to the host's threads. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const bool started = pthread_create(thread, NULL, worker_main, self) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
#endif
}

static bool start_worker(int index) {
    if (!pool.workers[index]) { /* a child reuses its parent's */
        pool.workers[index] = sbi_alloc(sizeof(worker));
    }
    worker *fresh = pool.workers[index];
    if (!fresh) {
        return false;
    }
    atomic_init(&fresh->mailbox, NULL);
    atomic_init(&fresh->asleep, false);
    pthread_mutex_init(&fresh->lock, NULL);
    pthread_cond_init(&fresh->wake, NULL);
    pthread_t thread;
    const bool started = start_thread(&thread, fresh);
    if (started) {
        pthread_detach(thread);
    }
    return started;
}

/* Returns the pool's size. If threads can't be started, the work is shared among fewer. */
static int grow(int wanted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int size = atomic_load(&pool.size);
    if (size < wanted) {
        pthread_once(&once, watch_forks);
        pthread_mutex_lock(&pool.growing);
        for (size = atomic_load(&pool.size); size < wanted && start_worker(size);) {
            atomic_store(&pool.size, ++size);
        }
        pthread_mutex_unlock(&pool.growing);
    }
    return size;
}

static bool offer(worker *helper, job *work) {
    job *idle = NULL;
    if (!atomic_compare_exchange_strong(&helper->mailbox, &idle, work)) {
        return false;
    }
    if (atomic_load(&helper->asleep)) {
        pthread_mutex_lock(&helper->lock);
        pthread_mutex_unlock(&helper->lock);
        pthread_cond_signal(&helper->wake);
    }
    return true;
}

static void wait_for_helpers(job *work) {
    for (poller poll = {0}; keep_polling(&poll);) {
        if (atomic_load(&work->helpers) == 0) {
            return;
        }
    }
    pthread_mutex_lock(&pool.lock);
    atomic_fetch_add(&pool.sleeping_callers, 1);
    while (atomic_load(&work->helpers) != 0) {
        pthread_cond_wait(&pool.finished, &pool.lock);
    }
    atomic_fetch_sub(&pool.sleeping_callers, 1);
    pthread_mutex_unlock(&pool.lock);
}

sb_status sbi_parallel_for(int threads, int64_t count, sbi_task task, const void *argument) {
    const int wanted = (int)sbi_min(threads, count) - 1;
    if (wanted <= 0) {
        for (int64_t i = 0; i < count; i++) {
            SBI_TRY(task(argument, i));
        }
        return SB_OK;
    }
    job work;
    work.task = task;
    work.argument = argument;
    work.count = count;
    atomic_init(&work.next, 0);
    atomic_init(&work.helpers, wanted);
    atomic_init(&work.status, SB_OK);

    const int size = grow(wanted);
    int asked = 0, absent = wanted;
    for (; asked < size && absent > 0; asked++) {
        absent -= offer(pool.workers[asked], &work);
    }
    work_on(&work);
    for (int i = 0; i < asked; i++) { /* take back the offers that nobody picked up */
        job *offered = &work;
        absent += atomic_compare_exchange_strong(&pool.workers[i]->mailbox, &offered, NULL);
    }
    if (atomic_fetch_sub(&work.helpers, absent) != absent) {
        wait_for_helpers(&work);
    }
    const sb_status status = (sb_status)atomic_load(&work.status);
    return status == SB_OK ? SB_OK : SBI_FAIL(status, "%s", work.message);
}
