/* Every operator, family by family. */
#include "graph/operators/recipe.h"

#define ADDRESS(name) &sbi_##name##_operators,
static const sbi_family *const families[] = {SBI_OPERATOR_FAMILIES(ADDRESS)};

const sbi_operator *sbi_operator_at(size_t index) {
    for (size_t i = 0; i < SBI_COUNT(families); i++) {
        if (index < families[i]->count) {
            return &families[i]->recipes[index].op;
        }
        index -= families[i]->count;
    }
    return NULL;
}
