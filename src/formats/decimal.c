#include "formats/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

#ifdef _WIN32
static sb_status enter_locale(sbi_decimal_mode *caller) {
    caller->scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    snprintf(caller->locale, sizeof caller->locale, "%s", setlocale(LC_NUMERIC, NULL));
    setlocale(LC_NUMERIC, "C");
    return SB_OK;
}

static void leave_locale(const sbi_decimal_mode *caller) {
    setlocale(LC_NUMERIC, caller->locale);
    if (caller->scope > 0) {
        _configthreadlocale(caller->scope);
    }
}
#else
static sb_status enter_locale(sbi_decimal_mode *caller) {
    caller->ours = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!caller->ours) {
        return SBI_FAIL(SB_ERROR_MEMORY, "out of memory: could not make the C locale");
    }
    caller->locale = uselocale(caller->ours);
    return SB_OK;
}

static void leave_locale(const sbi_decimal_mode *caller) {
    uselocale(caller->locale);
    freelocale(caller->ours);
}
#endif

sb_status sbi_decimal_enter(sbi_decimal_mode *caller) {
    SBI_TRY(enter_locale(caller));
    /* On x86, strtod and printf follow the x87 unit's mode, which sbi_fpmode_enter leaves. */
    fegetenv(&caller->environment);
    fesetenv(FE_DFL_ENV);
    caller->fpmode = sbi_fpmode_enter();
    return SB_OK;
}

void sbi_decimal_leave(const sbi_decimal_mode *caller) {
    sbi_fpmode_leave(caller->fpmode);
    fesetenv(&caller->environment);
    leave_locale(caller);
}

static size_t skip_digits(char **at) {
    const char *start = *at;
    while (**at >= '0' && **at <= '9') {
        ++*at;
    }
    return (size_t)(*at - start);
}

static bool parse_word(const char *word, double *value) {
    if (strcasecmp(word, "nan") == 0) {
        *value = NAN;
        return true;
    }
    *value = INFINITY;
    return strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0;
}

/* Checks the grammar, which is narrower than strtod's, and respells the text for strtod. */
static bool parse_magnitude(char *text, sbi_decimal *number) {
    char *at = text;
    const size_t before = skip_digits(&at);
    size_t after = 0;
    if (*at == '.' || *at == ',') {
        number->mark = *at;
        *at++ = '.';
        after = skip_digits(&at);
    }
    if (before + after == 0) {
        return parse_word(text, &number->value);
    }
    number->whole = !number->mark && !*at;
    number->groupable = before >= 1 && before <= 3 && after == 3 && *text != '0' && !*at;
    if (*at == 'e' || *at == 'E' || *at == 'D') { /* D is Fortran's */
        *at++ = 'e';
        at += *at == '+' || *at == '-';
        if (skip_digits(&at) == 0) {
            return false;
        }
    }
    number->value = strtod(text, NULL);
    return !*at;
}

bool sbi_decimal_parse(const char *text, size_t size, sbi_decimal *number) {
    static const char minus_sign[] = "\xe2\x88\x92"; /* U+2212 */
    char copy[SBI_DECIMAL_LIMIT + 1];
    *number = (sbi_decimal){0};
    if (size > SBI_DECIMAL_LIMIT) {
        return false;
    }
    memcpy(copy, text, size);
    copy[size] = '\0';
    const size_t sign = strncmp(copy, minus_sign, 3) == 0 ? 3 : *copy == '-' || *copy == '+';
    const bool valid = parse_magnitude(copy + sign, number);
    if (sign && *copy != '+') {
        number->value = -number->value;
    }
    return valid;
}

/* A float32 must come back whether a reader rounds once or goes through float64. */
static bool reads_back(const char *text, double value, bool single) {
    const double read = strtod(text, NULL);
    return single ? (float)read == value && strtof(text, NULL) == value : read == value;
}

size_t sbi_decimal_format(double value, bool single, char text[32]) {
    if (!isfinite(value)) {
        return (size_t)snprintf(text, 32, "%s%s", signbit(value) ? "-" : "",
                                isnan(value) ? "nan" : "inf");
    }
    const int enough = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    int digits = enough - 2, length;
    do {
        length = snprintf(text, 32, "%.*g", digits, value);
    } while (digits++ < enough && !reads_back(text, value, single));
    if (!strpbrk(text, ".e")) {
        length += snprintf(text + length, 3, ".0");
    }
    return (size_t)length;
}
