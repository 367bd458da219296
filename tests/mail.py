"""An SMTP server of a test's own, on a free loopback port."""

import re
from contextlib import contextmanager
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Event, Thread

from tests.services import wait_for


class Session(StreamRequestHandler):
    def handle(self):
        self.server.answering.wait()
        self.wfile.write(b"220 Ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 Go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.mails.append(message_from_bytes(content, policy=policy.default))
            self.wfile.write(b"221 Bye\r\n" if line.upper().startswith(b"QUIT") else b"250 Fine\r\n")


class MailServer(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Session)
        self.port, self.mails, self.answering = self.server_address[1], [], Event()
        self.answering.set()

    def next_link(self, to):
        """The link in the oldest unread mail, which must be for `to`."""
        wait_for(lambda: self.mails)
        mail = self.mails.pop(0)
        assert (mail["To"], mail["From"]) == (to, "site@example.org")
        return re.search(r"http\S+", mail.get_content())[0]


@contextmanager
def own_mail_server():
    with MailServer() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
