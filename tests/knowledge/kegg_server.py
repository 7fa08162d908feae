"""A server on loopback that answers `list` and `link` as KEGG's REST manual describes."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ORGANISMS = {"hsa": "Homo sapiens (human)", "mmu": "Mus musculus (house mouse)"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.awake.wait()
        status, text = self.server.answer or self.documented_answer()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(text.encode())

    def documented_answer(self):
        call = re.fullmatch(r"/list/pathway/(hsa|mmu)|/link/(hsa|mmu)/pathway", self.path)
        if not call:
            return 400, ""
        code = call[1] or call[2]
        pathways = [(key, *rest) for key, rest in self.server.pathways.items() if code in key]
        if call[1]:
            return 200, "".join(
                f"{key}\t{title} - {ORGANISMS[code]}\n" for key, title, _ in pathways
            )
        return 200, "".join(
            f"path:{key}\t{code}:{g}\n" for key, _, genes in pathways for g in genes
        )

    def log_message(self, *_):
        pass


@contextmanager
def kegg_server(pathways):
    """`pathways` maps an ID to a title and Entrez IDs. Set `answer` to give another one."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pathways, server.requests, server.answer = pathways, [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.awake = threading.Event()
        server.awake.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.awake.set()
            server.shutdown()
