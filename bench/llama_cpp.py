"""llama.cpp as a peer: GPT-2's float32 weights in its format, and its own benchmark program."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import gguf
import numpy as np
from safetensors.numpy import load_file


def find_program() -> str | None:
    return shutil.which(os.environ.get("SAMEBITS_LLAMA_BENCH") or "llama-bench")


def write_gguf(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    bpe = json.loads((folder / "tokenizer.json").read_bytes())["model"]
    draft = path.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, "gpt2")
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(bpe["vocab"], key=bpe["vocab"].get))
    writer.add_token_merges(bpe["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        if not name.endswith((".attn.bias", ".attn.masked_bias")):
            theirs = names.get_name(name, try_suffixes=(".weight", ".bias"))
            assert theirs, name
            writer.add_tensor(theirs, np.ascontiguousarray(tensor.T if ".c_" in name else tensor))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.replace(path)


def measure(program: str, model: Path, threads: int, prompt: int, steps: int) -> dict[str, float]:
    """The seconds of a prefill and of a decoding step, with the better of its two attentions.

    It keeps its float16 cache and does not sample. Its weights are read, not mapped, which lets
    them lie in huge pages where the system gives those.
    """
    settings = {"-t": threads, "-p": prompt, "-n": steps, "-fa": "0,1", "-mmp": 0, "-r": 1}
    command = [program, "-m", str(model), "-ngl", "0", "-o", "json"]
    command += [str(word) for pair in settings.items() for word in pair]
    environment = os.environ | dict.fromkeys(("MKL_NUM_THREADS", "OMP_NUM_THREADS"), str(threads))
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    rows = json.loads(output)
    return {
        "prefill": min(row["avg_ns"] for row in rows if row["n_prompt"]) / 1e9,
        "step": min(row["avg_ns"] for row in rows if row["n_gen"]) / 1e9 / steps,
    }
