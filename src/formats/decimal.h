/* Numbers as text, the same in any locale and rounding mode. */
#ifndef SBI_FORMATS_DECIMAL_H
#define SBI_FORMATS_DECIMAL_H

#include <fenv.h>
#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "base/fpmode.h"
#include "samebits/status.h"

/* The longest text of a number; the exact value of any float64 is shorter. */
#define SBI_DECIMAL_LIMIT 1200

/* The calling thread's settings, while it runs with ours. */
typedef struct sbi_decimal_mode {
#ifdef _WIN32
    int scope;
    char locale[256];
#else
    locale_t ours, locale;
#endif
    fenv_t environment;
    sbi_fpmode fpmode;
} sbi_decimal_mode;

/* The functions below work between these two. */
sb_status sbi_decimal_enter(sbi_decimal_mode *caller);
void sbi_decimal_leave(const sbi_decimal_mode *caller);

typedef struct sbi_decimal {
    double value;   /* correctly rounded */
    char mark;      /* the decimal '.' or ',', or 0 */
    bool whole;     /* only digits, after any sign */
    bool groupable; /* the mark could as well separate thousands, as in 12,345 */
} sbi_decimal;

/* False unless all the text is one number, nan or inf. */
bool sbi_decimal_parse(const char *text, size_t size, sbi_decimal *number);

/* Text that reads back as `value`, which is a float32 if `single`. It never looks like an integer.
 * Returns its length. */
size_t sbi_decimal_format(double value, bool single, char text[32]);

#endif
