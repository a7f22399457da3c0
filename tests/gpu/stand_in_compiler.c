/* A compiler whose binary is the source, and which fails on the word "mistake". Each release of
 * NVRTC is a library of its own, built with its MAJOR. */
#include "stand_in.h"

#define RTC(name) EITHER(nvrtc##name, hiprtc##name)
typedef RTC(Program) program;

static const char complaint[] = "line 1: a mistake";
static char *source; /* of the one program there is */
static bool compiled;

__attribute__((destructor)) static void check_end(void) {
    assert(!source);
}

RTC(Result) RTC(Version)(int *major, int *minor) {
    BEGIN()
    *major = MAJOR;
    *minor = 1;
    return 0;
}

#ifndef STAND_IN_HIP
nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = 2;
    return 0;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures) {
    architectures[0] = MAJOR == 12 ? 60 : 120;
    architectures[1] = 90;
    return 0;
}
#endif

RTC(Result)
RTC(CreateProgram)
(program *out, const char *text, const char *name, int count, const char *EITHER(const, ) * headers,
 const char *EITHER(const, ) * names) {
    BEGIN()
    assert(!source && name && count == 0 && !headers && !names);
    *out = (program)(source = strdup(text));
    compiled = false;
    return 0;
}

RTC(Result) RTC(CompileProgram)(program p, int count, const char *EITHER(const, ) * options) {
    BEGIN()
    assert(p == (program)source);
    printf("options");
    for (int i = 0; i < count; i++) {
        printf("|%s", options[i]);
    }
    printf("\n");
    compiled = !strstr(source, "mistake");
    return compiled ? 0 : EITHER(NVRTC_ERROR_COMPILATION, HIPRTC_ERROR_COMPILATION);
}

/* Only NVRTC's log has a NUL. */
RTC(Result) RTC(GetProgramLogSize)(program p, size_t *size) {
    BEGIN()
    assert(p == (program)source);
    *size = sizeof complaint - EITHER(0, 1);
    return 0;
}

RTC(Result) RTC(GetProgramLog)(program p, char *log) {
    BEGIN()
    assert(p == (program)source);
    memcpy(log, complaint, sizeof complaint - EITHER(0, 1));
    return 0;
}

RTC(Result) EITHER(nvrtcGetCUBINSize, hiprtcGetCodeSize)(program p, size_t *size) {
    BEGIN()
    assert(p == (program)source && compiled);
    *size = strlen(source) + 1;
    return 0;
}

RTC(Result) EITHER(nvrtcGetCUBIN, hiprtcGetCode)(program p, char *binary) {
    BEGIN()
    assert(p == (program)source && compiled);
    memcpy(binary, source, strlen(source) + 1);
    return 0;
}

RTC(Result) RTC(DestroyProgram)(program *p) {
    assert(source && *p == (program)source);
    free(source);
    source = NULL;
    return stand_in_call(__func__);
}
