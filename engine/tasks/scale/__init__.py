"""Large files, the GPU, and how fast each way of computing is."""

from ...compute.device import DEVICES
from ...compute.files import file_shape, npy_rows, open_file
from .checking import Check, check_gpu, gpu_fault, gpu_name
from .labelling import check_destination, write_labels
from .large import LargeFit, connected, fit_file
from .speed import CONTENDERS, LIMITS, Race, Timing, compare_speed, race

__all__ = [
    "CONTENDERS",
    "DEVICES",
    "LIMITS",
    "Check",
    "LargeFit",
    "Race",
    "Timing",
    "check_destination",
    "check_gpu",
    "compare_speed",
    "connected",
    "file_shape",
    "fit_file",
    "gpu_fault",
    "gpu_name",
    "npy_rows",
    "open_file",
    "race",
    "write_labels",
]
