"""Serves Debian's Keystone on the loopback port that the first argument names, from the SQLite file of the second."""
import contextlib
import socketserver
import sqlite3
import sys
import threading
from wsgiref import simple_server

from keystone.server import wsgi

port = int(sys.argv.pop(1))
# Keystone writes on one connection while it reads on another, which only this mode allows.
with contextlib.closing(sqlite3.connect(sys.argv.pop(1))) as connection:
    connection.execute("PRAGMA journal_mode = WAL")
keystone = wsgi.initialize_public_application()
database = threading.Lock()


def one_at_a_time(environ, start_response):
    # SQLite fails a transaction that starts to write while another does.
    with database:
        return list(keystone(environ, start_response))


class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    request_queue_size = 64


simple_server.make_server("127.0.0.1", port, one_at_a_time, Server).serve_forever()
