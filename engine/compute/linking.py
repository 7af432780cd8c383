"""Calls from one compiled function to another that is large.

numba copies a callee into its caller and optimises it again, once for every level of calls above
it, which would double the time to compile. A linked callee is compiled once and called by name.
"""

from collections.abc import Callable
from typing import Any


class Linked:
    """A function for compiled code to call, in the module that holds this in a global.

    `load` gives its compiled form. A `compiled` function has its own.
    """

    def __init__(self, function: Any, load: Callable[[], Any] | None = None) -> None:
        self._function, self._load, self._is_linked = function, load or function.load, False

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    def link(self) -> None:
        if not self._is_linked:
            _declare(self, self._load(), f"{self._function.__module__}.{self._function.__name__}")
            self._is_linked = True


def link_callees(function: Callable[..., Any]) -> None:
    """This must precede loading from the cache too: LLVM ends the process on an unknown name."""
    for value in list(function.__globals__.values()):
        if isinstance(value, Linked):
            value.link()


def _declare(call: Callable[..., Any], native: Any, name: str) -> None:
    from llvmlite import binding
    from numba.core import cgutils, types
    from numba.core.typing.templates import infer_global, make_concrete_template
    from numba.extending import lower_builtin

    (built,) = native.overloads.values()
    binding.add_symbol(name, built.library.get_pointer_to_function(built.fndesc.llvm_func_name))
    returned, kinds = built.signature.return_type, built.signature.args

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        convention = context.call_conv
        kind = convention.get_function_type(returned, kinds)
        callee = cgutils.get_or_insert_function(builder.module, kind, name)
        status, result = convention.call_function(builder, callee, returned, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    infer_global(call, types.Function(make_concrete_template(name, call, [returned(*kinds)])))
    lower_builtin(call, *kinds)(generate)
