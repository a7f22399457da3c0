/* How an ONNX operator is declared and run. The operators themselves are in graph/operators.
 *
 * An operator is a pure function from tensors to tensors, composed of operations on run->context.
 * It never writes into an input. Inputs have any strides, and an output may be a view of an input
 * or a reference to one. The executor puts the node's name and type before any message.
 *
 * An operator need not think about devices. The executor puts all its *data* inputs on one device
 * and makes calls on run->context run there: on the host if they all are there already, and else
 * on the model's device. Shapes and small constants start on the host, so arithmetic on them stays
 * there, and reading it never waits for a GPU. */
#ifndef SBI_GRAPH_OPERATOR_H
#define SBI_GRAPH_OPERATOR_H

#include "base/error.h"
#include "formats/onnx/onnx.h"
#include "formats/onnx_types.h"
#include "samebits/random.h"
#include "tensor/context.h"

typedef struct sbi_operator sbi_operator;

/* One run of one node. */
typedef struct sbi_node_run {
    sb_context *context;
    sbi_place place; /* the model's device */
    const sbi_operator *op;
    const sbi_onnx_node *node;
    size_t input_count, output_count; /* the node's */
    /* NULL for an input that is left out. At least SBI_NODE_ROOM entries can be read. */
    const sb_tensor *const *inputs;
    /* All NULL at first, and at least SBI_NODE_ROOM of them. The executor takes the references,
     * after a failure too, and releases those that the node doesn't name. */
    sb_tensor **outputs;
    struct sbi_activation *activation; /* the executor's own */
    const struct sbi_plan_step *step;
} sbi_node_run;

#define SBI_NODE_ROOM 12
#define SBI_ANY_NUMBER INT32_MAX

/* For `read_inputs`. */
#define SBI_INPUT_BIT(index) (1u << (index))

enum {
    SBI_OPERATOR_RANDOM = 1 /* it may call sbi_node_generator, so it is never folded */
};

struct sbi_operator {
    const char *name;
    /* The first opset that this entry serves. Of the entries with one name, a node gets the one
     * with the greatest `since` that is not past its own opset. */
    int since;
    /* The first `least_inputs` are never NULL, nor is any if the most is SBI_ANY_NUMBER. */
    int least_inputs, most_inputs, most_outputs;
    sb_status (*run)(const sbi_node_run *run);
    /* Every attribute that it takes, as "axis:i! keepdims:i axes:I"; NULL for none. The kinds are
     * i, f, s, t (a tensor) and g (a graph), and I, F and S for lists; '!' marks one that is
     * required. A node with any other name or kind is refused at load. */
    const char *attributes;
    /* The inputs that are not data: the operator reads them with sbi_node_ints and its like, or
     * looks only at their type and shape. They are left on whatever device they are. */
    uint32_t read_inputs;
    uint32_t flags;
    /* Further checks at load, once the counts and the attributes' kinds have passed. */
    sb_status (*check)(const sbi_operator *op, const sbi_onnx_node *node);
    const char *domain; /* NULL for ai.onnx */
};

/* Attributes. NULL, or `otherwise`, if the node has none of that name. */
const sbi_onnx_attribute *sbi_attribute(const sbi_onnx_node *node, const char *name);
int64_t sbi_attribute_int(const sbi_onnx_node *node, const char *name, int64_t otherwise);
float sbi_attribute_float(const sbi_onnx_node *node, const char *name, float otherwise);
const char *sbi_attribute_string(const sbi_onnx_node *node, const char *name,
                                 const char *otherwise);

/* Whether the node names this output. */
bool sbi_node_wants(const sbi_node_run *run, size_t output);

/* A short list, such as a shape, axes or pads. */
#define SBI_INTS_ROOM (2 * SB_MAX_DIMS)

typedef struct sbi_ints {
    bool given; /* if not, count is 0 */
    int count;
    int64_t at[SBI_INTS_ROOM];
} sbi_ints;

/* The elements of an input of any integer type or bool, in C order. It may be left out. */
sb_status sbi_node_ints(const sbi_node_run *run, size_t input, sbi_ints *ints);
/* The same from an attribute of kind I. */
sb_status sbi_attribute_ints(const sbi_onnx_node *node, const char *name, sbi_ints *ints);

/* An input of one element. If it is left out, *value stays as it is. */
sb_status sbi_node_int(const sbi_node_run *run, size_t input, int64_t *value);
sb_status sbi_node_float(const sbi_node_run *run, size_t input, float *value);

/* Up to `room` elements of an input of any type, rounded to float32. None if it is left out. */
sb_status sbi_node_floats(const sbi_node_run *run, size_t input, float *values, int room,
                          int *count);

/* A new tensor on the host, whatever the node's device: for an output such as Shape's. */
sb_status sbi_node_host_tensor(const sbi_node_run *run, sb_tensor **out, sb_dtype dtype, int ndim,
                               const int64_t *shape, const void *data);

/* An axis of `ndim`, with a negative one counted from the end. */
sb_status sbi_node_axis(int64_t given, int ndim, int *axis);

/* Passes `status` on, with the node's type and name put before the message if it is a failure. */
sb_status sbi_name_node(sb_status status, const sbi_onnx_node *node);

/* The generator for one draw. Its seed is the run's, xor the bits of the node's attribute `seed`
 * if it has one. Its stream is the node's number among the model's random nodes, times 2^32, plus
 * how often the node has run before in this run. */
sb_generator sbi_node_generator(const sbi_node_run *run);

/* Runs the graph in an attribute, which sees the values around the node. The arrays have an entry
 * for each of that graph's inputs and outputs. Inputs may be on any device, and so may the
 * outputs, which are new references, or NULL after a failure. */
sb_status sbi_node_subgraph(const sbi_node_run *run, const char *attribute,
                            const sb_tensor *const *inputs, sb_tensor **outputs);

#endif
