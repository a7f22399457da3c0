/* This is a generated file, edit the .stub.php file instead.
 * Stub hash: 8561aa9d4e7e21a5e7a3b2fe9f28c384158aba8b */

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_SameBits_info, 0, 0, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

#define arginfo_SameBits_devices arginfo_SameBits_info

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_SameBits_setDevice, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, device, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_SameBits_setThreads, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, threads, IS_LONG, 0)
ZEND_END_ARG_INFO()

#define arginfo_SameBits_verify arginfo_SameBits_info

ZEND_BEGIN_ARG_INFO_EX(arginfo_class_SameBits_Tensor___construct, 0, 0, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_fromArray, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, values, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, dtype, IS_STRING, 0, "\"float32\"")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_fromBytes, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, bytes, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO(0, shape, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, dtype, IS_STRING, 0, "\"float32\"")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_load, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_concat, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, tensors, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_stack arginfo_class_SameBits_Tensor_concat

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tensor_split, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_TYPE_MASK(0, sections, MAY_BE_ARRAY|MAY_BE_LONG, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_squeeze, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_MASK(0, axis, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_NULL, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_expandDims, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_MASK(0, axis, MAY_BE_ARRAY|MAY_BE_LONG, NULL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_indexAdd, 0, 3, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, index, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, src, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_toArray arginfo_SameBits_info

#define arginfo_class_SameBits_Tensor_jsonSerialize arginfo_SameBits_info

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tensor_toBytes, 0, 0, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_MASK_EX(arginfo_class_SameBits_Tensor_item, 0, 0, MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tensor_save, 0, 1, IS_VOID, 0)
	ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_toDevice, 0, 0, SameBits\\Tensor, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_shape arginfo_SameBits_info

#define arginfo_class_SameBits_Tensor_dtype arginfo_class_SameBits_Tensor_toBytes

#define arginfo_class_SameBits_Tensor_device arginfo_class_SameBits_Tensor_toBytes

#define arginfo_class_SameBits_Tensor_digest arginfo_class_SameBits_Tensor_toBytes

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_matmul, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, b, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_linear, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, bias, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_add, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, b, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_subtract arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_multiply arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_divide arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_pow arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_maximum arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_minimum arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_floorDivide arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_remainder arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_equal arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_notEqual arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_less arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_lessEqual arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_greater arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_greaterEqual arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_logicalAnd arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_logicalOr arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_logicalXor arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_negative arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_abs arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_sqrt arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_logicalNot arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_exp arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_expm1 arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_log arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_log1p arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_sin arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_cos arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_tanh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_erf arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_erfc arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_sigmoid arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_softplus arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_relu arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_silu arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_gelu arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_geluTanh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_floor arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_ceil arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_round arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_trunc arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_sign arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_reciprocal arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_rsqrt arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_isnan arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_isinf arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_isfinite arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_tan arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_asin arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_acos arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_atan arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_sinh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_cosh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_asinh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_acosh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_atanh arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_exp2 arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_log2 arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_log10 arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_square arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_lgamma arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_digamma arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_erfinv arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_logit arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_logSigmoid arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_mish arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_hardsigmoid arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_hardswish arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_bitwiseNot arginfo_class_SameBits_Tensor_toDevice

#define arginfo_class_SameBits_Tensor_fmod arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_truncDivide arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_atan2 arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_logaddexp arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_xlogy arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_bitwiseAnd arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_bitwiseOr arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_bitwiseXor arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_leftShift arginfo_class_SameBits_Tensor_add

#define arginfo_class_SameBits_Tensor_rightShift arginfo_class_SameBits_Tensor_add

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_lerp, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, b, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_prod, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_MASK(0, axis, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, keepdims, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_vectorNorm, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ord, IS_DOUBLE, 0, "2.0")
	ZEND_ARG_TYPE_MASK(0, axis, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, keepdims, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_cumprod, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_triu, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, k, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_tril arginfo_class_SameBits_Tensor_triu

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_linspace, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, start, IS_DOUBLE, 0)
	ZEND_ARG_TYPE_INFO(0, stop, IS_DOUBLE, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, num, IS_LONG, 0, "50")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_arange, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, start, IS_DOUBLE, 0)
	ZEND_ARG_TYPE_INFO(0, stop, IS_DOUBLE, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, step, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, dtype, IS_STRING, 0, "\"float32\"")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_nanToNum, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, nan, IS_DOUBLE, 0, "0.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, posinf, IS_DOUBLE, 0, "3.4028234663852886E+38")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, neginf, IS_DOUBLE, 0, "-3.4028234663852886E+38")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_leakyRelu, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, negativeSlope, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, "0.01")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_elu, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, alpha, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, "1.0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_clamp, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, min, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, max, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_where, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, a, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, b, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_cast, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, dtype, IS_STRING, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_sum arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_mean arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_max arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_min arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_argmax arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_argmin arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_any arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_all arginfo_class_SameBits_Tensor_prod

#define arginfo_class_SameBits_Tensor_logsumexp arginfo_class_SameBits_Tensor_prod

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_var, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_MASK(0, axis, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, keepdims, _IS_BOOL, 0, "false")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, correction, IS_DOUBLE, 0, "0.0")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_std arginfo_class_SameBits_Tensor_var

#define arginfo_class_SameBits_Tensor_cumsum arginfo_class_SameBits_Tensor_cumprod

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_softmax, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_logSoftmax arginfo_class_SameBits_Tensor_softmax

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tensor_sort, 0, 0, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis, IS_LONG, 0, "-1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, descending, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_argsort, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis, IS_LONG, 0, "-1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, descending, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tensor_topk, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, k, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis, IS_LONG, 0, "-1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, largest, _IS_BOOL, 0, "true")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_layerNorm, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, bias, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, eps, IS_DOUBLE, 0, "1.0E-5")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axisCount, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_rmsNorm, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, eps, IS_DOUBLE, 0, "1.0E-6")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axisCount, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_batchNorm, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, runningMean, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, runningVar, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, bias, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, eps, IS_DOUBLE, 0, "1.0E-5")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_attention, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, k, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, v, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, causal, _IS_BOOL, 0, "false")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, scale, IS_DOUBLE, 1, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, bias, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, window, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topLeft, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_rotary, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, positions, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, offset, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, base, IS_DOUBLE, 0, "10000.0")
	ZEND_ARG_OBJ_TYPE_MASK(0, invFreq, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, rotaryDim, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, interleaved, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_conv1d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, bias, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stride, IS_LONG, 0, "1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, padding, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, dilation, IS_LONG, 0, "1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, groups, IS_LONG, 0, "1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_maxPool1d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, kernelSize, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stride, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, padding, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, dilation, IS_LONG, 0, "1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ceilMode, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_avgPool1d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, kernelSize, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stride, IS_LONG, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, padding, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ceilMode, _IS_BOOL, 0, "false")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, countIncludePad, _IS_BOOL, 0, "true")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, dilation, IS_LONG, 0, "1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_conv2d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, bias, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_MASK(0, stride, MAY_BE_ARRAY|MAY_BE_LONG, "1")
	ZEND_ARG_TYPE_MASK(0, padding, MAY_BE_ARRAY|MAY_BE_LONG, "0")
	ZEND_ARG_TYPE_MASK(0, dilation, MAY_BE_ARRAY|MAY_BE_LONG, "1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, groups, IS_LONG, 0, "1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_maxPool2d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_MASK(0, kernelSize, MAY_BE_ARRAY|MAY_BE_LONG, NULL)
	ZEND_ARG_TYPE_MASK(0, stride, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_MASK(0, padding, MAY_BE_ARRAY|MAY_BE_LONG, "0")
	ZEND_ARG_TYPE_MASK(0, dilation, MAY_BE_ARRAY|MAY_BE_LONG, "1")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ceilMode, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_avgPool2d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_MASK(0, kernelSize, MAY_BE_ARRAY|MAY_BE_LONG, NULL)
	ZEND_ARG_TYPE_MASK(0, stride, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_MASK(0, padding, MAY_BE_ARRAY|MAY_BE_LONG, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ceilMode, _IS_BOOL, 0, "false")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, countIncludePad, _IS_BOOL, 0, "true")
	ZEND_ARG_TYPE_MASK(0, dilation, MAY_BE_ARRAY|MAY_BE_LONG, "1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_adaptiveAvgPool1d, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, length, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_adaptiveAvgPool2d, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, height, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO(0, width, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_crossEntropy, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, targets, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, ignoreIndex, IS_LONG, 0, "-100")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, reduction, IS_STRING, 0, "\"mean\"")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, labelSmoothing, IS_DOUBLE, 0, "0.0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_mseLoss, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, target, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, reduction, IS_STRING, 0, "\"mean\"")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_take, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, index, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_gather, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, index, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_scatterReduce, 0, 4, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, index, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, src, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
	ZEND_ARG_TYPE_INFO(0, reduce, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, includeSelf, _IS_BOOL, 0, "true")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_argwhere arginfo_class_SameBits_Tensor_toDevice

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_embedding, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weight, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_scatter, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, index, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO(0, size, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, reduce, IS_STRING, 0, "\"sum\"")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_segmentSoftmax, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, index, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO(0, size, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_aggregate, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, edgeIndex, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO(0, size, IS_LONG, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, weights, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, reduce, IS_STRING, 0, "\"sum\"")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_reshape, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, shape, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_broadcastTo arginfo_class_SameBits_Tensor_reshape

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_permute, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axes, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_transpose, 0, 0, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis0, IS_LONG, 0, "-2")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, axis1, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_slice, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, start, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stop, IS_LONG, 0, "PHP_INT_MAX")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, step, IS_LONG, 0, "1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_select, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, axis, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO(0, index, IS_LONG, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_pad, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, widths, IS_ARRAY, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, value, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tensor_copy arginfo_class_SameBits_Tensor_toDevice

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_uniform, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, shape, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, seed, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stream, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, low, IS_DOUBLE, 0, "0.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, high, IS_DOUBLE, 0, "1.0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_normal, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, shape, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, seed, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stream, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, mean, IS_DOUBLE, 0, "0.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, std, IS_DOUBLE, 0, "1.0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_integers, 0, 4, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, shape, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, low, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO(0, high, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO(0, seed, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stream, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_permutation, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, n, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO(0, seed, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stream, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tensor_categorical, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, seed, IS_LONG, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stream, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Fixed___construct arginfo_class_SameBits_Tensor___construct

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Fixed_matmul, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, a, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, b, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, relu, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Fixed_hash, 0, 2, IS_STRING, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, a, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, b, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, relu, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Rl___construct arginfo_class_SameBits_Tensor___construct

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_gae, 0, 3, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, rewards, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, values, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, terminateds, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, truncateds, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, gamma, IS_DOUBLE, 0, "0.99")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, lambda, IS_DOUBLE, 0, "0.95")
	ZEND_ARG_OBJ_TYPE_MASK(0, bootstrapValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, lastValue, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, nextValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Rl_vtrace, 0, 5, IS_ARRAY, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, logPiTarget, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, logPiBehavior, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, values, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, rewards, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, terminateds, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, truncateds, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, gamma, IS_DOUBLE, 0, "0.99")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, rhoBar, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, cBar, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_OBJ_TYPE_MASK(0, bootstrapValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, lastValue, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, nextValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Rl_retrace, 0, 9, IS_ARRAY, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, actionProbsTarget, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, actionProbsBehavior, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, qValues, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, nextQValuesAll, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, actions, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, rewards, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, terminateds, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, truncateds, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, NULL)
	ZEND_ARG_TYPE_INFO(0, gamma, IS_DOUBLE, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, lambda, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, cBar, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, rhoBar, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_OBJ_TYPE_MASK(0, nextActionProbsTarget, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_lambdaReturns, 0, 3, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, rewards, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, nextValues, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, terminateds, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, truncateds, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, gamma, IS_DOUBLE, 0, "0.99")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, lambda, IS_DOUBLE, 0, "0.95")
	ZEND_ARG_OBJ_TYPE_MASK(0, bootstrapValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, lastValue, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_discountedReturns, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, rewards, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, terminateds, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, truncateds, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, gamma, IS_DOUBLE, 0, "0.99")
	ZEND_ARG_OBJ_TYPE_MASK(0, bootstrapValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, lastValue, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_nStepReturns, 0, 4, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, rewards, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, nextValues, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, terminateds, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO(0, n, IS_LONG, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, truncateds, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, gamma, IS_DOUBLE, 0, "0.99")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_eligibilityTraces, 0, 4, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, gradients, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, dones, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_TYPE_INFO(0, gamma, IS_DOUBLE, 0)
	ZEND_ARG_TYPE_INFO(0, lambda, IS_DOUBLE, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, seedValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_episodicPrefixSum, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, inputs, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, dones, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, seedValues, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, boundary, IS_STRING, 0, "\"ends_at\"")
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_terminatedsFromStarts, 0, 2, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, episodeStarts, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, lastDone, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_LONG|MAY_BE_DOUBLE|MAY_BE_BOOL, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, timeAxis, IS_LONG, 0, "-1")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Rl_normalize, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_OBJ_TYPE_MASK(0, x, SameBits\\Tensor, MAY_BE_ARRAY, NULL)
	ZEND_ARG_OBJ_TYPE_MASK(0, mask, SameBits\\Tensor, MAY_BE_ARRAY|MAY_BE_NULL, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, eps, IS_DOUBLE, 0, "1.0E-8")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, groupSize, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, scaling, IS_STRING, 0, "\"sample_std\"")
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Tokenizer___construct arginfo_class_SameBits_Tensor___construct

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_Tokenizer_load, 0, 1, SameBits\\Tokenizer, 0)
	ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tokenizer_encode, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, text, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, addSpecialTokens, _IS_BOOL, 0, "true")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tokenizer_encodeBatch, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, texts, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, pairs, IS_ARRAY, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, maxLength, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, truncate, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tokenizer_decode, 0, 1, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO(0, ids, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, skipSpecialTokens, _IS_BOOL, 0, "false")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_Tokenizer_vocabSize, 0, 0, IS_LONG, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_LanguageModel___construct arginfo_class_SameBits_Tensor___construct

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_LanguageModel_load, 0, 1, SameBits\\LanguageModel, 0)
	ZEND_ARG_TYPE_INFO(0, folder, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_LanguageModel_generate, 0, 1, SameBits\\Generation, 0)
	ZEND_ARG_TYPE_INFO(0, prompt, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, maxNewTokens, IS_LONG, 0, "50")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, temperature, IS_DOUBLE, 0, "0.8")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topK, IS_LONG, 0, "40")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topP, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, seed, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stop, IS_ARRAY, 0, "[]")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, addSpecialTokens, _IS_BOOL, 0, "true")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_LanguageModel_generateAll, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, prompts, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, maxNewTokens, IS_LONG, 0, "50")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, temperature, IS_DOUBLE, 0, "0.8")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topK, IS_LONG, 0, "40")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topP, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, seed, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stop, IS_ARRAY, 0, "[]")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, addSpecialTokens, _IS_BOOL, 0, "true")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_LanguageModel_stream, 0, 1, SameBits\\TextStream, 0)
	ZEND_ARG_TYPE_INFO(0, prompt, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, maxNewTokens, IS_LONG, 0, "50")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, temperature, IS_DOUBLE, 0, "0.8")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topK, IS_LONG, 0, "40")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, topP, IS_DOUBLE, 0, "1.0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, seed, IS_LONG, 0, "0")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, stop, IS_ARRAY, 0, "[]")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, addSpecialTokens, _IS_BOOL, 0, "true")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_LanguageModel_logits, 0, 1, SameBits\\Tensor, 0)
	ZEND_ARG_TYPE_INFO(0, ids, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_LanguageModel_score arginfo_class_SameBits_LanguageModel_logits

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_LanguageModel_tokenizer, 0, 0, SameBits\\Tokenizer, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_LanguageModel_verify, 0, 1, SameBits\\Verdict, 0)
	ZEND_ARG_TYPE_INFO(0, receipt, IS_STRING, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_TextStream___construct arginfo_class_SameBits_Tensor___construct

#define arginfo_class_SameBits_TextStream_current arginfo_class_SameBits_Tensor_toBytes

#define arginfo_class_SameBits_TextStream_key arginfo_class_SameBits_Tokenizer_vocabSize

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_TextStream_next, 0, 0, IS_VOID, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_TextStream_rewind arginfo_class_SameBits_TextStream_next

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_TextStream_valid, 0, 0, _IS_BOOL, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_TextStream_result, 0, 0, SameBits\\Generation, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_Generation___construct arginfo_class_SameBits_Tensor___construct

#define arginfo_class_SameBits_Verdict___construct arginfo_class_SameBits_Tensor___construct

#define arginfo_class_SameBits_OnnxModel___construct arginfo_class_SameBits_Tensor___construct

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_OnnxModel_load, 0, 1, SameBits\\OnnxModel, 0)
	ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_OnnxModel_run, 0, 1, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO(0, feeds, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, outputs, IS_ARRAY, 1, "null")
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, seed, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(arginfo_class_SameBits_OnnxModel_receipt, 0, 1, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO(0, feeds, IS_ARRAY, 0)
	ZEND_ARG_TYPE_INFO_WITH_DEFAULT_VALUE(0, seed, IS_LONG, 0, "0")
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_OBJ_INFO_EX(arginfo_class_SameBits_OnnxModel_verify, 0, 2, SameBits\\Verdict, 0)
	ZEND_ARG_TYPE_INFO(0, receipt, IS_STRING, 0)
	ZEND_ARG_TYPE_INFO(0, feeds, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

#define arginfo_class_SameBits_OnnxModel_inputs arginfo_SameBits_info

#define arginfo_class_SameBits_OnnxModel_outputs arginfo_SameBits_info


ZEND_FUNCTION(SameBits_info);
ZEND_FUNCTION(SameBits_devices);
ZEND_FUNCTION(SameBits_setDevice);
ZEND_FUNCTION(SameBits_setThreads);
ZEND_FUNCTION(SameBits_verify);
ZEND_METHOD(SameBits_Tensor, __construct);
ZEND_METHOD(SameBits_Tensor, fromArray);
ZEND_METHOD(SameBits_Tensor, fromBytes);
ZEND_METHOD(SameBits_Tensor, load);
ZEND_METHOD(SameBits_Tensor, concat);
ZEND_METHOD(SameBits_Tensor, stack);
ZEND_METHOD(SameBits_Tensor, split);
ZEND_METHOD(SameBits_Tensor, squeeze);
ZEND_METHOD(SameBits_Tensor, expandDims);
ZEND_METHOD(SameBits_Tensor, indexAdd);
ZEND_METHOD(SameBits_Tensor, toArray);
ZEND_METHOD(SameBits_Tensor, toBytes);
ZEND_METHOD(SameBits_Tensor, item);
ZEND_METHOD(SameBits_Tensor, save);
ZEND_METHOD(SameBits_Tensor, toDevice);
ZEND_METHOD(SameBits_Tensor, shape);
ZEND_METHOD(SameBits_Tensor, dtype);
ZEND_METHOD(SameBits_Tensor, device);
ZEND_METHOD(SameBits_Tensor, digest);
ZEND_METHOD(SameBits_Tensor, matmul);
ZEND_METHOD(SameBits_Fixed, matmul);
ZEND_METHOD(SameBits_Fixed, hash);
ZEND_METHOD(SameBits_Tokenizer, load);
ZEND_METHOD(SameBits_Tokenizer, encode);
ZEND_METHOD(SameBits_Tokenizer, encodeBatch);
ZEND_METHOD(SameBits_Tokenizer, decode);
ZEND_METHOD(SameBits_Tokenizer, vocabSize);
ZEND_METHOD(SameBits_LanguageModel, load);
ZEND_METHOD(SameBits_LanguageModel, generate);
ZEND_METHOD(SameBits_LanguageModel, generateAll);
ZEND_METHOD(SameBits_LanguageModel, stream);
ZEND_METHOD(SameBits_LanguageModel, logits);
ZEND_METHOD(SameBits_LanguageModel, score);
ZEND_METHOD(SameBits_LanguageModel, tokenizer);
ZEND_METHOD(SameBits_LanguageModel, verify);
ZEND_METHOD(SameBits_TextStream, current);
ZEND_METHOD(SameBits_TextStream, key);
ZEND_METHOD(SameBits_TextStream, next);
ZEND_METHOD(SameBits_TextStream, rewind);
ZEND_METHOD(SameBits_TextStream, valid);
ZEND_METHOD(SameBits_TextStream, result);
ZEND_METHOD(SameBits_OnnxModel, load);
ZEND_METHOD(SameBits_OnnxModel, run);
ZEND_METHOD(SameBits_OnnxModel, receipt);
ZEND_METHOD(SameBits_OnnxModel, verify);
ZEND_METHOD(SameBits_OnnxModel, inputs);
ZEND_METHOD(SameBits_OnnxModel, outputs);


static const zend_function_entry ext_functions[] = {
	ZEND_NS_FALIAS("SameBits", info, SameBits_info, arginfo_SameBits_info)
	ZEND_NS_FALIAS("SameBits", devices, SameBits_devices, arginfo_SameBits_devices)
	ZEND_NS_FALIAS("SameBits", setDevice, SameBits_setDevice, arginfo_SameBits_setDevice)
	ZEND_NS_FALIAS("SameBits", setThreads, SameBits_setThreads, arginfo_SameBits_setThreads)
	ZEND_NS_FALIAS("SameBits", verify, SameBits_verify, arginfo_SameBits_verify)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Exception_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_ValueException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_TypeException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_MemoryException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_OverflowException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_FileException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_FormatException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_UnsupportedException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_DeviceException_methods[] = {
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Tensor_methods[] = {
	ZEND_ME(SameBits_Tensor, __construct, arginfo_class_SameBits_Tensor___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(SameBits_Tensor, fromArray, arginfo_class_SameBits_Tensor_fromArray, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Tensor, fromBytes, arginfo_class_SameBits_Tensor_fromBytes, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Tensor, load, arginfo_class_SameBits_Tensor_load, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Tensor, concat, arginfo_class_SameBits_Tensor_concat, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Tensor, stack, arginfo_class_SameBits_Tensor_stack, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Tensor, split, arginfo_class_SameBits_Tensor_split, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, squeeze, arginfo_class_SameBits_Tensor_squeeze, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, expandDims, arginfo_class_SameBits_Tensor_expandDims, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, indexAdd, arginfo_class_SameBits_Tensor_indexAdd, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, toArray, arginfo_class_SameBits_Tensor_toArray, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, jsonSerialize, toArray, arginfo_class_SameBits_Tensor_jsonSerialize, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, toBytes, arginfo_class_SameBits_Tensor_toBytes, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, item, arginfo_class_SameBits_Tensor_item, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, save, arginfo_class_SameBits_Tensor_save, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, toDevice, arginfo_class_SameBits_Tensor_toDevice, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, shape, arginfo_class_SameBits_Tensor_shape, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, dtype, arginfo_class_SameBits_Tensor_dtype, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, device, arginfo_class_SameBits_Tensor_device, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, digest, arginfo_class_SameBits_Tensor_digest, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tensor, matmul, arginfo_class_SameBits_Tensor_matmul, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, linear, matmul, arginfo_class_SameBits_Tensor_linear, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, add, matmul, arginfo_class_SameBits_Tensor_add, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, subtract, matmul, arginfo_class_SameBits_Tensor_subtract, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, multiply, matmul, arginfo_class_SameBits_Tensor_multiply, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, divide, matmul, arginfo_class_SameBits_Tensor_divide, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, pow, matmul, arginfo_class_SameBits_Tensor_pow, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, maximum, matmul, arginfo_class_SameBits_Tensor_maximum, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, minimum, matmul, arginfo_class_SameBits_Tensor_minimum, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, floorDivide, matmul, arginfo_class_SameBits_Tensor_floorDivide, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, remainder, matmul, arginfo_class_SameBits_Tensor_remainder, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, equal, matmul, arginfo_class_SameBits_Tensor_equal, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, notEqual, matmul, arginfo_class_SameBits_Tensor_notEqual, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, less, matmul, arginfo_class_SameBits_Tensor_less, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, lessEqual, matmul, arginfo_class_SameBits_Tensor_lessEqual, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, greater, matmul, arginfo_class_SameBits_Tensor_greater, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, greaterEqual, matmul, arginfo_class_SameBits_Tensor_greaterEqual, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logicalAnd, matmul, arginfo_class_SameBits_Tensor_logicalAnd, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logicalOr, matmul, arginfo_class_SameBits_Tensor_logicalOr, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logicalXor, matmul, arginfo_class_SameBits_Tensor_logicalXor, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, negative, matmul, arginfo_class_SameBits_Tensor_negative, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, abs, matmul, arginfo_class_SameBits_Tensor_abs, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sqrt, matmul, arginfo_class_SameBits_Tensor_sqrt, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logicalNot, matmul, arginfo_class_SameBits_Tensor_logicalNot, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, exp, matmul, arginfo_class_SameBits_Tensor_exp, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, expm1, matmul, arginfo_class_SameBits_Tensor_expm1, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, log, matmul, arginfo_class_SameBits_Tensor_log, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, log1p, matmul, arginfo_class_SameBits_Tensor_log1p, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sin, matmul, arginfo_class_SameBits_Tensor_sin, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, cos, matmul, arginfo_class_SameBits_Tensor_cos, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, tanh, matmul, arginfo_class_SameBits_Tensor_tanh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, erf, matmul, arginfo_class_SameBits_Tensor_erf, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, erfc, matmul, arginfo_class_SameBits_Tensor_erfc, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sigmoid, matmul, arginfo_class_SameBits_Tensor_sigmoid, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, softplus, matmul, arginfo_class_SameBits_Tensor_softplus, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, relu, matmul, arginfo_class_SameBits_Tensor_relu, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, silu, matmul, arginfo_class_SameBits_Tensor_silu, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, gelu, matmul, arginfo_class_SameBits_Tensor_gelu, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, geluTanh, matmul, arginfo_class_SameBits_Tensor_geluTanh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, floor, matmul, arginfo_class_SameBits_Tensor_floor, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, ceil, matmul, arginfo_class_SameBits_Tensor_ceil, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, round, matmul, arginfo_class_SameBits_Tensor_round, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, trunc, matmul, arginfo_class_SameBits_Tensor_trunc, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sign, matmul, arginfo_class_SameBits_Tensor_sign, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, reciprocal, matmul, arginfo_class_SameBits_Tensor_reciprocal, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, rsqrt, matmul, arginfo_class_SameBits_Tensor_rsqrt, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, isnan, matmul, arginfo_class_SameBits_Tensor_isnan, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, isinf, matmul, arginfo_class_SameBits_Tensor_isinf, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, isfinite, matmul, arginfo_class_SameBits_Tensor_isfinite, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, tan, matmul, arginfo_class_SameBits_Tensor_tan, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, asin, matmul, arginfo_class_SameBits_Tensor_asin, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, acos, matmul, arginfo_class_SameBits_Tensor_acos, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, atan, matmul, arginfo_class_SameBits_Tensor_atan, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sinh, matmul, arginfo_class_SameBits_Tensor_sinh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, cosh, matmul, arginfo_class_SameBits_Tensor_cosh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, asinh, matmul, arginfo_class_SameBits_Tensor_asinh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, acosh, matmul, arginfo_class_SameBits_Tensor_acosh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, atanh, matmul, arginfo_class_SameBits_Tensor_atanh, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, exp2, matmul, arginfo_class_SameBits_Tensor_exp2, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, log2, matmul, arginfo_class_SameBits_Tensor_log2, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, log10, matmul, arginfo_class_SameBits_Tensor_log10, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, square, matmul, arginfo_class_SameBits_Tensor_square, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, lgamma, matmul, arginfo_class_SameBits_Tensor_lgamma, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, digamma, matmul, arginfo_class_SameBits_Tensor_digamma, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, erfinv, matmul, arginfo_class_SameBits_Tensor_erfinv, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logit, matmul, arginfo_class_SameBits_Tensor_logit, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logSigmoid, matmul, arginfo_class_SameBits_Tensor_logSigmoid, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, mish, matmul, arginfo_class_SameBits_Tensor_mish, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, hardsigmoid, matmul, arginfo_class_SameBits_Tensor_hardsigmoid, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, hardswish, matmul, arginfo_class_SameBits_Tensor_hardswish, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, bitwiseNot, matmul, arginfo_class_SameBits_Tensor_bitwiseNot, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, fmod, matmul, arginfo_class_SameBits_Tensor_fmod, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, truncDivide, matmul, arginfo_class_SameBits_Tensor_truncDivide, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, atan2, matmul, arginfo_class_SameBits_Tensor_atan2, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logaddexp, matmul, arginfo_class_SameBits_Tensor_logaddexp, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, xlogy, matmul, arginfo_class_SameBits_Tensor_xlogy, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, bitwiseAnd, matmul, arginfo_class_SameBits_Tensor_bitwiseAnd, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, bitwiseOr, matmul, arginfo_class_SameBits_Tensor_bitwiseOr, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, bitwiseXor, matmul, arginfo_class_SameBits_Tensor_bitwiseXor, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, leftShift, matmul, arginfo_class_SameBits_Tensor_leftShift, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, rightShift, matmul, arginfo_class_SameBits_Tensor_rightShift, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, lerp, matmul, arginfo_class_SameBits_Tensor_lerp, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, prod, matmul, arginfo_class_SameBits_Tensor_prod, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, vectorNorm, matmul, arginfo_class_SameBits_Tensor_vectorNorm, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, cumprod, matmul, arginfo_class_SameBits_Tensor_cumprod, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, triu, matmul, arginfo_class_SameBits_Tensor_triu, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, tril, matmul, arginfo_class_SameBits_Tensor_tril, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, linspace, matmul, arginfo_class_SameBits_Tensor_linspace, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, arange, matmul, arginfo_class_SameBits_Tensor_arange, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, nanToNum, matmul, arginfo_class_SameBits_Tensor_nanToNum, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, leakyRelu, matmul, arginfo_class_SameBits_Tensor_leakyRelu, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, elu, matmul, arginfo_class_SameBits_Tensor_elu, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, clamp, matmul, arginfo_class_SameBits_Tensor_clamp, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, where, matmul, arginfo_class_SameBits_Tensor_where, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, cast, matmul, arginfo_class_SameBits_Tensor_cast, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sum, matmul, arginfo_class_SameBits_Tensor_sum, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, mean, matmul, arginfo_class_SameBits_Tensor_mean, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, max, matmul, arginfo_class_SameBits_Tensor_max, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, min, matmul, arginfo_class_SameBits_Tensor_min, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, argmax, matmul, arginfo_class_SameBits_Tensor_argmax, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, argmin, matmul, arginfo_class_SameBits_Tensor_argmin, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, any, matmul, arginfo_class_SameBits_Tensor_any, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, all, matmul, arginfo_class_SameBits_Tensor_all, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logsumexp, matmul, arginfo_class_SameBits_Tensor_logsumexp, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, var, matmul, arginfo_class_SameBits_Tensor_var, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, std, matmul, arginfo_class_SameBits_Tensor_std, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, cumsum, matmul, arginfo_class_SameBits_Tensor_cumsum, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, softmax, matmul, arginfo_class_SameBits_Tensor_softmax, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, logSoftmax, matmul, arginfo_class_SameBits_Tensor_logSoftmax, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, sort, matmul, arginfo_class_SameBits_Tensor_sort, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, argsort, matmul, arginfo_class_SameBits_Tensor_argsort, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, topk, matmul, arginfo_class_SameBits_Tensor_topk, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, layerNorm, matmul, arginfo_class_SameBits_Tensor_layerNorm, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, rmsNorm, matmul, arginfo_class_SameBits_Tensor_rmsNorm, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, batchNorm, matmul, arginfo_class_SameBits_Tensor_batchNorm, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, attention, matmul, arginfo_class_SameBits_Tensor_attention, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, rotary, matmul, arginfo_class_SameBits_Tensor_rotary, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, conv1d, matmul, arginfo_class_SameBits_Tensor_conv1d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, maxPool1d, matmul, arginfo_class_SameBits_Tensor_maxPool1d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, avgPool1d, matmul, arginfo_class_SameBits_Tensor_avgPool1d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, conv2d, matmul, arginfo_class_SameBits_Tensor_conv2d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, maxPool2d, matmul, arginfo_class_SameBits_Tensor_maxPool2d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, avgPool2d, matmul, arginfo_class_SameBits_Tensor_avgPool2d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, adaptiveAvgPool1d, matmul, arginfo_class_SameBits_Tensor_adaptiveAvgPool1d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, adaptiveAvgPool2d, matmul, arginfo_class_SameBits_Tensor_adaptiveAvgPool2d, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, crossEntropy, matmul, arginfo_class_SameBits_Tensor_crossEntropy, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, mseLoss, matmul, arginfo_class_SameBits_Tensor_mseLoss, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, take, matmul, arginfo_class_SameBits_Tensor_take, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, gather, matmul, arginfo_class_SameBits_Tensor_gather, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, scatterReduce, matmul, arginfo_class_SameBits_Tensor_scatterReduce, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, argwhere, matmul, arginfo_class_SameBits_Tensor_argwhere, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, embedding, matmul, arginfo_class_SameBits_Tensor_embedding, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, scatter, matmul, arginfo_class_SameBits_Tensor_scatter, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, segmentSoftmax, matmul, arginfo_class_SameBits_Tensor_segmentSoftmax, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, aggregate, matmul, arginfo_class_SameBits_Tensor_aggregate, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, reshape, matmul, arginfo_class_SameBits_Tensor_reshape, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, broadcastTo, matmul, arginfo_class_SameBits_Tensor_broadcastTo, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, permute, matmul, arginfo_class_SameBits_Tensor_permute, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, transpose, matmul, arginfo_class_SameBits_Tensor_transpose, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, slice, matmul, arginfo_class_SameBits_Tensor_slice, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, select, matmul, arginfo_class_SameBits_Tensor_select, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, pad, matmul, arginfo_class_SameBits_Tensor_pad, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, copy, matmul, arginfo_class_SameBits_Tensor_copy, ZEND_ACC_PUBLIC)
	ZEND_MALIAS(SameBits_Tensor, uniform, matmul, arginfo_class_SameBits_Tensor_uniform, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, normal, matmul, arginfo_class_SameBits_Tensor_normal, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, integers, matmul, arginfo_class_SameBits_Tensor_integers, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, permutation, matmul, arginfo_class_SameBits_Tensor_permutation, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, categorical, matmul, arginfo_class_SameBits_Tensor_categorical, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Fixed_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_Fixed___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(SameBits_Fixed, matmul, arginfo_class_SameBits_Fixed_matmul, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Fixed, hash, arginfo_class_SameBits_Fixed_hash, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Rl_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_Rl___construct, ZEND_ACC_PRIVATE)
	ZEND_MALIAS(SameBits_Tensor, gae, matmul, arginfo_class_SameBits_Rl_gae, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, vtrace, matmul, arginfo_class_SameBits_Rl_vtrace, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, retrace, matmul, arginfo_class_SameBits_Rl_retrace, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, lambdaReturns, matmul, arginfo_class_SameBits_Rl_lambdaReturns, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, discountedReturns, matmul, arginfo_class_SameBits_Rl_discountedReturns, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, nStepReturns, matmul, arginfo_class_SameBits_Rl_nStepReturns, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, eligibilityTraces, matmul, arginfo_class_SameBits_Rl_eligibilityTraces, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, episodicPrefixSum, matmul, arginfo_class_SameBits_Rl_episodicPrefixSum, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, terminatedsFromStarts, matmul, arginfo_class_SameBits_Rl_terminatedsFromStarts, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_MALIAS(SameBits_Tensor, normalize, matmul, arginfo_class_SameBits_Rl_normalize, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Tokenizer_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_Tokenizer___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(SameBits_Tokenizer, load, arginfo_class_SameBits_Tokenizer_load, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_Tokenizer, encode, arginfo_class_SameBits_Tokenizer_encode, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tokenizer, encodeBatch, arginfo_class_SameBits_Tokenizer_encodeBatch, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tokenizer, decode, arginfo_class_SameBits_Tokenizer_decode, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_Tokenizer, vocabSize, arginfo_class_SameBits_Tokenizer_vocabSize, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_LanguageModel_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_LanguageModel___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(SameBits_LanguageModel, load, arginfo_class_SameBits_LanguageModel_load, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_LanguageModel, generate, arginfo_class_SameBits_LanguageModel_generate, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_LanguageModel, generateAll, arginfo_class_SameBits_LanguageModel_generateAll, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_LanguageModel, stream, arginfo_class_SameBits_LanguageModel_stream, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_LanguageModel, logits, arginfo_class_SameBits_LanguageModel_logits, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_LanguageModel, score, arginfo_class_SameBits_LanguageModel_score, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_LanguageModel, tokenizer, arginfo_class_SameBits_LanguageModel_tokenizer, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_LanguageModel, verify, arginfo_class_SameBits_LanguageModel_verify, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_TextStream_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_TextStream___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(SameBits_TextStream, current, arginfo_class_SameBits_TextStream_current, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_TextStream, key, arginfo_class_SameBits_TextStream_key, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_TextStream, next, arginfo_class_SameBits_TextStream_next, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_TextStream, rewind, arginfo_class_SameBits_TextStream_rewind, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_TextStream, valid, arginfo_class_SameBits_TextStream_valid, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_TextStream, result, arginfo_class_SameBits_TextStream_result, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Generation_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_Generation___construct, ZEND_ACC_PRIVATE)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_Verdict_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_Verdict___construct, ZEND_ACC_PRIVATE)
	ZEND_FE_END
};


static const zend_function_entry class_SameBits_OnnxModel_methods[] = {
	ZEND_MALIAS(SameBits_Tensor, __construct, __construct, arginfo_class_SameBits_OnnxModel___construct, ZEND_ACC_PRIVATE)
	ZEND_ME(SameBits_OnnxModel, load, arginfo_class_SameBits_OnnxModel_load, ZEND_ACC_PUBLIC|ZEND_ACC_STATIC)
	ZEND_ME(SameBits_OnnxModel, run, arginfo_class_SameBits_OnnxModel_run, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_OnnxModel, receipt, arginfo_class_SameBits_OnnxModel_receipt, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_OnnxModel, verify, arginfo_class_SameBits_OnnxModel_verify, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_OnnxModel, inputs, arginfo_class_SameBits_OnnxModel_inputs, ZEND_ACC_PUBLIC)
	ZEND_ME(SameBits_OnnxModel, outputs, arginfo_class_SameBits_OnnxModel_outputs, ZEND_ACC_PUBLIC)
	ZEND_FE_END
};

static zend_class_entry *register_class_SameBits_Exception(zend_class_entry *class_entry_RuntimeException)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Exception", class_SameBits_Exception_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_RuntimeException);

	return class_entry;
}

static zend_class_entry *register_class_SameBits_ValueException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "ValueException", class_SameBits_ValueException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_TypeException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "TypeException", class_SameBits_TypeException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_MemoryException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "MemoryException", class_SameBits_MemoryException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_OverflowException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "OverflowException", class_SameBits_OverflowException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_FileException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "FileException", class_SameBits_FileException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_FormatException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "FormatException", class_SameBits_FormatException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_UnsupportedException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "UnsupportedException", class_SameBits_UnsupportedException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_DeviceException(zend_class_entry *class_entry_SameBits_Exception)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "DeviceException", class_SameBits_DeviceException_methods);
	class_entry = zend_register_internal_class_ex(&ce, class_entry_SameBits_Exception);
	class_entry->ce_flags |= ZEND_ACC_FINAL;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_Tensor(zend_class_entry *class_entry_JsonSerializable)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Tensor", class_SameBits_Tensor_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;
	zend_class_implements(class_entry, 1, class_entry_JsonSerializable);

	return class_entry;
}

static zend_class_entry *register_class_SameBits_Fixed(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Fixed", class_SameBits_Fixed_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_Rl(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Rl", class_SameBits_Rl_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_Tokenizer(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Tokenizer", class_SameBits_Tokenizer_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_LanguageModel(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "LanguageModel", class_SameBits_LanguageModel_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;

	return class_entry;
}

static zend_class_entry *register_class_SameBits_TextStream(zend_class_entry *class_entry_Iterator)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "TextStream", class_SameBits_TextStream_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;
	zend_class_implements(class_entry, 1, class_entry_Iterator);

	return class_entry;
}

static zend_class_entry *register_class_SameBits_Generation(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Generation", class_SameBits_Generation_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	zval property_text_default_value;
	ZVAL_UNDEF(&property_text_default_value);
	zend_string *property_text_name = zend_string_init("text", sizeof("text") - 1, 1);
	zend_declare_typed_property(class_entry, property_text_name, &property_text_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_text_name);

	zval property_continuation_default_value;
	ZVAL_UNDEF(&property_continuation_default_value);
	zend_string *property_continuation_name = zend_string_init("continuation", sizeof("continuation") - 1, 1);
	zend_declare_typed_property(class_entry, property_continuation_name, &property_continuation_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_continuation_name);

	zval property_tokens_default_value;
	ZVAL_UNDEF(&property_tokens_default_value);
	zend_string *property_tokens_name = zend_string_init("tokens", sizeof("tokens") - 1, 1);
	zend_declare_typed_property(class_entry, property_tokens_name, &property_tokens_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_ARRAY));
	zend_string_release(property_tokens_name);

	zval property_logprobs_default_value;
	ZVAL_UNDEF(&property_logprobs_default_value);
	zend_string *property_logprobs_name = zend_string_init("logprobs", sizeof("logprobs") - 1, 1);
	zend_declare_typed_property(class_entry, property_logprobs_name, &property_logprobs_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_ARRAY));
	zend_string_release(property_logprobs_name);

	zval property_outputHash_default_value;
	ZVAL_UNDEF(&property_outputHash_default_value);
	zend_string *property_outputHash_name = zend_string_init("outputHash", sizeof("outputHash") - 1, 1);
	zend_declare_typed_property(class_entry, property_outputHash_name, &property_outputHash_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_outputHash_name);

	zval property_finishReason_default_value;
	ZVAL_UNDEF(&property_finishReason_default_value);
	zend_string *property_finishReason_name = zend_string_init("finishReason", sizeof("finishReason") - 1, 1);
	zend_declare_typed_property(class_entry, property_finishReason_name, &property_finishReason_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_finishReason_name);

	zval property_receipt_default_value;
	ZVAL_UNDEF(&property_receipt_default_value);
	zend_string *property_receipt_name = zend_string_init("receipt", sizeof("receipt") - 1, 1);
	zend_declare_typed_property(class_entry, property_receipt_name, &property_receipt_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_receipt_name);

	return class_entry;
}

static zend_class_entry *register_class_SameBits_Verdict(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "Verdict", class_SameBits_Verdict_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES;

	zval property_ok_default_value;
	ZVAL_UNDEF(&property_ok_default_value);
	zend_string *property_ok_name = zend_string_init("ok", sizeof("ok") - 1, 1);
	zend_declare_typed_property(class_entry, property_ok_name, &property_ok_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_BOOL));
	zend_string_release(property_ok_name);

	zval property_difference_default_value;
	ZVAL_UNDEF(&property_difference_default_value);
	zend_string *property_difference_name = zend_string_init("difference", sizeof("difference") - 1, 1);
	zend_declare_typed_property(class_entry, property_difference_name, &property_difference_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_difference_name);

	zval property_index_default_value;
	ZVAL_UNDEF(&property_index_default_value);
	zend_string *property_index_name = zend_string_init("index", sizeof("index") - 1, 1);
	zend_declare_typed_property(class_entry, property_index_name, &property_index_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_LONG));
	zend_string_release(property_index_name);

	zval property_message_default_value;
	ZVAL_UNDEF(&property_message_default_value);
	zend_string *property_message_name = zend_string_init("message", sizeof("message") - 1, 1);
	zend_declare_typed_property(class_entry, property_message_name, &property_message_default_value, ZEND_ACC_PUBLIC|ZEND_ACC_READONLY, NULL, (zend_type) ZEND_TYPE_INIT_MASK(MAY_BE_STRING));
	zend_string_release(property_message_name);

	return class_entry;
}

static zend_class_entry *register_class_SameBits_OnnxModel(void)
{
	zend_class_entry ce, *class_entry;

	INIT_NS_CLASS_ENTRY(ce, "SameBits", "OnnxModel", class_SameBits_OnnxModel_methods);
	class_entry = zend_register_internal_class_ex(&ce, NULL);
	class_entry->ce_flags |= ZEND_ACC_FINAL|ZEND_ACC_NO_DYNAMIC_PROPERTIES|ZEND_ACC_NOT_SERIALIZABLE;

	return class_entry;
}
