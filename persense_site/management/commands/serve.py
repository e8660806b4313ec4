from argparse import ArgumentParser
from typing import Any

from persense_site.server import require_free_port, serve
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Run the web server, with a worker beside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="run workers separately")

    def handle(self, *, host: str, port: int, no_worker: bool, **options: Any) -> None:
        require_free_port(host, port)
        self.note(f"PerSense is serving at http://{host}:{port}/ (Ctrl-C stops it).")
        serve(host=host, port=port, with_worker=not no_worker)
