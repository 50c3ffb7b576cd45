"""Networks and kernels, in torch alone."""
