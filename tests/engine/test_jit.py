import gc
from collections import Counter

from numba.core.dispatcher import Dispatcher


def test_no_two_compiled_functions_share_a_name():
    """In a cache that two processes filled, a call could reach the namesake."""
    functions = {each.py_func for each in gc.get_objects() if type(each).__base__ is Dispatcher}
    names = Counter((each.__module__, each.__qualname__) for each in functions)
    ours = {name: count for name, count in names.items() if name[0].startswith("engine.")}
    assert len(ours) > 20 and max(ours.values()) == 1
