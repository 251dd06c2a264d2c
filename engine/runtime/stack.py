"""The stack of a thread that may compile a kernel. The window reads it before Numba is loaded."""

# LLVM can overrun the 512 KB that macOS gives a thread.
STACK_BYTES = 16 * 2**20
