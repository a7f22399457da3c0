<?php

/* A little of everything, failures too, for the tests that look for leaks. */

declare(strict_types=1);

use SameBits\{Fixed, LanguageModel, OnnxModel, Rl, Tensor};

require __DIR__ . '/support.php';

$folder = $_GET['fixtures'] ?? $argv[1];
$x = Tensor::fromArray([[1, 2], [3, 4]]);
$model = LanguageModel::load("$folder/tiny");
$policy = OnnxModel::load("$folder/policy/policy.onnx");
$state = ['state' => Tensor::fromBytes(pack('g*', 1, 2, 3), [1, 3])];
$abandoned = $model->stream('a', 3);
$results = [
    Tensor::concat([$x, [[5, 6]]])->matmul($x)->softmax()->topk(1)[1]->toArray(),
    Rl::gae($x, $x, [[0, 1], [0, 0]])->sum()->item(),
    Tensor::stack($x->indexAdd(0, [1], [[1, 2]])->split(2))->squeeze()->expandDims(0),
    $policy->run($state, array_fill(0, 30, 'y')),
    Fixed::hash($x, $x),
    $model->tokenizer()->decode($model->tokenizer()->encode('text')),
    $model->tokenizer()->encodeBatch(['a', 'b'])['input_ids']->toBytes(),
    $model->verify($model->generateAll(['a'], 1)[0]->receipt),
    $policy->verify($policy->receipt($state), $state),
    $abandoned->current(),
    $policy->inputs(),
    SameBits\info(),
    print_r($x, true),
];
$mistakes = [
    fn () => Tensor::fromArray([[1], [2, 3]]),
    fn () => Tensor::concat([$x, ['x']]),
    fn () => $x->linear([[1, 2]], [1, 2, 3]),
    fn () => Tensor::stack([$x, $x], 9),
    fn () => $x->split([1, 'x']),
    fn () => $x->sort(5),
    fn () => $model->generateAll(['a', "\xff"]),
    fn () => $model->logits([1, 'x']),
    fn () => $model->verify('[]'),
    fn () => $policy->run($state + ['other' => 1]),
    fn () => OnnxModel::load("$folder/a.npy"),
];
foreach ($mistakes as $index => $mistake) {
    try {
        $mistake();
        echo "mistake $index went unnoticed";
    } catch (SameBits\Exception) {
    }
}
echo policy($folder);
