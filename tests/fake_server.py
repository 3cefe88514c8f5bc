"""A language server for tests: `fake_server.py FOLDER HABIT`.

It says that every name is defined on line 2 of the file `lib.*`, and objects to each line with `wrong` in it, and
to Python's canary. It starts a child, and notes both ids in `FOLDER/pids`.
"""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

folder, habit = Path(sys.argv[1]), sys.argv[2]
child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(120)"], stdin=subprocess.DEVNULL)
(folder / "pids").write_text(f"{os.getpid()} {child.pid}")
loaded, opened, answers = threading.Event(), set(), 0


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    os.write(1, b"Content-Length: %d\r\n\r\n%s" % (len(body), body))


def receive():
    length = int(sys.stdin.buffer.readline().split(b":")[1])
    while sys.stdin.buffer.readline().strip():
        pass
    return json.loads(sys.stdin.buffer.read(length))


def progress(kind):
    send(method="$/progress", params={"token": "load", "value": {"kind": kind}})


def publish(uri, text):
    rows = [row for row, line in enumerate(text.split("\n")) if "wrong" in line or line == '"" + 0']
    found = [{"range": {"start": {"line": row}}, "message": "no"} for row in rows]
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": found})


def load():
    progress("begin")
    for _ in range({"loads": 15, "never-ready": 10_000}.get(habit, 0)):
        time.sleep(0.1)
        progress("report")
    loaded.set()
    progress("end")


def definition(uri):
    if habit == "hangs" or (habit == "stops-halfway" and answers):
        time.sleep(120)
    if habit == "dies":
        sys.exit("out of memory\x1b[2J")
    if habit == "nonsense":
        return [{"uri": 5}]
    if habit == "floods":
        os.write(2, b"x" * 1_000_000)
    while habit == "chatters":
        send(method="window/logMessage", params={"message": "still here"})
    where = {"start": {"line": 10**9 if habit == "misleads" else 1, "character": 0}}
    library = next(Path.cwd().glob("lib.*"))
    return {"uri": library.as_uri(), "range": where} if loaded.is_set() and uri in opened else None


while True:
    message = receive()
    method, parameters = message.get("method"), message.get("params", {})
    document = parameters.get("textDocument", {})
    if method == "initialize":
        (folder / "greeting").write_text(json.dumps([parameters["initializationOptions"], dict(os.environ)]))
        send(id=message["id"], result={"capabilities": {}})
    elif method == "initialized":
        threading.Thread(target=load, daemon=True).start()
    elif method == "textDocument/definition" and habit == "refuses":
        send(id=message["id"], error={"code": -32601, "message": "no such method"})
    elif method == "textDocument/definition":
        send(id=message["id"], result=definition(document["uri"]))
        answers += 1
    elif "id" in message:
        send(id=message["id"], error={"code": -32601, "message": "no such method"})
    elif method == "textDocument/didOpen" and habit == "forgets":
        pass
    elif method == "textDocument/didClose" and habit == "lags":
        publish(document["uri"], "\n\n\nwrong, in the text on disk")
        time.sleep(0.2)
    elif method in ("textDocument/didOpen", "textDocument/didChange"):
        opened.add(document["uri"])
        publish(document["uri"], parameters.get("contentChanges", [document])[0]["text"])
