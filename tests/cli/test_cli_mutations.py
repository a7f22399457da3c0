"""Damaged files end in a result or a message, never a crash."""

import json
import random
import re

import numpy as np
import pytest
from cli_support import need_manifests, npy, put, run

TABLE = 'sep=;\n# note\n;"a ""b""";c\r\nx;1,5;-2e3 # d\ny;"nan";4\n'
RUN = {"gpu": "é", "hashes": {"k": "a" * 64}, "samebits": {"format": 1, "digests": {"j": "b" * 64}}}
SAMPLES = {
    "npy": npy(np.asfortranarray(np.eye(2, dtype=">f4"))),
    "long double": npy(np.eye(2, dtype=np.longdouble)),
    "csv": TABLE.encode(),
    "plain csv": b'a,b\n1.5,"2"\n3,\t4\n',
    "utf-16": TABLE.encode("utf-16"),
    "manifest": json.dumps({"runs": [RUN, RUN | {"gpu": "B"}]}).encode(),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_mutations(kind):
    if kind == "manifest":
        need_manifests()
    words = ("merge", "a") if kind == "manifest" else ("matmul", "a", "a")
    put("a", SAMPLES[kind])
    run(*words)
    rng = random.Random(kind)
    for _ in range(120):
        data = bytearray(SAMPLES[kind])
        for _ in range(rng.randint(1, 3)):
            at, size = rng.randrange(len(data) + 1), rng.choice([0, 1, 1, 1, 3, 999])
            data[at : at + size] = rng.choices(b"0919\"',;#\t\r\n (){}-.e\x00\xff\xd8", k=size % 9)
            data[at:at] = rng.choices(b'"9,\n', k=size == 0)
        put("a", bytes(data))
        done = run(*words, status=None)
        assert done.returncode in (0, 2) or (kind, done.returncode) == ("manifest", 1), data
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]", done.err.removesuffix("\n")), data
