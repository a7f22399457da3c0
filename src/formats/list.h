/* The file formats that this build reads. */
#ifndef SBI_FORMATS_LIST_H
#define SBI_FORMATS_LIST_H

/* NULL past the last. */
const char *sbi_format_name(int index);

#endif
