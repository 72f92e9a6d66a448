"""Serves the page, and three files: one that trickles, one that breaks off and one that declares 3 GB."""

import functools
import http.server
import sys
import time


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if not self.path.endswith(".bin"):
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "application/octet-stream")
        self.send_header("Content-Disposition", "attachment; filename=export.bin")
        self.send_header("Content-Length", "3000000000" if self.path == "/huge.bin" else "1400000")
        self.end_headers()
        for _ in range({"/slow.bin": 14, "/broken.bin": 1, "/huge.bin": 60}[self.path]):
            self.wfile.write(b"x" * 100000)
            time.sleep(1)

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
print(server.server_port, flush=True)
server.serve_forever()
