import torch

# PyTorch's workers spin, which on a busy machine makes small operations a hundred times slower.
torch.set_num_threads(1)
