<?php

declare(strict_types=1);

use SameBits\{LanguageModel, OnnxModel};

function policy(string $fixtures): string
{
    return OnnxModel::load("$fixtures/policy/policy.onnx")->run(['state' => [[1, 0.1, -2]]])['y']->digest();
}

function reply(string $folder): string
{
    return LanguageModel::load($folder)->generate('The bank refused the loan because', 8, seed: 7)->outputHash;
}
