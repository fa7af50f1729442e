"""`rbdlab lab`: bring the working folder up to date, and start JupyterLab there."""

import argparse
import sys
from pathlib import Path

from rbdlab.course import folder as course

DEFAULT_FOLDER = "rbdlab-course"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command. FOLDER is not declared: argparse would take `--port 9000` for it."""
    parser.usage = "%(prog)s [FOLDER] [--copy-only] [JupyterLab's options]"
    parser.allow_abbrev = False
    parser.epilog = (
        f"FOLDER holds your copy of the course (default: {DEFAULT_FOLDER}). A notebook that you "
        "have changed is never overwritten. Other options, such as --port 9000 or --no-browser, "
        "go to JupyterLab: `jupyter lab --help` lists them."
    )
    parser.add_argument(
        "--copy-only", action="store_true", help="update the folder, without starting JupyterLab"
    )


def run(args: argparse.Namespace, words: list[str]) -> int:
    """Run the command; `words` are FOLDER and JupyterLab's options."""
    try:
        name, options = split_folder(words)
        folder = working_folder(name)
        notes = course.update(folder, course.shipped()).notes()
    except (OSError, ValueError) as error:
        print(f"rbdlab lab: {error}", file=sys.stderr)
        return 1

    message = "\n".join([f"Your copy of the course is in {folder}", *notes])
    if args.copy_only:
        print(message)
        return 0

    from rbdlab.course import jupyter

    server = jupyter.prepare(folder, course.first_lecture(course.shipped()), options)
    print(f"\n{message}\n", flush=True)  # below Jupyter's start-up log, where it is seen
    server.start()
    return 0


def split_folder(words: list[str]) -> tuple[str | None, list[str]]:
    """Tell FOLDER, wherever it stands, from JupyterLab's options and their values."""
    names, options = words, list[str]()
    if any(word.startswith("-") for word in words):
        from rbdlab.course import jupyter

        names, options = jupyter.split_arguments(words)
    if len(names) > 1:
        raise ValueError(f"expected one folder, got {names}; put a name with spaces in quotes")
    return (names[0] if names else None), options


def working_folder(name: str | None) -> Path:
    """The folder named, else the copy of the course that we are in, else the default."""
    if name is not None:
        return Path(name).expanduser().resolve()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / course.MANIFEST).is_file():
            return folder
    return here / DEFAULT_FOLDER
