"""Compiles viper kernels with LLVM, for this computer and for the boards that LLVM knows."""
