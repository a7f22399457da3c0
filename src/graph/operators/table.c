#include "graph/operators/table.h"

#include <string.h>

#include "graph/operators/recipe.h"

/* clang-format off */
#define FAMILIES(X) \
    X(activation) X(arithmetic) X(attention) X(control) X(conv) X(creation) X(einsum) X(function) \
    X(gather) X(grid_sample) X(loss) X(ml) X(norm) X(pad) X(pool) X(product) X(quantize) \
    X(random) X(recurrent) X(reduction) X(resize) X(scan) X(scatter) X(shape) X(slice) X(softmax) \
    X(sort)
/* clang-format on */

#define DECLARE(name) extern const sbi_operator_family sbi_##name##_operators;
FAMILIES(DECLARE)

#define ADDRESS(name) &sbi_##name##_operators,
static const sbi_operator_family *const families[] = {FAMILIES(ADDRESS)};

const sbi_operator *sbi_operator_at(size_t index) {
    for (size_t i = 0; i < SBI_COUNT(families); i++) {
        if (index < families[i]->count) {
            return &families[i]->recipes[index].op;
        }
        index -= families[i]->count;
    }
    return NULL;
}

const sbi_operator *sbi_operator_find(const char *domain, const char *name, int64_t opset) {
    const sbi_operator *best = NULL;
    for (size_t i = 0; i < SBI_COUNT(families); i++) {
        for (size_t j = 0; j < families[i]->count; j++) {
            const sbi_operator *op = &families[i]->recipes[j].op;
            if (op->name[0] == name[0] && strcmp(op->name, name) == 0 &&
                strcmp(op->domain ? op->domain : "", domain) == 0 && op->since <= opset &&
                (!best || op->since > best->since)) {
                best = op;
            }
        }
    }
    return best;
}
