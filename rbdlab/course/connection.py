"""A Jupyter server extension that makes sliders quick, however the server was started.

Installing rbdlab switches it on (config/jupyter_server_config.d), so it holds on a hub too.
"""

from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once.

    By default TCP holds a small message back until the one before it is acknowledged (Nagle's
    algorithm), which adds 40 ms or more to every move of a slider.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def _load_jupyter_server_extension(server: ServerApp) -> None:
    if server.kernel_websocket_connection_class is ZMQChannelsWebsocketConnection:  # the default
        server.web_app.settings["kernel_websocket_connection_class"] = PromptConnection
        server.log.info("rbdlab: kernel messages are sent at once")


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
