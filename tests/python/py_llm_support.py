"""Tiny random models, saved by transformers, with a tokenizer of single bytes."""

import json

import tokenizers
import torch
import transformers

SIZES = {
    "vocab_size": 260,  # three more than the tokenizer has
    "hidden_size": 24,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 64,
    "bos_token_id": 256,
    "eos_token_id": 256,
}


def save_tokenizer(folder):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.BPE({c: i for i, c in enumerate(alphabet)}, [])
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.add_special_tokens(["<end>"])
    tokenizer.save(str(folder / "tokenizer.json"))


def save_model(folder, kind, dtype=torch.float32, shard="1GB", **settings):
    if kind != "gpt2":
        settings = {"intermediate_size": 40, "num_key_value_heads": 2} | settings
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **(SIZES | settings))
    model = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in model.parameters():  # biases start as zeros, which would hide their absence
        parameter.data += 0.3 * torch.randn_like(parameter)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    save_tokenizer(folder)
    return folder


def edit_json(path, *absent, **changes):
    content = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({key: content[key] for key in content if key not in absent}))


def load_reference(folder):
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


@torch.inference_mode()
def logits_of(reference, ids):
    return reference(torch.tensor([ids])).logits[0].numpy()
