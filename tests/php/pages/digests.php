<?php

declare(strict_types=1);

use SameBits\{Rl, Tensor};

require __DIR__ . '/support.php';
require __DIR__ . '/../../../examples/php-search/embed.php';

$folder = $_GET['fixtures'];
$expected = json_decode(file_get_contents("$folder/expected.json"), true);
[$a, $b, $dones] = array_map(fn ($name) => Tensor::load("$folder/$name.npy"), ['a', 'b', 'dones']);
$digests = [
    $a->matmul($b)->digest(),
    Rl::gae($a, $a->negative(), $dones)->digest(),
    embed($expected['minilm']['folder'], $expected['sentence'])->digest(),
    reply($expected['gpt2']['folder']),
];
echo json_encode(['pid' => getmypid(), 'digests' => $digests, 'models' => SameBits\info()['models']]);
