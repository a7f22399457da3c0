<?php

/* Usage: make_index.php MODEL FILE.npy. Saves the embedding of each line of answers.txt as a row. */

declare(strict_types=1);

require __DIR__ . '/embed.php';

$answers = file(__DIR__ . '/answers.txt', FILE_IGNORE_NEW_LINES);
SameBits\Tensor::concat(array_map(fn (string $answer) => embed($argv[1], $answer), $answers))->save($argv[2]);
