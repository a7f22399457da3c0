/* ONNX models through the C calls: one small model that has a little of everything, and that model
 * damaged in every place. */
#include "support/unit.h"

#include "base/integer.h"
#include "base/sha256.h"
#include "samebits/onnx.h"
#include "support/heap.h"

#if SBI_HAVE_FORMATS

/* A protobuf message under construction. */
typedef struct message {
    size_t size;
    uint8_t data[1500];
} message;

static void put_varint(message *m, uint64_t value) {
    do {
        m->data[m->size++] = (uint8_t)((value & 127) | (value > 127 ? 128 : 0));
    } while (value >>= 7);
}

static void put_number(message *m, int field, uint64_t value) {
    put_varint(m, (uint64_t)field << 3);
    put_varint(m, value);
}

static void put_bytes(message *m, int field, const void *data, size_t size) {
    put_varint(m, (uint64_t)field << 3 | 2);
    put_varint(m, size);
    CHECK(m->size + size + 32 < sizeof m->data, "the message is full");
    memcpy(m->data + m->size, data, size);
    m->size += size;
}

static void put(message *m, int field, message inner) {
    put_bytes(m, field, inner.data, inner.size);
}

static message text(int field, const char *words) {
    message m = {0};
    put_bytes(&m, field, words, strlen(words));
    return m;
}

static message holding(int field, message inner) {
    message m = {0};
    put(&m, field, inner);
    return m;
}

/* Every value has a name of one letter. */
static message node(const char *type, const char *inputs, const char *result) {
    message m = text(4, type);
    for (; *inputs; inputs++) {
        put_bytes(&m, 1, inputs, 1);
    }
    put_bytes(&m, 2, result, 1);
    return m;
}

/* Of shape (rows, columns), or without axes for 0 columns. */
static message value(const char *name, int type, int columns) {
    message tensor = {0}, shape = {0}, last = {0}, m = text(1, name);
    put_number(&last, 1, (uint64_t)columns);
    if (columns) {
        put(&shape, 1, text(2, "rows"));
        put(&shape, 1, last);
    }
    put_number(&tensor, 1, (uint64_t)type);
    put(&tensor, 2, shape);
    put(&m, 2, holding(1, tensor));
    return m;
}

static const float weights[6] = {1, -2, 0.5F, 3, 0.25F, -1}, inputs[4] = {0.1F, 0.2F, -0.3F, 0.7F};

/* The first weights, as (rows, 3), or as (3,) for 0 rows. */
static message initializer(const char *name, int rows) {
    message m = text(8, name);
    uint8_t raw[sizeof weights];
    for (size_t i = 0; i < sizeof raw; i++) {
        raw[i] = (uint8_t)(bits_of(weights[i / 4]) >> i % 4 * 8);
    }
    if (rows) {
        put_number(&m, 1, (uint64_t)rows);
    }
    put_number(&m, 1, 3);
    put_number(&m, 2, 1);
    put_bytes(&m, 9, raw, (size_t)(rows ? rows : 1) * 3 * sizeof(float));
    return m;
}

static message branch(const char *name, message only, const char *result) {
    message graph = holding(1, only), attribute = text(1, name);
    put(&graph, 12, text(1, result));
    put(&attribute, 6, graph);
    put_number(&attribute, 20, 5);
    return attribute;
}

/* h = tanh(x @ w - b);  y = f ? h / sqrt(exp(h)) : softmax(h) */
static message whole_model(void) {
    message graph = {0}, call = node("Scale", "h", "t"), choice = node("If", "f", "y");
    put_bytes(&call, 7, "ours", 4);
    put(&choice, 5, branch("then_branch", call, "t"));
    put(&choice, 5, branch("else_branch", node("Softmax", "h", "e"), "e"));
    put(&graph, 1, choice);
    put(&graph, 1, node("Neg", "b", "c"));
    put(&graph, 1, node("MatMul", "xw", "p"));
    put(&graph, 1, node("Add", "pc", "s"));
    put(&graph, 1, node("Tanh", "s", "h"));
    put(&graph, 5, initializer("w", 2));
    put(&graph, 5, initializer("b", 0));
    put(&graph, 11, value("x", 1, 2));
    put(&graph, 11, value("f", 9, 0));
    put(&graph, 12, value("y", 1, 3));
    put(&graph, 12, value("h", 1, 3));

    message function = text(1, "Scale"), model = holding(7, graph), opset = {0};
    put_bytes(&function, 10, "ours", 4);
    put_bytes(&function, 4, "a", 1);
    put_bytes(&function, 5, "z", 1);
    put(&function, 7, node("Exp", "a", "e"));
    put(&function, 7, node("Sqrt", "e", "r"));
    put(&function, 7, node("Div", "ar", "z"));
    put(&model, 25, function);
    put_number(&model, 1, 10);
    put_number(&opset, 2, 18);
    put(&model, 8, opset);
    return model;
}

static sb_tensor *x, *flags[2];
static char expected[2][SB_DIGEST_SIZE]; /* of y, by f */

static int set_up(void **state) {
    (void)state;
    sb_tensor *w, *b, *h = NULL, *y = NULL;
    OK(sb_tensor_create(NULL, &x, SB_FLOAT32, SHAPE(2, 2), inputs));
    OK(sb_tensor_create(NULL, &w, SB_FLOAT32, SHAPE(2, 3), weights));
    OK(sb_tensor_create(NULL, &b, SB_FLOAT32, SHAPE(3), weights));
    OK(sb_tensor_create(NULL, &flags[0], SB_BOOL, 0, NULL, NULL));
    OK(sb_tensor_create(NULL, &flags[1], SB_BOOL, 0, NULL, &(bool){true}));
    OK(sb_matmul(NULL, &h, x, w));
    OK(sb_subtract(NULL, &h, h, b));
    OK(sb_tanh(NULL, &h, h));
    OK(sb_softmax(NULL, &y, h, -1));
    OK(sb_digest(NULL, y, expected[0]));
    OK(sb_exp(NULL, &y, h));
    OK(sb_sqrt(NULL, &y, y));
    OK(sb_divide(NULL, &y, h, y));
    OK(sb_digest(NULL, y, expected[1]));
    sb_tensor *made[] = {w, b, h, y};
    for (size_t i = 0; i < SBI_COUNT(made); i++) {
        sb_tensor_release(made[i]);
    }
    return 0;
}

/* Loads a model, and gives the digest of y. Nothing may be left allocated. */
static sb_status attempt(sb_context *context, const message *m, bool node_by_node, int flag,
                         char digest[SB_DIGEST_SIZE]) {
    const sb_onnx_options options = {sizeof options, NULL, node_by_node};
    const sb_onnx_feed feeds[] = {{"f", flags[flag]}, {"x", x}};
    const sb_onnx_run_options only_y = {sizeof only_y, (const char *[]){"y"}, 1};
    sb_onnx_model *model;
    sb_tensor *y = NULL;
    sb_status status = sb_onnx_load_bytes(context, &model, m->data, m->size, &options);
    if (status == SB_OK) {
        status = sb_onnx_run(context, &y, model, feeds, 2, &only_y);
    }
    sb_onnx_destroy(model);
    CHECK((status == SB_OK) == (y != NULL), "an output must come with success alone");
    if (status == SB_OK) {
        status = sb_digest(context, y, digest);
    }
    sb_tensor_release(y);
    CHECK(info_of(context).memory_used == 0, "a tensor leaks");
    return status;
}

TEST(it_has_the_bits_of_the_separate_operations_on_every_path) {
    const message m = whole_model();
    sb_context *context = new_context(1);
    for (int path = 0; select_path(context, path); path++) {
        for (int way = 0; way < 4; way++) {
            char digest[SB_DIGEST_SIZE];
            OK(attempt(context, &m, way / 2, way % 2, digest));
            assert_string_equal(digest, expected[way % 2]);
        }
    }
    sb_context_destroy(context);
}

TEST(a_damaged_model_is_refused_or_runs_alike_both_ways) {
    sb_context *context = new_context(1);
    const message whole = whole_model();
    int survivors = 0;
    for (size_t at = 0; at < whole.size; at++) {
        char fast[SB_DIGEST_SIZE], plain[SB_DIGEST_SIZE];
        message m = whole;
        m.size = at;
        FAILS(attempt(context, &m, false, 1, fast), SB_ERROR_FORMAT, "cut off");
        const uint8_t was = whole.data[at];
        const int others[] = {0, 255, was + 1, was - 1, was ^ 8, was ^ 128, 'h', 'w', 'x', 'y'};
        for (size_t i = 0; i < SBI_COUNT(others); i++) {
            m = whole;
            m.data[at] = (uint8_t)others[i];
            note("byte %zu as %d", at, m.data[at]);
            const bool runs = attempt(context, &m, false, 1, fast) == SB_OK;
            assert_int_equal(runs, attempt(context, &m, true, 1, plain) == SB_OK);
            CHECK(!runs || strcmp(fast, plain) == 0, "optimising changed the bits");
            survivors += runs;
        }
    }
    assert_true(survivors > 100);
    sb_context_destroy(context);
}

TEST(each_allocation_may_fail) {
    const message m = whole_model();
    sb_context *context = new_context(1);
    int64_t failing = 0;
    for (bool reached = true; reached; failing++) {
        char digest[SB_DIGEST_SIZE];
        heap_fail_after(failing / 2);
        const sb_status status = attempt(context, &m, failing % 2, 1, digest);
        reached = heap_has_failed() || failing % 2;
        if (status == SB_OK) {
            assert_string_equal(digest, expected[1]);
        } else {
            FAILS(status, SB_ERROR_MEMORY, "out of memory");
        }
    }
    sb_context_destroy(context);
    assert_true(failing > 100);
}

static sb_status list_node(void *state, const sb_onnx_step *step) {
    char *list = state;
    assert_int_equal(sb_tensor_count(step->outputs[0]) % 3, 0);
    snprintf(list + strlen(list), 16, "%s ", step->op_type);
    return strlen(list) < 60 ? SB_OK : SB_ERROR_CANCELLED;
}

TEST(a_trace_sees_every_node_and_may_end_the_run) {
    const message m = whole_model();
    const sb_onnx_feed feeds[] = {{"x", x}, {"f", flags[1]}};
    char list[128] = "";
    const sb_onnx_run_options traced = {sizeof traced, .trace = list_node, .trace_state = list};
    sb_onnx_options options = {sizeof options, .node_by_node = true};
    sb_onnx_model *model;
    sb_tensor *outputs[2];
    OK(sb_onnx_load_bytes(NULL, &model, m.data, m.size, &options));
    OK(sb_onnx_run(NULL, outputs, model, feeds, 2, &traced));
    assert_string_equal(list, "MatMul Neg Add Tanh Exp Sqrt Div If ");
    sb_tensor_release(outputs[0]);
    sb_tensor_release(outputs[1]);
    assert_int_equal(sb_onnx_run(NULL, outputs, model, feeds, 2, &traced), SB_ERROR_CANCELLED);
    assert_true(!outputs[0] && !outputs[1]);
    sb_onnx_destroy(model);
    OK(sb_onnx_load_bytes(NULL, &model, m.data, m.size, NULL));
    FAILS(sb_onnx_run(NULL, outputs, model, feeds, 2, &traced), SB_ERROR_VALUE, "node_by_node");
    sb_onnx_destroy(model);
}

TEST(a_model_describes_itself_and_checks_its_feeds) {
    const message m = whole_model();
    const sb_onnx_options options = {sizeof options, .digests = true};
    sb_onnx_model *model;
    OK(sb_onnx_load_bytes(NULL, &model, m.data, m.size, &options));
    char digest[SB_DIGEST_SIZE];
    sbi_sha256 hash;
    sbi_sha256_init(&hash);
    sbi_sha256_update(&hash, m.data, m.size);
    sbi_sha256_finish(&hash, digest);
    assert_string_equal(sb_onnx_file(model, 0)->digest, digest);
    assert_true(!sb_onnx_file(model, 1) && !sb_onnx_input(model, 2) && !sb_onnx_output(model, 2));
    assert_string_equal(sb_onnx_input(model, 0)->symbols[0], "rows");
    assert_int_equal(sb_onnx_output(model, 1)->shape[1], 3);
    assert_int_equal(sb_onnx_get_info(model)->opset, 18);

    sb_tensor *outputs[2];
    const sb_onnx_feed feeds[] = {{"x", x}, {"x", x}, {"f", x}, {"f", NULL}, {NULL, x}};
    FAILS(sb_onnx_run(NULL, outputs, model, feeds, 1, NULL), SB_ERROR_VALUE, "'f', bool");
    FAILS(sb_onnx_run(NULL, outputs, model, feeds, 2, NULL), SB_ERROR_VALUE, "given twice");
    FAILS(sb_onnx_run(NULL, outputs, model, feeds + 1, 2, NULL), SB_ERROR_TYPE, "expects bool");
    FAILS(sb_onnx_run(NULL, outputs, model, feeds + 3, 1, NULL), SB_ERROR_VALUE, "NULL");
    FAILS(sb_onnx_run(NULL, outputs, model, feeds + 4, 1, NULL), SB_ERROR_VALUE, "NULL");
    FAILS(sb_onnx_run(NULL, NULL, model, feeds, 1, NULL), SB_ERROR_VALUE, "outputs");
    FAILS(sb_onnx_run(NULL, outputs, NULL, feeds, 1, NULL), SB_ERROR_VALUE, "model");
    sb_onnx_destroy(model);
    FAILS(sb_onnx_load(NULL, &model, "", NULL), SB_ERROR_IO, "can't open");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_the_bits_of_the_separate_operations_on_every_path),
        cmocka_unit_test(a_damaged_model_is_refused_or_runs_alike_both_ways),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_trace_sees_every_node_and_may_end_the_run),
        cmocka_unit_test(a_model_describes_itself_and_checks_its_feeds),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}

#else

int main(void) {
    sb_onnx_model *model;
    FAILS(sb_onnx_load(NULL, &model, "model.onnx", NULL), SB_ERROR_UNSUPPORTED, "ONNX models");
    return 0;
}

#endif
