"""The `rbdlab` command. A subcommand's module is imported only when it is chosen."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

# Name: (module, summary). The module has `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "lab": ("rbdlab.course.command", "copy the lectures to a folder and open them in JupyterLab"),
    "handout": ("rbdlab.learn.handout", "make the notebook of a problem set for your students"),
    "grade": ("rbdlab.learn.command", "grade handed-in homework"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="rbdlab", description="Learn rigid-body dynamics.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if argv[:1] == [name]:
            module = import_module(module_name)
            module.add_arguments(command)
            if name == "lab":  # JupyterLab's options are for its own parser
                args, options = command.parse_known_args(argv[1:])
                return module.run(args, options)
            return module.run(command.parse_args(argv[1:]))

    if parser.parse_args(argv).version:
        print("rbdlab", import_module("importlib.metadata").version("rbdlab"))
    else:
        parser.print_help()
    return 0
