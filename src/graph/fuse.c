#include "graph/optimise.h"

sb_status sbi_plan_fuse(sbi_plan *plan, const sbi_call *call) {
    (void)plan, (void)call;
    return SB_OK;
}
