"""The server's connection between a browser and a kernel. config/ names it."""

from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once.

    By default TCP holds a small message back until the one before it is acknowledged (Nagle's
    algorithm), which adds 40 ms or more to every move of a slider.
    """

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()
