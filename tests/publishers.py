"""A loopback stand-in for GitHub's raw files."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@contextlib.contextmanager
def publishing(content_of):
    """`content_of` takes OWNER/REPOSITORY/COMMIT/PATH, and gives the bytes or None. Yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = content_of(unquote(self.path[1:]))
            if content is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(content)
            return None

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def keyword_files(real_data):
    """The keyword task's files in the folder of real data are the publisher's own, byte for byte."""
    return lambda address: (real_data / "recordings/speech" / address.rpartition("/")[2]).read_bytes()
