"""JSON messages over a socket, each of bounded size."""

import json
import socket
import struct
from collections.abc import Callable
from typing import Any

_LENGTH = struct.Struct("!I")


class Broken(Exception):
    """The other side has gone, or sent something that is not a message."""


class Channel:
    def __init__(self, connection: socket.socket, largest: int) -> None:
        self.connection, self._largest = connection, largest
        self.while_waiting: Callable[[], None] = lambda: None  # may raise, to stop the wait

    def send(self, message: Any) -> None:
        body = json.dumps(message).encode()
        left = memoryview(_LENGTH.pack(len(body)) + body)
        while left:
            left = left[self._patiently(self.connection.send, left) :]

    def receive(self) -> Any:
        (size,) = _LENGTH.unpack(self._read(_LENGTH.size))
        if size > self._largest:
            raise Broken
        try:
            return json.loads(self._read(size))
        except (ValueError, RecursionError) as error:
            raise Broken from error

    def _read(self, size: int) -> bytearray:
        received = bytearray()
        while len(received) < size:
            chunk = self._patiently(self.connection.recv, size - len(received))
            if not chunk:
                raise Broken
            received += chunk
        return received

    def _patiently(self, operation: Callable[[Any], Any], argument: Any) -> Any:
        while True:
            self.while_waiting()
            try:
                return operation(argument)
            except TimeoutError:
                continue
            except OSError as error:
                raise Broken from error
