"""The operators that PyTorch may run itself on floats. A name covers its in-place form, and all its
overloads but those that have a kernel. Views pass too, and any operator on integers alone."""

_MOVES = """
    _chunk_cat _coalesced_ _conj_physical _copy_from _copy_from_and_resize _lazy_clone
    _local_scalar_dense _new_zeros_with_same_feature_meta _pack_padded_sequence _pin_memory
    _reshape_copy _resize_output _stack _unsafe_view as_strided as_strided_scatter block_diag cat
    channel_shuffle clone complex conj_physical constant_pad_nd copy detach diag_embed
    diagonal_backward diagonal_scatter embedding empty_like eye fill flip full full_like gather
    im2col index index_fill index_select lift masked_fill masked_scatter masked_scatter_backward
    masked_select narrow_copy native_channel_shuffle new_empty new_empty_strided new_full new_ones
    new_zeros ones ones_like pixel_shuffle pixel_unshuffle record_stream reflection_pad1d
    reflection_pad2d reflection_pad3d repeat replication_pad1d replication_pad2d replication_pad3d
    resize resize_as roll rot90 scatter select_backward select_scatter set shallow_copy_data
    slice_backward split_copy split_with_sizes_copy squeeze stack t take transpose tril triu
    unbind_copy unsafe_split unsafe_split_with_sizes unsqueeze where zero zeros zeros_like
    _to_sparse _to_sparse_csc _to_sparse_csr _unsafe_index
"""

_COMPARISONS = """
    _cummax_helper _cummin_helper _is_all_true _is_any_true _unique _unique2 adaptive_max_pool2d
    adaptive_max_pool3d all any bucketize count_nonzero cummax cummin eq equal ge gt isin isinf
    isnan isneginf isposinf le logical_and logical_not logical_or logical_xor lt
    max_pool2d_with_indices max_pool3d_with_indices ne nonzero nonzero_static searchsorted signbit
    unique_consecutive unique_dim unique_dim_consecutive
"""

_OF_INTEGERS = """
    __ilshift__ __irshift__ __lshift__ __rshift__ bitwise_and bitwise_left_shift bitwise_not
    bitwise_or bitwise_right_shift bitwise_xor gcd lcm repeat_interleave
"""

_QUESTIONS = """
    _assert_async _assert_scalar _assert_tensor_metadata _dimI _dimV _fused_sdp_choice
    _has_same_storage_numel _linalg_check_errors _nnz _print _use_cudnn_ctc_loss
    _use_miopen_ctc_loss dense_dim is_coalesced is_pinned is_same_size is_set_to sparse_dim
    _nested_tensor_size _nested_tensor_storage_offsets _nested_tensor_strides
"""

# PyTorch writes these in other operators, and in the same way for every device.
_COMPOSITES = """
    _euclidean_dist _safe_softmax _trilinear _unsafe_index_put _unsafe_masked_index
    _unsafe_masked_index_put_accumulate allclose arange dist index_put linear linspace log_softmax
    logspace normal normal_functional put rand rand_like randint randint_like randn randn_like
    randperm softmax
"""

PASSING = frozenset(
    name.rstrip("_")
    for name in f"{_MOVES} {_COMPARISONS} {_OF_INTEGERS} {_QUESTIONS} {_COMPOSITES}".split()
)

# These overloads only wrap a number, and call the one for tensors.
FORWARDING = frozenset(
    f"aten::{name}{in_place}.Scalar"
    for name in ("add", "sub", "mul", "div", "floor_divide", "fmod", "remainder")
    for in_place in ("", "_")
)

# Each is one IEEE 754 operation, so PyTorch's float64 result is the same everywhere.
EXACT_IN_FLOAT64 = frozenset(
    ("add", "sub", "rsub", "mul", "div", "neg", "abs", "ceil", "floor", "round", "trunc")
)

# The other factories fill their result by an operator, which is guarded in turn.
COMPUTING_FACTORIES = ("aten::kaiser_window",)

# These have no kernel of their own in the dispatcher's eyes, yet compute.
OPAQUE = ("aten::fbgemm_linear", "aten::quantized_", "aten::choose_qparams_optimized")
