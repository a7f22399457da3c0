"""A data set for DataLoader workers, in a module that a spawned one can import quickly."""

import sys

import torch

import samebits as sb


def no_compiler(graph, inputs):
    raise AssertionError("a graph was compiled")


class Noise(torch.utils.data.Dataset):
    def __init__(self, compiles=False):
        self.compiles = compiles

    def __len__(self):
        return 4

    def __getitem__(self, i):
        def noise():
            return torch.randn(50, generator=torch.Generator().manual_seed(i)).exp()

        if self.compiles and i == 0:
            assert sb.torch.stats()["patched"] and "torch._dynamo" not in sys.modules
            return torch.compile(noise, backend=no_compiler)()
        return noise()
