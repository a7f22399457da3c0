/* One digest for all of a model's tensors. */
#include "base/error.h"
#include "samebits/safetensors.h"
#include "tensor/read.h"

sb_status sb_state_digest(sb_context *context, const sb_state *state, char digest[SB_DIGEST_SIZE]) {
    SBI_REQUIRE(state);
    SBI_REQUIRE(digest);
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    for (int64_t i = 0; i < sb_state_count(state); i++) {
        SBI_TRY(sbi_tensor_hash(context, sb_state_tensor(state, i), &hash));
    }
    sbi_sha256_finish(&hash, digest);
    return SB_OK;
}
