/* Files when memory runs out, the disk fills or the writer is killed. The linker sends the
 * library's calls of write and fsync here. The build under AddressSanitizer finds
 * leaks. */
#include "support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/integer.h"
#include "samebits/receipt.h"
#include "support/heap.h"
#include "verify/manifest.h"

ssize_t __real_write(int file, const void *data, size_t size);
ssize_t __wrap_write(int file, const void *data, size_t size);
int __wrap_fsync(int file);

static int64_t writes = -1; /* the call that finds 0 here fails */
static bool is_fatal;

static int use_disk(void) {
    if (writes-- != 0) {
        return 0;
    }
    if (is_fatal) {
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return -1;
}

/* The first write is cut short, so that every file can fail midway. */
ssize_t __wrap_write(int file, const void *data, size_t size) {
    return use_disk() ? -1 : __real_write(file, data, lseek(file, 0, SEEK_CUR) ? size : size > 0);
}

int __wrap_fsync(int file) {
    (void)file;
    return use_disk();
}

#if SBI_HAVE_FORMATS
static char folder[] = "files-XXXXXX";
static sb_tensor *matrix;
static sb_state *weights;
static sb_checkpoint run;
static sb_receipt *receipt;
static sbi_manifest *manifest;

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool is_old(const char *path) {
    char text[8] = "";
    FILE *file = fopen(path, "r");
    assert_true(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    return strcmp(text, "old") == 0;
}

static int count_files(bool removing) {
    DIR *listing = opendir(".");
    int count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        count += !removing || unlink(entry->d_name) == 0;
    }
    assert_true(listing && closedir(listing) == 0);
    return count;
}

static const char *const paths[] = {"a.npy",      "a.csv",   "a.safetensors",
                                    "checkpoint", "receipt", "runs"};

static sb_status save(size_t kind) {
    const char *path = paths[kind];
    return kind < 2    ? sb_save(NULL, matrix, path)
           : kind == 2 ? sb_safetensors_save(NULL, weights, path)
           : kind == 3 ? sb_checkpoint_save(NULL, weights, path, &run)
           : kind == 4 ? sb_receipt_save(receipt, path)
                       : sbi_manifest_save(manifest, path);
}

static sb_status load(size_t kind) {
    const char *path = paths[kind];
    sb_tensor *tensor = NULL;
    sb_state *loaded = NULL;
    const sb_status status = kind < 2    ? sb_load(NULL, &tensor, path)
                             : kind == 2 ? sb_safetensors_load(NULL, &loaded, path)
                             : kind == 3 ? sb_checkpoint_load(NULL, weights, path, &run)
                                         : sbi_manifest_add_file(manifest, path, NULL);
    sb_tensor_release(tensor);
    sb_state_destroy(loaded);
    return status;
}

/* It loads the model that the receipt names. */
static sb_status verify(size_t kind) {
    sb_receipt *read;
    sb_verdict verdict = {sizeof verdict};
    sb_status status = sb_receipt_load(&read, paths[kind]);
    status = status == SB_OK ? sb_receipt_verify(NULL, &verdict, read, NULL) : status;
    CHECK(status != SB_OK || verdict.difference == SB_DIFFERENCE_NONE, "%s", verdict.message);
    sb_receipt_destroy(read);
    return status;
}

static sb_status record(sb_receipt **out) {
    sb_llm *model;
    sb_llm_result *result = NULL;
    sb_llm_options options = SB_LLM_DEFAULTS;
    options.max_new_tokens = 2;
    sb_status status = sb_llm_load(NULL, &model, ".");
    if (status == SB_OK) {
        status = sb_llm_generate(NULL, &result, model, &(sb_llm_prompt){"ab", 2}, 1, &options, NULL,
                                 NULL);
    }
    status = status == SB_OK ? sb_receipt_of_generation(out, model, result) : status;
    sb_llm_result_destroy(result);
    sb_llm_release(model);
    return status;
}

static sb_status record_again(size_t unused) {
    (void)unused;
    sb_receipt *made = NULL;
    const sb_status status = record(&made);
    sb_receipt_destroy(made);
    return status;
}

static int free_descriptor(void) {
    const int file = open(".", O_RDONLY);
    close(file);
    return file;
}

static void fail_each_allocation(sb_status (*call)(size_t kind), size_t kind) {
    const int files = count_files(false), descriptor = free_descriptor();
    bool failed = true;
    for (int64_t failing = 0; failed; failing++) {
        OK(sb_empty_cache(NULL));
        heap_fail_after(failing);
        const sb_status status = call(kind);
        failed = heap_has_failed();
        if (!failed) {
            assert_true(failing > 0);
            OK(status);
        } else if (status != SB_OK) {
            FAILS(status, SB_ERROR_MEMORY, "out of memory");
        }
        assert_true(count_files(false) == files && free_descriptor() == descriptor);
    }
}

TEST(each_allocation_of_saving_and_loading_may_fail) {
    for (size_t kind = 0; kind < SBI_COUNT(paths); kind++) {
        OK(save(kind));
        fail_each_allocation(save, kind);
        fail_each_allocation(strcmp(paths[kind], "receipt") == 0 ? verify : load, kind);
    }
}

TEST(each_allocation_from_a_folder_to_a_receipt_may_fail) {
    fail_each_allocation(record_again, 0);
}

/* Only the last step, which syncs the folder, comes after the new file is in place. */
TEST(a_full_disk_leaves_the_old_file) {
    for (size_t kind = 0; kind < SBI_COUNT(paths); kind++) {
        put(paths[kind], "old");
        const int files = count_files(false);
        int64_t failing = 0;
        for (sb_status status; writes = failing, (status = save(kind)) != SB_OK; failing++) {
            FAILS(status, SB_ERROR_IO, "No space left");
            assert_true(is_old(paths[kind]) && count_files(false) == files);
        }
        assert_true(writes == -1 && failing >= 3 && !is_old(paths[kind]));
    }
}

TEST(a_killed_writer_leaves_the_old_file) {
    for (size_t kind = 0; kind < SBI_COUNT(paths); kind++) {
        put(paths[kind], "old");
        const pid_t child = fork();
        if (child == 0) {
            is_fatal = true;
            writes = 1;
            _exit((int)save(kind));
        }
        int ending = 0;
        assert_true(child > 0 && waitpid(child, &ending, 0) == child);
        assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL && is_old(paths[kind]));
    }
}

/* So that the checkpoint has moments, a generator and metadata. */
static void take_a_step(void) {
    static sb_generator generator;
    run = (sb_checkpoint){sizeof run, .generators = &generator, .generator_count = 1};
    OK(sb_state_create(&run.metadata));
    OK(sb_state_set_metadata(run.metadata, "note", "a run"));
    OK(sb_tensor_set_requires_grad(matrix, true));
    OK(sb_tensor_set_grad(NULL, matrix, matrix));
    OK(sb_optimizer_create(&run.optimizer, SB_ADAMW, weights, NULL));
    OK(sb_optimizer_step(NULL, run.optimizer));
    sb_optimizer_zero_grad(run.optimizer);
}

/* A Llama of one layer, in which every size is 2. */
static int make_files(void **state) {
    (void)state;
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    OK(sb_context_set_threads(NULL, 1));
    sb_tensor *vector;
    OK(sb_tensor_create(NULL, &matrix, SB_FLOAT32, 2, (int64_t[]){2, 2}, (float[]){1, 2, -1, 0}));
    OK(sb_tensor_create(NULL, &vector, SB_FLOAT32, 1, (int64_t[]){2}, (float[]){1, 2}));
    OK(sb_state_create(&weights));
    static const char *const modules[] = {"norm",
                                          "embed_tokens",
                                          "input_layernorm",
                                          "post_attention_layernorm",
                                          "self_attn.q_proj",
                                          "self_attn.k_proj",
                                          "self_attn.v_proj",
                                          "self_attn.o_proj",
                                          "mlp.gate_proj",
                                          "mlp.up_proj",
                                          "mlp.down_proj"};
    for (size_t i = 0; i < SBI_COUNT(modules); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s.weight", i < 2 ? "" : "layers.0.", modules[i]);
        OK(sb_state_add(weights, name, strstr(name, "norm") ? vector : matrix));
    }
    sb_tensor_release(vector);
    take_a_step();
    OK(sb_safetensors_save(NULL, weights, "model.safetensors"));
    put("config.json", "{\"model_type\": \"llama\", \"vocab_size\": 2, \"hidden_size\": 2,"
                       "\"intermediate_size\": 2, \"num_hidden_layers\": 1,"
                       "\"num_attention_heads\": 1, \"tie_word_embeddings\": true}");
    put("generation_config.json", "{\"bos_token_id\": 0}");
    put("tokenizer.json",
        "{\"model\": {\"type\": \"BPE\", \"vocab\": {\"a\": 0, \"b\": 1}, \"merges\": []}}");
    OK(record(&receipt));
    put("runs", "{\"gpu\": \"a\", \"hashes\": {}}");
    OK(sbi_manifest_create(&manifest));
    OK(sbi_manifest_add_file(manifest, "runs", NULL));
    return 0;
}

static int remove_files(void **state) {
    (void)state;
    sbi_manifest_free(manifest);
    sb_receipt_destroy(receipt);
    sb_optimizer_destroy(run.optimizer);
    sb_state_destroy(run.metadata);
    sb_state_destroy(weights);
    sb_tensor_release(matrix);
    char here[4096];
    const bool is_ours = getcwd(here, sizeof here) && strstr(here, folder);
    return !is_ours || count_files(true) == 0 || chdir("..") != 0 || rmdir(folder) != 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_of_saving_and_loading_may_fail),
        cmocka_unit_test(each_allocation_from_a_folder_to_a_receipt_may_fail),
        cmocka_unit_test(a_full_disk_leaves_the_old_file),
        cmocka_unit_test(a_killed_writer_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, make_files, remove_files);
}
#else
int main(void) {
    print_message("skipped: this build has no Jansson\n");
    return 0;
}
#endif
