#include "cpu/conv_move.h"

#include "base/integer.h"

/* Orders the axes as the tensor's memory runs, outermost first, and joins those that continue one
 * another. Returns how many are left, or -1 for an empty box. */
static int simplify(sbi_move_axis *axes) {
    int count = 0;
    for (int i = 0; i < SBI_MOVE_AXES; i++) {
        const sbi_move_axis axis = axes[i];
        if (axis.n <= 0) {
            return -1;
        }
        if (axis.n > 1) {
            int at = count++;
            for (; at > 0 && sbi_abs(axes[at - 1].far) < sbi_abs(axis.far); at--) {
                axes[at] = axes[at - 1];
            }
            axes[at] = axis;
        }
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
        sbi_move_axis axis = axes[i];
        if (kept > 0 && axes[kept - 1].near == axis.n * axis.near &&
            axes[kept - 1].far == axis.n * axis.far) {
            axis.n *= axes[--kept].n;
        }
        axes[kept++] = axis;
    }
    return kept;
}

static void move(const sbi_kernels *kernels, sbi_box *box, bool outward) {
    const sbi_move_axis once = {1, 0, 0};
    const int count = simplify(box->axes);
    if (count < 0) {
        return;
    }
    /* Of four axes, the outermost that vectors don't run along is walked here. */
    const int walked = count < SBI_MOVE_AXES ? -1 : box->axes[0].near == 1;
    const sbi_move_axis outer = walked < 0 ? once : box->axes[walked];
    sbi_move_loops loops = {.along_to = -1, .along_from = -1, .outward = outward};
    for (int loop = 2, i = count - 1; loop >= 0; loop--, i--) {
        i -= i == walked;
        const sbi_move_axis axis = i >= 0 ? box->axes[i] : once;
        loops.n[loop] = axis.n;
        loops.to[loop] = outward ? axis.far : axis.near;
        loops.from[loop] = outward ? axis.near : axis.far;
        loops.along_to = loops.along_to < 0 && loops.to[loop] == 1 ? loop : loops.along_to;
        loops.along_from = loops.along_from < 0 && loops.from[loop] == 1 ? loop : loops.along_from;
    }
    for (int64_t i = 0; i < outer.n; i++) {
        float *near = box->near + i * outer.near, *far = box->far + i * outer.far;
        kernels->conv->move(outward ? far : near, outward ? near : far, &loops);
    }
}

void sbi_move_in(const sbi_kernels *kernels, sbi_box box) {
    move(kernels, &box, false);
}

void sbi_move_out(const sbi_kernels *kernels, sbi_box box) {
    move(kernels, &box, true);
}
