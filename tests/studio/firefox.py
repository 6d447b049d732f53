"""Drive Debian's Firefox by Marionette, its own WebDriver protocol. Playwright needs a patched build."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

TAB, ENTER, END, CONTROL, RELEASE = "\ue004", "\ue007", "\ue010", "\ue009", "\ue000"


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.call("NewSession")

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])

    def element(self, selector):
        (reference,) = self.call("FindElement", using="css selector", value=selector).values()
        return reference

    def type(self, selector, keys):
        self.call("ElementSendKeys", id=self.element(selector), text=keys)

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def launched(program, profile):
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    command, port = [program, "--headless", "--marionette", "--no-remote", "--profile", profile], "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            number = until(lambda: (profile / port).exists() and (profile / port).read_text())
            with socket.create_connection(("127.0.0.1", int(number)), 120) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
