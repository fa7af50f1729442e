"""JupyterLab, set up for the course. It runs in this process, so it gets every signal."""

from pathlib import Path
from urllib.parse import quote

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.serverapp import ServerApp, aliases, flags
from jupyterlab.labapp import LabApp
from traitlets.config import Config, KVArgParseConfigLoader


class ThisPython(KernelSpecManager):
    """Offers one kernel, the Python that runs rbdlab: a user's own `python3` may lack it."""

    def _kernel_dirs_default(self) -> list[str]:
        return []  # with no kernelspec to be found, Jupyter uses sys.executable


def lab_settings(notebook: str) -> dict[str, str | None]:
    """Settings of `LabApp` that open `notebook` and make no request to another host."""
    return {
        "default_url": f"/lab/tree/{quote(notebook)}",
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    }


def split_arguments(words: list[str]) -> tuple[list[str], list[str]]:
    """The positional arguments and the options, as JupyterLab's own parser reads them."""
    loader = KVArgParseConfigLoader(
        words,
        aliases={**aliases, **LabApp.aliases},
        flags={**flags, **LabApp.flags},
    )
    if {"root_dir", "notebook_dir"} & loader.load_config().ServerApp.keys():
        raise ValueError("name the folder as in `rbdlab lab FOLDER`, not with an option")
    options = list(words)
    for name in loader.extra_args:
        # The same text may also be an option's value, which never stands first.
        del options[0 if options[0] == name else -1 - options[::-1].index(name)]
    return loader.extra_args, options


def prepare(folder: Path, notebook: str, options: list[str]) -> ServerApp:
    """A server ready to start. Our settings outrank the user's files, and `options` outrank us."""
    config = Config(
        ServerApp=Config(
            root_dir=str(folder), ip="localhost", kernel_spec_manager_class=ThisPython
        ),
        LabApp=Config(lab_settings(notebook)),
    )
    return LabApp.initialize_server(argv=options, config=config)
