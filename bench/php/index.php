<?php

/* One page that scores its input, either in this worker or through service.py. */

declare(strict_types=1);

use SameBits\OnnxModel;

function here(string $model, array $input): array
{
    $folder = getenv('BENCH_FOLDER');
    if ($model === 'policy') {
        return current(OnnxModel::load("$folder/policy.onnx")->run(['x' => [$input]]))->toArray()[0];
    }
    $feeds = [
        'input_ids' => [$input],
        'attention_mask' => [array_fill(0, count($input), 1)],
        'token_type_ids' => [array_fill(0, count($input), 0)],
    ];
    return current(OnnxModel::load("$folder/minilm/onnx/model.onnx")->run($feeds))->mean(1)->toArray()[0];
}

/** At its quickest: the worker keeps its connection, and the numbers travel packed. */
function there(string $model, array $input): array
{
    $body = pack($model === 'policy' ? 'g*' : 'P*', ...$input);
    $socket = pfsockopen('127.0.0.1', (int) getenv('BENCH_PORT'));
    fwrite($socket, "POST /$model HTTP/1.1\r\nHost: service\r\nContent-Length: " . strlen($body) . "\r\n\r\n$body");
    preg_match('/content-length: (\d+)/', stream_get_line($socket, 1000, "\r\n\r\n"), $found);
    return array_values(unpack('g*', stream_get_contents($socket, (int) $found[1])));
}

$input = $_GET['model'] === 'policy' ? array_fill(0, 64, 0.25) : range(2000, 2015);
$scores = ($_GET['where'] === 'here' ? here(...) : there(...))($_GET['model'], $input);
$reply = sprintf('%.6f', max($scores));
header('Content-Length: ' . strlen($reply));
echo $reply;
