/* Debian's static Jansson, which a release wheel carries, refers to `stdin` in a way that only a
 * program can link. It only compares it with the argument of json_loadf, which we never call, so
 * the build points that reference here. */
#include <stdio.h>

FILE *__wrap_stdin;
