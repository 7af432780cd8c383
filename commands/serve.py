"""Start the app."""

import argparse
import sys
import tomllib
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path
from typing import Any

import engine

from . import upkeep

ROOT = Path(__file__).resolve().parents[1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, help="default: 8501, or the next that is free")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser tab")
    parser.add_argument(
        "--classroom", action="store_true", help="open the app to everyone on the local network"
    )
    parser.add_argument(
        "--address", type=_address, help="with --classroom: listen on this one of your addresses"
    )


def _address(text: str) -> IPv4Address:
    with suppress(ValueError):
        if not (address := IPv4Address(text)).is_unspecified:
            return address
    raise argparse.ArgumentTypeError(f"an address looks like 192.168.1.20, not {text!r}")


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def options(args: argparse.Namespace) -> dict[str, Any]:
    """Streamlit's options. Given as flags, they outrank a user's own Streamlit configuration."""
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    chosen = {
        f"{section}.{name}": value
        for section in ("server", "browser", "client", "runner")
        for name, value in config[section].items()
    }
    chosen["server.fileWatcherType"] = "none"
    if args.port:
        chosen["server.port"] = args.port
    if args.no_browser:
        chosen["server.headless"] = True
    if args.classroom:
        from . import classroom

        chosen |= classroom.open_room(args.address, args.port)
    elif args.address:
        sys.exit("--address needs --classroom.")
    return chosen


def _keep_offline() -> None:
    """Streamlit asks an outside service for this machine's address whenever a page of another site
    tries to connect, and has no option against that."""
    from streamlit import net_util

    for lookup in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, lookup, lambda: None)


def run(args: argparse.Namespace) -> int:
    chosen = options(args)  # before NumPy loads, which is when it counts its threads
    engine.prepare_in_background()
    from streamlit.web import cli

    from . import entrance

    entrance.install()
    _keep_offline()
    upkeep.start(rehearse=args.classroom)
    flags = [
        f"--{name}={each}"
        for name, value in chosen.items()
        for each in (value if isinstance(value, list) else [str(value).lower()])
    ]
    cli.main(["run", str(ROOT / "app.py"), *flags], standalone_mode=False)
    return 0
