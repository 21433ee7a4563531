"""How numba compiles our kernels: cached on disk, without the GIL, and with numpy's division."""

from numba import njit

# Sums may be reordered, which lets them be vectorised. Infinities and NaN keep their meaning.
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp"})

# For arithmetic that must be done in the order written.
compiled_in_order = njit(cache=True, nogil=True, error_model="numpy")
