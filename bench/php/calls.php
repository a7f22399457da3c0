<?php

/* calls.php FOLDER is calls.c in PHP. */

declare(strict_types=1);

use SameBits\{LanguageModel, OnnxModel, Rl, Tensor};

chdir($argv[1]);
$load = fn (string $name): Tensor => Tensor::load("$name.npy");
[$square, $rewards, $dones] = [$load('square'), $load('rewards'), $load('dones')];
$state = ['x' => $load('state')];
$text = ['input_ids' => $load('ids'), 'attention_mask' => $load('mask'), 'token_type_ids' => $load('types')];
$policy = OnnxModel::load('policy.onnx');
$minilm = OnnxModel::load('minilm/onnx/model.onnx');
$gpt2 = LanguageModel::load('./gpt2');
$rows = [
    fn (): Tensor => $square->matmul($square),
    fn (): Tensor => Rl::gae($rewards, $rewards, $dones),
    fn (): array => $policy->run($state),
    fn (): array => $minilm->run($text),
    fn (): object => $gpt2->generate('The bank', 8),
];

while ($line = fgets(STDIN)) {
    [$row, $calls] = sscanf($line, '%d %d');
    $run = $rows[$row];
    $result = $run();
    $digest = $result->outputHash ?? (is_array($result) ? current($result) : $result)->digest();
    unset($result);
    $start = hrtime(true);
    for ($i = 0; $i < $calls; $i++) {
        $run();
    }
    printf("%.9f %s\n", (hrtime(true) - $start) / 1e9 / $calls, $digest);
}
