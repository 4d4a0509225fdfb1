"""The same gradient from a GPU, for many more frames a step. It needs PyTorch and Triton."""
