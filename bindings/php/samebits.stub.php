<?php

/**
 * The extension's interface. `make php-arginfo` writes samebits_arginfo.h from it.
 *
 * A method that aliases Tensor::matmul is an operation of the library's list, found by its name, as
 * its arguments are by theirs. So a new operation needs only its signature here.
 *
 * @generate-class-entries
 */

namespace SameBits;

/** @return array versions, settings, tensor memory and the cached models */
function info(): array {}

/** @return string[] listing GPUs loads their drivers, which a forked child then can't use */
function devices(): array {}

/** For the rest of this request: "cpu", "cuda[:N]", "hip[:N]" or "opencl[:N]". */
function setDevice(string $device): void {}

/** For the rest of this request; 0 for all the cores. */
function setThreads(int $threads): void {}

/** @return string[] the built-in cases whose bits differ on this device: none, if all is well */
function verify(): array {}

/** Its code is the library's status number. */
class Exception extends \RuntimeException {}

/** An argument's value or shape breaks a rule. */
final class ValueException extends Exception {}

/** A tensor or an array has the wrong kind of element. */
final class TypeException extends Exception {}

/** An allocation failed, or would pass samebits.memory_limit. */
final class MemoryException extends Exception {}

/** An exact integer result does not fit its type. */
final class OverflowException extends Exception {}

/** A file could not be read or written, or lies outside open_basedir. */
final class FileException extends Exception {}

/** A file's content is damaged or not understood. */
final class FormatException extends Exception {}

/** This build or machine lacks what was asked for. */
final class UnsupportedException extends Exception {}

/** A GPU or its driver failed, or the GPU was refused. */
final class DeviceException extends Exception {}

/**
 * An array of numbers, which never changes.
 *
 * @strict-properties
 * @not-serializable
 */
final class Tensor implements \JsonSerializable
{
    private function __construct() {}

    /** From nested lists of numbers. */
    public static function fromArray(array $values, string $dtype = "float32"): Tensor {}

    /** From little-endian elements in row order, as pack("g*") gives for float32. */
    public static function fromBytes(
        string $bytes,
        array $shape,
        string $dtype = "float32",
    ): Tensor {}

    /** From a .npy or CSV file. */
    public static function load(string $path): Tensor {}

    /** @param Tensor[]|array[] $tensors */
    public static function concat(array $tensors, int $axis = 0): Tensor {}

    /**
     * Joins tensors of one shape along a new axis.
     *
     * @param Tensor[]|array[] $tensors
     */
    public static function stack(array $tensors, int $axis = 0): Tensor {}

    /**
     * @param int[]|int $sections that many equal parts, or the positions between the parts
     * @return Tensor[]
     */
    public function split(array|int $sections, int $axis = 0): array {}

    /** Without the axes of size 1, or without those of them that are named. */
    public function squeeze(array|int|null $axis = null): Tensor {}

    /** With a new axis of size 1, or several. */
    public function expandDims(array|int $axis): Tensor {}

    /** A copy, with slice i of $src added to slice $index[i]. */
    public function indexAdd(int $axis, Tensor|array $index, Tensor|array $src): Tensor {}

    /** Nested lists; a list of one number for a tensor without axes. */
    public function toArray(): array {}

    /** @implementation-alias SameBits\Tensor::toArray */
    public function jsonSerialize(): array {}

    public function toBytes(): string {}

    /** The number in a tensor of one element. */
    public function item(): int|float|bool {}

    /** As CSV if the path ends in .csv, and otherwise as .npy. */
    public function save(string $path): void {}

    /** This tensor on the request's device. */
    public function toDevice(): Tensor {}

    /** @return int[] */
    public function shape(): array {}

    public function dtype(): string {}

    public function device(): string {}

    /** The SHA-256 of toBytes(). */
    public function digest(): string {}

    public function matmul(Tensor|array $b): Tensor {}

    /**
     * The weight is (out, in).
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function linear(Tensor|array $weight, Tensor|array|null $bias = null): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function add(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function subtract(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function multiply(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function divide(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function pow(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function maximum(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function minimum(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function floorDivide(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function remainder(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function equal(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function notEqual(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function less(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function lessEqual(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function greater(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function greaterEqual(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logicalAnd(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logicalOr(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logicalXor(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function negative(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function abs(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function sqrt(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logicalNot(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function exp(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function expm1(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function log(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function log1p(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function sin(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function cos(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function tanh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function erf(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function erfc(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function sigmoid(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function softplus(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function relu(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function silu(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function gelu(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function geluTanh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function floor(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function ceil(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function round(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function trunc(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function sign(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function reciprocal(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function rsqrt(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function isnan(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function isinf(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function isfinite(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function tan(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function asin(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function acos(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function atan(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function sinh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function cosh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function asinh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function acosh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function atanh(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function exp2(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function log2(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function log10(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function square(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function lgamma(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function digamma(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function erfinv(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logit(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logSigmoid(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function mish(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function hardsigmoid(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function hardswish(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function bitwiseNot(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function fmod(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function truncDivide(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function atan2(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logaddexp(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function xlogy(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function bitwiseAnd(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function bitwiseOr(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function bitwiseXor(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function leftShift(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function rightShift(Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function lerp(
        Tensor|array|int|float|bool $b,
        Tensor|array|int|float|bool $weight,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function prod(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function vectorNorm(
        float $ord = 2.0,
        array|int|null $axis = null,
        bool $keepdims = false,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function cumprod(int $axis): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function triu(int $k = 0): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function tril(int $k = 0): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function linspace(float $start, float $stop, int $num = 50): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function arange(
        float $start,
        float $stop,
        float $step = 1.0,
        string $dtype = "float32",
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function nanToNum(
        float $nan = 0.0,
        float $posinf = 3.4028234663852886e38,
        float $neginf = -3.4028234663852886e38,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function leakyRelu(Tensor|array|int|float|bool $negativeSlope = 0.01): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function elu(Tensor|array|int|float|bool $alpha = 1.0): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function clamp(
        Tensor|array|int|float|bool|null $min = null,
        Tensor|array|int|float|bool|null $max = null,
    ): Tensor {}

    /**
     * $a where this tensor is not zero, and $b elsewhere.
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function where(Tensor|array|int|float|bool $a, Tensor|array|int|float|bool $b): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function cast(string $dtype): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function sum(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function mean(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function max(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function min(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function argmax(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function argmin(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function any(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function all(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logsumexp(array|int|null $axis = null, bool $keepdims = false): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function var(
        array|int|null $axis = null,
        bool $keepdims = false,
        float $correction = 0.0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function std(
        array|int|null $axis = null,
        bool $keepdims = false,
        float $correction = 0.0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function cumsum(int $axis): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function softmax(int $axis = -1): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function logSoftmax(int $axis = -1): Tensor {}

    /**
     * @return Tensor[] the values and their indices
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function sort(int $axis = -1, bool $descending = false): array {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function argsort(int $axis = -1, bool $descending = false): Tensor {}

    /**
     * @return Tensor[] the values and their indices
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function topk(int $k, int $axis = -1, bool $largest = true): array {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function layerNorm(
        Tensor|array|null $weight = null,
        Tensor|array|null $bias = null,
        float $eps = 1e-5,
        int $axisCount = 0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function rmsNorm(
        Tensor|array|null $weight = null,
        float $eps = 1e-6,
        int $axisCount = 0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function batchNorm(
        Tensor|array $runningMean,
        Tensor|array $runningVar,
        Tensor|array|null $weight = null,
        Tensor|array|null $bias = null,
        float $eps = 1e-5,
    ): Tensor {}

    /**
     * This tensor holds the queries.
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function attention(
        Tensor|array $k,
        Tensor|array $v,
        Tensor|array|null $mask = null,
        bool $causal = false,
        ?float $scale = null,
        Tensor|array|null $bias = null,
        int $window = 0,
        bool $topLeft = false,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function rotary(
        Tensor|array|null $positions = null,
        int $offset = 0,
        float $base = 10000.0,
        Tensor|array|null $invFreq = null,
        int $rotaryDim = 0,
        bool $interleaved = false,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function conv1d(
        Tensor|array $weight,
        Tensor|array|null $bias = null,
        int $stride = 1,
        int $padding = 0,
        int $dilation = 1,
        int $groups = 1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function maxPool1d(
        int $kernelSize,
        ?int $stride = null,
        int $padding = 0,
        int $dilation = 1,
        bool $ceilMode = false,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function avgPool1d(
        int $kernelSize,
        ?int $stride = null,
        int $padding = 0,
        bool $ceilMode = false,
        bool $countIncludePad = true,
        int $dilation = 1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function conv2d(
        Tensor|array $weight,
        Tensor|array|null $bias = null,
        array|int $stride = 1,
        array|int $padding = 0,
        array|int $dilation = 1,
        int $groups = 1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function maxPool2d(
        array|int $kernelSize,
        array|int|null $stride = null,
        array|int $padding = 0,
        array|int $dilation = 1,
        bool $ceilMode = false,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function avgPool2d(
        array|int $kernelSize,
        array|int|null $stride = null,
        array|int $padding = 0,
        bool $ceilMode = false,
        bool $countIncludePad = true,
        array|int $dilation = 1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function adaptiveAvgPool1d(int $length): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function adaptiveAvgPool2d(int $height, int $width): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function crossEntropy(
        Tensor|array|int|float|bool $targets,
        Tensor|array|null $weight = null,
        int $ignoreIndex = -100,
        string $reduction = "mean",
        float $labelSmoothing = 0.0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function mseLoss(Tensor|array $target, string $reduction = "mean"): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function take(Tensor|array|int|float|bool $index, int $axis): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function gather(int $axis, Tensor|array $index): Tensor {}

    /**
     * The reverse of gather, into a copy: by "set", "sum", "prod", "max", "min" or "mean".
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function scatterReduce(
        int $axis,
        Tensor|array $index,
        Tensor|array|int|float|bool $src,
        string $reduce,
        bool $includeSelf = true,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function argwhere(): Tensor {}

    /**
     * This tensor holds the ids.
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function embedding(Tensor|array $weight): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function scatter(Tensor|array $index, int $size, string $reduce = "sum"): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function segmentSoftmax(Tensor|array $index, int $size): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function aggregate(
        Tensor|array $edgeIndex,
        int $size,
        Tensor|array|null $weights = null,
        string $reduce = "sum",
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function reshape(array $shape): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function broadcastTo(array $shape): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function permute(array $axes): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function transpose(int $axis0 = -2, int $axis1 = -1): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function slice(
        int $axis,
        int $start = 0,
        int $stop = PHP_INT_MAX,
        int $step = 1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function select(int $axis, int $index): Tensor {}

    /**
     * @param int[] $widths for each axis, how many go before and how many after
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function pad(array $widths, Tensor|array|int|float|bool|null $value = null): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public function copy(): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function uniform(
        array $shape,
        int $seed,
        int $stream = 0,
        float $low = 0.0,
        float $high = 1.0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function normal(
        array $shape,
        int $seed,
        int $stream = 0,
        float $mean = 0.0,
        float $std = 1.0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function integers(
        array $shape,
        int $low,
        int $high,
        int $seed,
        int $stream = 0,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function permutation(int $n, int $seed, int $stream = 0): Tensor {}

    /**
     * This tensor holds the logits.
     * @implementation-alias SameBits\Tensor::matmul
     */
    public function categorical(int $seed, int $stream = 0): Tensor {}
}

/**
 * Q16.16 matrix products, by DIS v1.0.
 *
 * @strict-properties
 * @not-serializable
 */
final class Fixed
{
    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}

    public static function matmul(Tensor|array $a, Tensor|array $b, bool $relu = false): Tensor {}

    public static function hash(Tensor|array $a, Tensor|array $b, bool $relu = false): string {}
}

/**
 * Returns and advantages for reinforcement learning.
 *
 * @strict-properties
 * @not-serializable
 */
final class Rl
{
    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function gae(
        Tensor|array $rewards,
        Tensor|array $values,
        Tensor|array $terminateds,
        Tensor|array|null $truncateds = null,
        float $gamma = 0.99,
        float $lambda = 0.95,
        Tensor|array|null $bootstrapValues = null,
        Tensor|array|int|float|bool|null $lastValue = null,
        Tensor|array|null $nextValues = null,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /**
     * @return Tensor[] the targets and the advantages
     * @implementation-alias SameBits\Tensor::matmul
     */
    public static function vtrace(
        Tensor|array $logPiTarget,
        Tensor|array $logPiBehavior,
        Tensor|array $values,
        Tensor|array $rewards,
        Tensor|array $terminateds,
        Tensor|array|null $truncateds = null,
        float $gamma = 0.99,
        float $rhoBar = 1.0,
        float $cBar = 1.0,
        Tensor|array|null $bootstrapValues = null,
        Tensor|array|int|float|bool|null $lastValue = null,
        Tensor|array|null $nextValues = null,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): array {}

    /**
     * The published algorithm needs $nextActionProbsTarget; without it this is rl-triton's.
     *
     * @return Tensor[] the targets and the advantages
     * @implementation-alias SameBits\Tensor::matmul
     */
    public static function retrace(
        Tensor|array $actionProbsTarget,
        Tensor|array $actionProbsBehavior,
        Tensor|array $qValues,
        Tensor|array $nextQValuesAll,
        Tensor|array $actions,
        Tensor|array $rewards,
        Tensor|array $terminateds,
        Tensor|array|null $truncateds,
        float $gamma,
        float $lambda = 1.0,
        float $cBar = 1.0,
        float $rhoBar = 1.0,
        Tensor|array|null $nextActionProbsTarget = null,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): array {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function lambdaReturns(
        Tensor|array $rewards,
        Tensor|array $nextValues,
        Tensor|array $terminateds,
        Tensor|array|null $truncateds = null,
        float $gamma = 0.99,
        float $lambda = 0.95,
        Tensor|array|null $bootstrapValues = null,
        Tensor|array|int|float|bool|null $lastValue = null,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function discountedReturns(
        Tensor|array $rewards,
        Tensor|array $terminateds,
        Tensor|array|null $truncateds = null,
        float $gamma = 0.99,
        Tensor|array|null $bootstrapValues = null,
        Tensor|array|int|float|bool|null $lastValue = null,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function nStepReturns(
        Tensor|array $rewards,
        Tensor|array $nextValues,
        Tensor|array $terminateds,
        int $n,
        Tensor|array|null $truncateds = null,
        float $gamma = 0.99,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function eligibilityTraces(
        Tensor|array $gradients,
        Tensor|array $dones,
        float $gamma,
        float $lambda,
        Tensor|array|int|float|bool|null $seedValues = null,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function episodicPrefixSum(
        Tensor|array $inputs,
        Tensor|array $dones,
        Tensor|array|int|float|bool|null $seedValues = null,
        string $boundary = "ends_at",
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /** @implementation-alias SameBits\Tensor::matmul */
    public static function terminatedsFromStarts(
        Tensor|array $episodeStarts,
        Tensor|array|int|float|bool $lastDone,
        Tensor|array|null $mask = null,
        int $timeAxis = -1,
    ): Tensor {}

    /**
     * Centres groups of $groupSize along the last axis: 0 is the whole array, and -1 that axis.
     * @implementation-alias SameBits\Tensor::matmul
     */
    public static function normalize(
        Tensor|array $x,
        Tensor|array|null $mask = null,
        float $eps = 1e-8,
        int $groupSize = 0,
        string $scaling = "sample_std",
    ): Tensor {}
}

/**
 * Text to token ids and back.
 *
 * @strict-properties
 * @not-serializable
 */
final class Tokenizer
{
    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}

    /** From a tokenizer.json, or the folder that holds one. */
    public static function load(string $path): Tokenizer {}

    /** @return int[] */
    public function encode(string $text, bool $addSpecialTokens = true): array {}

    /**
     * Rows padded on the right. One past $maxLength is an error, unless $truncate.
     *
     * @param string[] $texts
     * @param string[]|null $pairs
     * @return Tensor[] input_ids, attention_mask and token_type_ids
     */
    public function encodeBatch(
        array $texts,
        ?array $pairs = null,
        int $maxLength = 0,
        bool $truncate = false,
    ): array {}

    /** @param int[] $ids */
    public function decode(array $ids, bool $skipSpecialTokens = false): string {}

    public function vocabSize(): int {}
}

/**
 * GPT-2 or a model of the Llama family.
 *
 * @strict-properties
 * @not-serializable
 */
final class LanguageModel
{
    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}

    /** From a Hugging Face folder, or a hub name that is in the Hugging Face cache. */
    public static function load(string $folder): LanguageModel {}

    /** @param string[] $stop */
    public function generate(
        string $prompt,
        int $maxNewTokens = 50,
        float $temperature = 0.8,
        int $topK = 40,
        float $topP = 1.0,
        int $seed = 0,
        array $stop = [],
        bool $addSpecialTokens = true,
    ): Generation {}

    /**
     * Continues the prompts together, each just as it would be alone.
     *
     * @param string[] $prompts
     * @param string[] $stop
     * @return Generation[] a list, in the prompts' order
     */
    public function generateAll(
        array $prompts,
        int $maxNewTokens = 50,
        float $temperature = 0.8,
        int $topK = 40,
        float $topP = 1.0,
        int $seed = 0,
        array $stop = [],
        bool $addSpecialTokens = true,
    ): array {}

    /** @param string[] $stop */
    public function stream(
        string $prompt,
        int $maxNewTokens = 50,
        float $temperature = 0.8,
        int $topK = 40,
        float $topP = 1.0,
        int $seed = 0,
        array $stop = [],
        bool $addSpecialTokens = true,
    ): TextStream {}

    /** @param int[] $ids */
    public function logits(array $ids): Tensor {}

    /** @param int[] $ids the result has the log-probability of each but the first */
    public function score(array $ids): Tensor {}

    public function tokenizer(): Tokenizer {}

    /** Checks a receipt against this model, whatever files it names. */
    public function verify(string $receipt): Verdict {}
}

/**
 * The pieces of a continuation, each computed when it is asked for.
 *
 * @strict-properties
 * @not-serializable
 */
final class TextStream implements \Iterator
{
    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}

    public function current(): string {}

    public function key(): int {}

    public function next(): void {}

    /** Does nothing: a second loop goes on where the first stopped. */
    public function rewind(): void {}

    public function valid(): bool {}

    /** Generates whatever is left first. */
    public function result(): Generation {}
}

/** @strict-properties */
final class Generation
{
    /** The prompt and its continuation. */
    public readonly string $text;
    public readonly string $continuation;
    /** The new tokens. */
    public readonly array $tokens;
    public readonly array $logprobs;
    /** The SHA-256 of $text. */
    public readonly string $outputHash;
    /** "stop", "end_token", "length" or "context". */
    public readonly string $finishReason;
    /** JSON, as `samebits verify` takes it. */
    public readonly string $receipt;

    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}
}

/** @strict-properties */
final class Verdict
{
    public readonly bool $ok;
    /** What differs first: "none", "model", "input", "logits", "token", "text" and so on. */
    public readonly string $difference;
    /** Of the token, input or output that differs; or -1. */
    public readonly int $index;
    public readonly string $message;

    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}
}

/**
 * A model from an .onnx file.
 *
 * @strict-properties
 * @not-serializable
 */
final class OnnxModel
{
    /** @implementation-alias SameBits\Tensor::__construct */
    private function __construct() {}

    public static function load(string $path): OnnxModel {}

    /**
     * @param array $feeds by name: tensors, or numbers and lists, which take the declared types
     * @param string[]|null $outputs
     * @return Tensor[] by name
     */
    public function run(array $feeds, ?array $outputs = null, int $seed = 0): array {}

    /** Runs the model, and gives the run's receipt as JSON. */
    public function receipt(array $feeds, int $seed = 0): string {}

    /** Checks a receipt against this model and these feeds, whatever files it names. */
    public function verify(string $receipt, array $feeds): Verdict {}

    /** @return array[] by name: its dtype, and its shape with a symbol or null for a size that varies */
    public function inputs(): array {}

    /** @return array[] likewise; a classifier's probabilities also have the labels of their columns */
    public function outputs(): array {}
}
