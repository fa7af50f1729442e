"""JupyterLab, set up for the course. It runs in this process, so it gets every signal."""

import os
import signal
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.serverapp import ServerApp, aliases, flags
from jupyterlab.labapp import LabApp
from traitlets.config import Config, KVArgParseConfigLoader

# Defaults that are read from files: no question about news, a prompt connection to kernels, and no
# busy icon in the tab, which the browser would fetch anew at every move of a slider.
PAGE_CONFIG = Path(__file__).with_name("config")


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
    known_flags = {**flags, **LabApp.flags}
    loader = KVArgParseConfigLoader(words, {**aliases, **LabApp.aliases}, known_flags)
    if {"root_dir", "notebook_dir"} & loader.load_config().ServerApp.keys():
        raise ValueError("name the folder as in `rbdlab lab FOLDER`, not with an option")
    names: list[str] = []
    options: list[str] = []
    for before, word in pairwise(["", *words]):
        # The same text may be both, as in `rbdlab lab 9000 --port 9000`.
        takes_value = before.startswith("-") and "=" not in before
        is_value = takes_value and before.lstrip("-") not in known_flags
        (names if word in loader.extra_args and not is_value else options).append(word)
    return names, options


def prepare(folder: Path, notebook: str, options: list[str]) -> ServerApp:
    """A server ready to start. Our settings outrank the user's files, and `options` outrank us."""
    config = Config(
        ServerApp=Config(
            root_dir=str(folder), ip="localhost", kernel_spec_manager_class=ThisPython
        ),
        LabApp=Config(lab_settings(notebook)),
        # Unencrypted, a kernel's outputs can be read by every other user of the machine.
        MappingKernelManager=Config(transport_encryption="auto"),
        LanguageServerManager=Config(autodetect=False),  # the search starts npm, R and Julia
    )
    paths = [os.environ.get("JUPYTER_CONFIG_PATH"), str(PAGE_CONFIG)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))
    interrupt = signal.getsignal(signal.SIGINT)
    server = LabApp.initialize_server(argv=options, config=config)
    if signal.getsignal(signal.SIGINT) == interrupt:
        # On Windows or with no terminal, Jupyter would exit without shutting its kernels down.
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGTERM))
    return server
