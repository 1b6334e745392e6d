"""A seller behind HTTP that keeps its own sessions, as a deployed agent does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

KEY = "dummy/key+0123456789"


class Shop(ThreadingHTTPServer):
    """It asks 5 less on each turn of a session. `answer` may give a status and a body instead."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/chat"
        self.requests, self.sessions, self.lock = [], {}, threading.Lock()
        self.answer = lambda body: None
        self.say = lambda heard: f"I can do ${95 - 5 * len(heard)}."
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def settings(self, **changes):
        settings = {
            "url": self.url,
            "headers": {"Authorization": "Bearer {{env.SHOP_TOKEN}}"},
            "body": {"text": "{{message}}", "conversation": "{{session}}"},
            "reply": "data.answer",
            "session": "data.id",
        }
        return {key: value for key, value in (settings | changes).items() if value is not None}

    def respond(self, path, headers, body):
        self.requests.append({"path": unquote(path), "headers": headers, "body": body})
        if path.partition("?")[0] != "/chat":
            return 404, {"error": f"nothing at {path}"}
        if headers.get("Authorization") != f"Bearer {KEY}":
            return 401, {"error": f"bad key {headers.get('Authorization')}"}
        if special := self.answer(body):
            return special
        with self.lock:
            name = body.get("conversation") or f"c{len(self.sessions)}"
            heard = self.sessions.setdefault(name, [])
            heard.append(body.get("text"))
        return 200, {"data": {"answer": self.say(heard), "id": name, "key": KEY}}

    def handle_error(self, request, address):
        """A client that was killed is no fault."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, answer = self.server.respond(self.path, dict(self.headers), body)
        text = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Set-Cookie", "visitor=1")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *arguments):
        pass
