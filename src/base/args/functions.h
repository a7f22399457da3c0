/* The elementary functions and their gradients that the map primitive offers: X(name, inputs). */
#ifndef SBI_BASE_ARGS_FUNCTIONS_H
#define SBI_BASE_ARGS_FUNCTIONS_H

#define SBI_FUNCTIONS(X) X(exp, 1)

#endif
