"""A stand-in for CuPy, backed by NumPy, with a memory of limited size.

Like CuPy, it refuses to mix its arrays with NumPy's, to turn them into NumPy's unasked, or to take
`where=`. So code that passes here moves its data where a real device needs it.
"""

import weakref
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np

_FUNCTIONS = {np.ones_like, np.concatenate}
_METHODS = {"sum", "max", "argmax", "cumsum", "swapaxes", "astype", "copy", "ravel"}


class OutOfMemoryError(MemoryError):
    pass


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a host array was mixed with device arrays")
    if isinstance(value, list | tuple):
        return type(value)(map(_unwrapped, value))
    return value.held if isinstance(value, DeviceArray) else value


class DeviceArray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, held, device, base=None):
        self.held, self.device, self.base = np.asarray(held), device, base
        self.shape, self.ndim = self.held.shape, self.held.ndim
        self.size, self.dtype = self.held.size, self.held.dtype
        if base is None:
            device.allocate(self.held.nbytes)
            weakref.finalize(self, device.allocate, -self.held.nbytes)

    def _result(self, values):
        is_view = np.may_share_memory(values, self.held)
        return DeviceArray(values, self.device, self if is_view else None)

    def __array__(self, *_, **__):
        raise TypeError("implicit conversion to a NumPy array is not allowed")

    def __array_ufunc__(self, ufunc, method, *inputs, out=None):
        return self._result(ufunc(*_unwrapped(inputs), out=_unwrapped(out)))

    def __array_function__(self, function, types, arguments, keywords):
        if function not in _FUNCTIONS:
            return NotImplemented
        return self._result(function(*_unwrapped(arguments), **keywords))

    def __getattr__(self, name):
        if name not in _METHODS:
            raise AttributeError(name)
        return lambda *args, **kwargs: self._result(getattr(self.held, name)(*args, **kwargs))

    def __getitem__(self, at):
        return self._result(self.held[_unwrapped(at)])

    def __len__(self):
        return len(self.held)

    def __float__(self):
        return float(self.held)

    @property
    def T(self):
        return self._result(self.held.T)

    def get(self):
        self.device.downloaded += self.held.nbytes
        return self.held.copy()


class Cupy:
    def __init__(self, capacity=1 << 40):
        self.capacity = capacity
        self.used = self.uploaded = self.downloaded = self.refusals = self.launches = 0
        self.cuda = SimpleNamespace(
            Device=nullcontext,
            Stream=SimpleNamespace(null=nullcontext()),
            memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
            runtime=SimpleNamespace(
                memGetInfo=lambda: (self.capacity - self.used, self.capacity),
                getDeviceProperties=lambda _: {"name": b"Stand-in"},
            ),
        )

    def allocate(self, size):
        if size > 0 and self.used + size > self.capacity:
            self.refusals += 1
            raise OutOfMemoryError
        self.used += size

    def asarray(self, values):
        array = DeviceArray(np.array(values), self)
        self.uploaded += array.held.nbytes
        return array

    def empty(self, shape, dtype=float):
        return DeviceArray(np.full(shape, -7777, dtype), self)

    def zeros(self, shape):
        return DeviceArray(np.zeros(shape), self)

    def get_default_memory_pool(self):
        return SimpleNamespace(
            get_limit=int, free_bytes=int, used_bytes=lambda: self.used, free_all_blocks=int
        )


class Launcher:
    """A kernel in numba's simulator, which takes the stand-in's arrays and no others."""

    def __init__(self, kernel, device):
        self.kernel, self.device = kernel, device

    def __getitem__(self, grid):
        self.device.launches += 1
        return lambda *arguments: self.kernel[grid](*_unwrapped(arguments))
