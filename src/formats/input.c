#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integer.h"

enum {
    PIPE_STEP = 64 << 10,
    LARGEST_READ = 1 << 30, /* some systems refuse 2 GiB at once */
    LONGEST_SHOWN_PATH = 400
};

static _Thread_local int system_error;

sb_status sbi_fail_system(const char *what, int error) {
    system_error = error;
    return SBI_FAIL(SB_ERROR_IO, "%s: %s", what, strerror(error));
}

int sbi_last_system_error(void) {
    return system_error;
}

sb_status sbi_input_open(sbi_input *input, const char *path) {
    do {
        /* Standard input can't be opened again if it is a socket. */
        input->descriptor = strcmp(path, "/dev/stdin") == 0
                                ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    } while (input->descriptor < 0 && errno == EINTR);
    if (input->descriptor < 0) {
        return sbi_fail_system("can't open", errno);
    }
    input->left = -1;
    struct stat about;
    /* Files that the kernel makes up as they are read give their size as 0. */
    if (fstat(input->descriptor, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0) {
        input->left = sbi_max(about.st_size - lseek(input->descriptor, 0, SEEK_CUR), 0);
    }
    return SB_OK;
}

void sbi_input_close(sbi_input *input) {
    close(input->descriptor);
}

sb_status sbi_input_read(sbi_input *input, void *buffer, size_t size, size_t *got) {
    for (*got = 0; *got < size;) {
        const size_t want = size - *got < LARGEST_READ ? size - *got : LARGEST_READ;
        const ssize_t count = read(input->descriptor, (char *)buffer + *got, want);
        if (count > 0) {
            *got += (size_t)count;
        } else if (count == 0) {
            input->left = 0; /* a terminal must not be asked again */
            break;
        } else if (errno != EINTR) {
            return sbi_fail_system("can't read", errno);
        }
    }
    if (input->left > 0) {
        input->left = sbi_max(input->left - (int64_t)*got, 0);
    }
    return SB_OK;
}

sb_status sbi_input_append(sbi_input *input, sbi_bytes *bytes, uint64_t limit) {
    SBI_TRY(sbi_bytes_reserve(bytes, 0));
    while (limit > 0 && input->left != 0) {
        uint64_t step = input->left > 0 ? (uint64_t)input->left : PIPE_STEP;
        step = step < limit ? step : limit;
        const size_t want = step < SIZE_MAX ? (size_t)step : SIZE_MAX;
        size_t got;
        SBI_TRY(sbi_bytes_reserve(bytes, want));
        SBI_TRY(sbi_input_read(input, bytes->data + bytes->size, want, &got));
        bytes->size += got;
        limit -= got;
    }
    return SB_OK;
}

sb_status sbi_name_file(sb_status status, const char *path) {
    if (status == SB_OK) {
        return SB_OK;
    }
    const size_t length = strlen(path);
    const size_t skip = length > LONGEST_SHOWN_PATH ? length - LONGEST_SHOWN_PATH : 0;
    return SBI_FAIL(status, "%s%s: %s", skip ? "..." : "", length ? path + skip : "''",
                    sb_last_error());
}
