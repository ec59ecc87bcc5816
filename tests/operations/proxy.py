"""A TCP proxy on loopback that simulates a hung server or a slow link."""

import socket
import threading
import time
from contextlib import suppress


class Proxy:
    def __init__(self, target_port):
        self.target_port = target_port
        self.is_silent = False  # accept connections and discard all data
        self.response_budget = None  # bytes to forward from the server before becoming silent
        self.block_delay = 0
        self.discarded_count = 0
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.port = self._sockets[0].getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept_connections, daemon=True).start()
        return self

    def __exit__(self, *error):
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            connection.close()

    def _accept_connections(self):
        with suppress(OSError):
            while True:
                client = self._sockets[0].accept()[0]
                server = socket.create_connection(("127.0.0.1", self.target_port))
                self._sockets += [client, server]
                for arguments in ((client, server, False), (server, client, True)):
                    threading.Thread(target=self._forward_data, args=arguments, daemon=True).start()

    def _forward_data(self, source, target, is_response):
        with suppress(OSError):
            while block := source.recv(65536):
                if is_response and self.response_budget is not None:
                    self.response_budget -= len(block)
                    self.is_silent = self.response_budget < 0
                if self.is_silent:
                    self.discarded_count += 1
                else:
                    time.sleep(self.block_delay)
                    target.sendall(block)
            if not self.is_silent:
                target.shutdown(socket.SHUT_WR)
