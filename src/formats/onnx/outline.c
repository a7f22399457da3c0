#include "formats/onnx/outline.h"

#include <inttypes.h>

#include "base/error.h"

enum {
    VARINT = 0,
    FIXED64 = 1,
    DELIMITED = 2,
    FIXED32 = 5,
    LONGEST_VARINT = 10
};

/* The numbers of the fields that are cut out. */
enum {
    MODEL_GRAPH = 7,
    GRAPH_INITIALIZER = 5,
    TENSOR_RAW = 9
};

typedef struct cutter {
    const sbi_call *host;
    sbi_onnx_outline *outline;
    sbi_onnx_source *source;
} cutter;

/* A field's tag and the number after it, as they were in the file. `length` bytes follow. */
typedef struct field {
    uint8_t head[2 * LONGEST_VARINT];
    size_t head_size;
    uint64_t tag, length;
} field;

static sb_status damaged(const cutter *c) {
    return SBI_FAIL(SB_ERROR_FORMAT, "it is not an ONNX model, or is damaged near byte %" PRIu64,
                    c->source->at);
}

static sb_status read_varint(const cutter *c, field *f, uint64_t *value) {
    *value = 0;
    for (int i = 0; i < LONGEST_VARINT; i++) {
        uint8_t *byte = &f->head[f->head_size++];
        SBI_TRY(sbi_onnx_source_read(c->source, byte, 1));
        *value |= (uint64_t)(*byte & 0x7f) << (7 * i);
        if (*byte < 0x80) {
            return SB_OK;
        }
    }
    return damaged(c);
}

static sb_status read_head(const cutter *c, field *f, uint64_t end) {
    f->head_size = 0;
    SBI_TRY(read_varint(c, f, &f->tag));
    const uint64_t form = f->tag & 7;
    if (f->tag < 8 || f->tag > UINT32_MAX) {
        return damaged(c);
    }
    if (form == VARINT || form == DELIMITED) {
        SBI_TRY(read_varint(c, f, &f->length));
        f->length = form == VARINT ? 0 : f->length;
    } else if (form == FIXED32 || form == FIXED64) {
        f->length = form == FIXED32 ? 4 : 8;
    } else {
        return damaged(c);
    }
    const sbi_onnx_source *source = c->source;
    if (f->length > source->size - source->at) {
        return SBI_FAIL(SB_ERROR_FORMAT,
                        "it is cut off, or is not an ONNX model: %" PRIu64
                        " bytes should follow byte %" PRIu64 ", but it has only %" PRIu64,
                        f->length, source->at, source->size);
    }
    if (f->length > INT32_MAX && f->tag >> 3 == MODEL_GRAPH) {
        return SBI_FAIL(SB_ERROR_FORMAT, "its graph must be under 2 GiB, as protobuf requires: "
                                         "save the weights as external data");
    }
    return source->at + f->length > end || f->length > INT32_MAX ? damaged(c) : SB_OK;
}

/* Appends a message's fields to `rest`, but hands the content of field `number` to `take`. */
static sb_status cut(const cutter *c, uint64_t length, sbi_bytes *rest, uint64_t number,
                     sb_status (*take)(const cutter *c, uint64_t length)) {
    for (const uint64_t end = c->source->at + length; c->source->at < end;) {
        field f;
        SBI_TRY(read_head(c, &f, end));
        if (f.tag == (number << 3 | DELIMITED)) {
            SBI_TRY(take(c, f.length));
            continue;
        }
        if (rest->size + f.length > INT32_MAX) {
            return SBI_FAIL(SB_ERROR_FORMAT, "it holds more than 2 GiB besides its weights");
        }
        SBI_TRY(sbi_bytes_append(rest, f.head, f.head_size));
        SBI_TRY(sbi_bytes_reserve(rest, (size_t)f.length));
        SBI_TRY(sbi_onnx_source_read(c->source, rest->data + rest->size, f.length));
        rest->size += (size_t)f.length;
    }
    return SB_OK;
}

static sbi_onnx_piece *newest_piece(const cutter *c) {
    const sbi_bytes *pieces = &c->outline->pieces;
    return (sbi_onnx_piece *)(pieces->data + pieces->size) - 1;
}

static sb_status take_raw(const cutter *c, uint64_t length) {
    sb_tensor **raw = &newest_piece(c)->raw;
    sb_tensor_release(*raw);
    *raw = NULL;
    const int64_t size = (int64_t)length;
    SBI_TRY(sbi_exec_check(&c->host->exec));
    SBI_TRY(sbi_tensor_empty(c->host, raw, SB_UINT8, 1, &size));
    return sbi_onnx_source_read(c->source, sb_tensor_data(*raw), length);
}

static sb_status take_initializer(const cutter *c, uint64_t length) {
    sbi_bytes *tensors = &c->outline->tensors;
    const sbi_onnx_piece piece = {tensors->size};
    SBI_TRY(sbi_bytes_reserve(tensors, 0));
    SBI_TRY(sbi_bytes_append(&c->outline->pieces, &piece, sizeof piece));
    SBI_TRY(cut(c, length, tensors, TENSOR_RAW, take_raw));
    newest_piece(c)->size = tensors->size - piece.start;
    return SB_OK;
}

static sb_status take_graph(const cutter *c, uint64_t length) {
    c->outline->has_graph = true;
    return cut(c, length, &c->outline->graph, GRAPH_INITIALIZER, take_initializer);
}

sb_status sbi_onnx_outline_read(const sbi_call *host, sbi_onnx_outline *outline,
                                sbi_onnx_source *source) {
    const cutter c = {host, outline, source};
    return cut(&c, source->size, &outline->model, MODEL_GRAPH, take_graph);
}

void sbi_onnx_outline_free(sbi_onnx_outline *outline) {
    const sbi_onnx_piece *pieces = (const sbi_onnx_piece *)outline->pieces.data;
    for (size_t i = 0; i < outline->pieces.size / sizeof *pieces; i++) {
        sb_tensor_release(pieces[i].raw);
    }
    sbi_bytes_free(&outline->model);
    sbi_bytes_free(&outline->graph);
    sbi_bytes_free(&outline->tensors);
    sbi_bytes_free(&outline->pieces);
}
