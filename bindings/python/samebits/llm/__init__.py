"""Text generation with GPT-2 and the Llama family, with receipts that any machine can check.

model = samebits.llm.load("openai-community/gpt2")
result = model.generate("The bank refused the loan because", seed=7)
assert samebits.llm.verify(result.receipt, model)
"""

from .._receipts import Verdict
from .._tokenizer import DecodeStream, Tokenizer
from ._batch import Result, Step, Stream
from ._model import Model, load
from ._verify import verify

__all__ = [
    "DecodeStream",
    "Model",
    "Result",
    "Step",
    "Stream",
    "Tokenizer",
    "Verdict",
    "load",
    "verify",
]
