"""The `em-explorer` command."""

import argparse
import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

# Only the chosen command's module is imported, so that `fit` never pays for Streamlit.
COMMANDS = {
    "fit": ("commands.fit", "find the groups in a table"),
    "check-gpu": ("commands.check_gpu", "check that the GPU gives the same fits as the CPU"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if (root := str(Path(__file__).resolve().parent)) not in sys.path:
        sys.path.insert(0, root)
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        module, purpose = COMMANDS[name]
        parser = argparse.ArgumentParser(f"em-explorer {name}", description=purpose)
    else:
        module = "commands.serve"
        others = "\n".join(f"  {name:<12}{purpose}" for name, (_, purpose) in COMMANDS.items())
        parser = argparse.ArgumentParser(
            "em-explorer",
            description="Start EM Explorer in the browser.",
            epilog=f"other commands, each with its own --help:\n{others}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    parser.suggest_on_error = True
    atexit.register(gc.freeze)  # or Python would spend 0.3 s on the libraries' objects as it ends
    command = importlib.import_module(module)
    command.add_arguments(parser)
    try:
        status = int(command.run(parser.parse_args(arguments)))
        sys.stdout.flush()
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130  # as a shell reports Ctrl-C
    return status


if __name__ == "__main__":
    sys.exit(main())
