"""Serves the page, and ends the browser whose id is in `browser.pid` once INV-2's reminder has arrived."""

import functools
import http.server
import os
import sys


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/remind/INV-2":
            open("arrived", "w").close()
            return os.kill(int(open("browser.pid").read()), 9)
        if self.path.startswith("/remind/"):
            self.path = "/index.html"
        super().do_GET()

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
print(server.server_port, flush=True)
server.serve_forever()
