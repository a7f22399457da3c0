<?php

declare(strict_types=1);

use SameBits\{OnnxModel, Tensor, Tokenizer};

/** A sentence's embedding, of shape (1, 384) and length 1. Loading finds the worker's own copies. */
function embed(string $folder, string $sentence): Tensor
{
    $feeds = Tokenizer::load($folder)->encodeBatch([$sentence], maxLength: 256);
    $states = OnnxModel::load("$folder/onnx/model.onnx")->run($feeds)['last_hidden_state'];
    $mask = $feeds['attention_mask'];
    $mean = $mask->matmul($states->select(0, 0))->divide($mask->sum());
    return $mean->divide($mean->vectorNorm());
}
