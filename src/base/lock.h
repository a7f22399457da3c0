/* The process-wide locks. A fork waits for all of them, so that the child finds them free. */
#ifndef SBI_BASE_LOCK_H
#define SBI_BASE_LOCK_H

/* A thread that holds one may take only those after it. */
typedef enum sbi_lock {
    SBI_LOCK_TAPE,    /* what threads share through a node: saved tensors and a leaf's gradient */
    SBI_LOCK_STORAGE, /* the blocks kept for reuse */
    SBI_LOCKS
} sbi_lock;

void sbi_lock_take(sbi_lock lock);
void sbi_lock_drop(sbi_lock lock);

#endif
