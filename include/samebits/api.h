/* Linkage of the public functions. */
#ifndef SAMEBITS_API_H
#define SAMEBITS_API_H

#ifdef __cplusplus
#define SB_LINKAGE extern "C"
#else
#define SB_LINKAGE extern
#endif

#ifdef __GNUC__
#define SB_API SB_LINKAGE __attribute__((visibility("default")))
#else
#define SB_API SB_LINKAGE
#endif

#endif
