#include "gpu/flags.h"

#include <string.h>

#include "base/flags.h"
#include "base/memory.h"
#include "gpu/primitives.h"

enum {
    PIECE = 1 << 14,
    FIRST = SBI_ROLE_ACTIONS,
    LAST = SBI_ROLE_EDGE
};

typedef struct search {
    sbi_view floats[SBI_ROLES];
    float pieces[LAST - FIRST + 1][PIECE];
} search;

static sb_status check_piece(const search *s, const char *const names[SBI_ROLES], int64_t count,
                             int64_t actions) {
    for (int64_t i = 0; i < count; i++) {
        float step[SBI_ROLES] = {0};
        for (int role = FIRST; role <= LAST; role++) {
            step[role] = names[role] ? s->pieces[role - FIRST][i] : 0;
        }
        SBI_TRY(sbi_check_step(names, step, (float)actions));
        SBI_TRY(sbi_check_flag(names[SBI_ROLE_EDGE], step[SBI_ROLE_EDGE]));
    }
    return SB_OK;
}

static sb_status explain(sbi_job *job, search *s, const char *const names[SBI_ROLES],
                         const sbi_view views[SBI_ROLES], int64_t actions) {
    int64_t total = 0;
    for (int role = FIRST; role <= LAST; role++) {
        if (names[role]) {
            SBI_TRY(sbi_gpu_dense(job, &s->floats[role], &views[role], SB_FLOAT32));
            total = sbi_view_count(&views[role]);
        }
    }
    for (int64_t first = 0; first < total; first += PIECE) {
        const int64_t count = sbi_min(PIECE, total - first);
        for (int role = FIRST; role <= LAST; role++) {
            if (names[role]) {
                SBI_TRY(sbi_gpu_read(job, &s->floats[role], first, count, s->pieces[role - FIRST]));
            }
        }
        SBI_TRY(check_piece(s, names, count, actions));
    }
    return sbi_fail_flags_changed();
}

sb_status sbi_gpu_check_flags(sbi_job *job, const sbi_view *verdicts,
                              const char *const names[SBI_ROLES], const sbi_view views[SBI_ROLES],
                              int64_t actions) {
    bool can_fail = names[SBI_ROLE_ACTIONS] != NULL; /* with only bools, there is no need to wait */
    for (int role = FIRST; role <= LAST; role++) {
        can_fail |= names[role] && views[role].dtype != SB_BOOL;
    }
    for (int64_t first = 0; can_fail && first < verdicts->shape[0]; first += PIECE) {
        const int64_t count = sbi_min(PIECE, verdicts->shape[0] - first);
        uint8_t bytes[PIECE];
        SBI_TRY(sbi_gpu_read(job, verdicts, first, count, bytes));
        if (memchr(bytes, 1, (size_t)count)) {
            search *s = sbi_alloc(sizeof *s);
            const sb_status status = s ? explain(job, s, names, views, actions) : SB_ERROR_MEMORY;
            sbi_free(s);
            return status;
        }
    }
    return SB_OK;
}
