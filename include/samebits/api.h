/* Linkage of the public functions. */
#ifndef SAMEBITS_API_H
#define SAMEBITS_API_H

#ifdef __cplusplus
#define SBI_LINKAGE extern "C"
#else
#define SBI_LINKAGE extern
#endif

#ifdef __GNUC__
#define SB_API SBI_LINKAGE __attribute__((visibility("default")))
#else
#define SB_API SBI_LINKAGE
#endif

#endif
