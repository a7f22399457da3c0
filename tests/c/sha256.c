/* SHA-256 on the portable and the native block function, against NIST's examples and hashlib. */
#include "base/sha256.h"

#include <string.h>

#include "base/host.h"
#include "support/support.h"

static sbi_sha256 begin(sbi_sha256_blocks compress) {
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    hash.compress = compress;
    return hash;
}

static void check_finish(sbi_sha256 *hash, const char *expected) {
    char digest[SB_DIGEST_SIZE];
    sbi_sha256_finish(hash, digest);
    CHECK(strcmp(digest, expected) == 0, "the digest is %s, not %s", digest, expected);
}

static void check_examples(sbi_sha256_blocks compress) {
    static const struct {
        const char *text;
        int times;
        const char *digest;
    } examples[] = {
        {"", 1, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", 1, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 1,
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
        {"aaaaaaaaaaaaaaaaaaaaaaaaa", 40000,
         "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"},
    };
    for (size_t i = 0; i < SBI_COUNT(examples); i++) {
        sbi_sha256 hash = begin(compress);
        for (int time = 0; time < examples[i].times; time++) {
            sbi_sha256_update(&hash, examples[i].text, strlen(examples[i].text));
        }
        check_finish(&hash, examples[i].digest);
    }
}

/* The hash of the hexadecimal hashes of every prefix of a message, each given in two parts. */
static void check_lengths(sbi_sha256_blocks compress, size_t split) {
    uint8_t message[300];
    for (size_t i = 0; i < sizeof message; i++) {
        message[i] = (uint8_t)(i * 7 + 3);
    }
    sbi_sha256 all = begin(compress);
    for (size_t length = 0; length <= sizeof message; length++) {
        const size_t first = split < length ? split : length;
        sbi_sha256 hash = begin(compress);
        sbi_sha256_update(&hash, message, first);
        sbi_sha256_update(&hash, message + first, length - first);
        char digest[SB_DIGEST_SIZE];
        sbi_sha256_finish(&hash, digest);
        sbi_sha256_update(&all, digest, SB_DIGEST_SIZE - 1);
    }
    check_finish(&all, "9ab015b3431ba48c0f99e81c5bb7d903f6bfea343d7d7b190120d07cc51e653b");
}

static void check_function(const char *name, sbi_sha256_blocks compress) {
    printf("block function: %s\n", name);
    check_examples(compress);
    for (size_t split = 0; split <= 130; split += 13) {
        check_lengths(compress, split);
    }
}

int main(void) {
    check_function("portable", sbi_sha256_blocks_portable);
    sbi_sha256 chosen;
    sbi_sha256_init(&chosen);
    CHECK((chosen.compress != sbi_sha256_blocks_portable) == sbi_host_get()->sha256,
          "the block function does not follow the processor");
    if (sbi_host_get()->sha256) {
        check_function("native", chosen.compress);
    } else {
        puts("skipped the native block function: this processor has no SHA instructions");
    }
    return 0;
}
