"""Serves Bolt and Cypher from ArcadeDB until standard input closes."""

import sys

from arcadedb_embedded.server import ArcadeDBServer

if __name__ == "__main__":
    folder, bolt, http, password = sys.argv[1:]
    config = {
        "host": "127.0.0.1",
        "http_port": int(http),
        "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin",
        "bolt_port": int(bolt),
    }
    server = ArcadeDBServer(folder, password, config, jvm_kwargs={"heap_size": "512m"})
    server.start()
    server.create_database("lastro")
    print("ready for tests", flush=True)
    sys.stdin.read()
    server.stop()
