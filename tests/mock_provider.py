"""A model provider on 127.0.0.1 that speaks four wire formats, and counts what it is sent."""

import json
import re
import threading
import time
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PRICE = {"input": 1, "output": 10}
OUTPUT_TOKENS = 40


def texts(value):
    if isinstance(value, dict):
        return [text for key, each in value.items() if key != "type" for text in texts(each)]
    if isinstance(value, list):
        return [text for each in value for text in texts(each)]
    return [value] if isinstance(value, str) else []


def last_prompt(body):
    turn = (body.get("messages") or body.get("input") or body["contents"])[-1]
    return "\n".join(texts(turn.get("content") or turn["parts"]))


def patient(body):
    """Passes until its last two turns, then accepts any offer that clears it."""
    prompt = last_prompt(body)
    good = re.findall(r"^- (P\d+), .*surplus \d", prompt, re.MULTILINE)
    late = "your last turn" in prompt or "after this one: 1." in prompt
    move = {"action": "accept", "offer_id": good[-1]} if good and late else {"action": "none"}
    return json.dumps({"scratchpad": "private musing", "message": "Let me think.", **move})


class Raw:
    """An answer other than a normal reply. A status of None drops the connection."""

    def __init__(self, status, body="", headers=None, delay=0):
        self.status, self.headers, self.delay = status, headers or {}, delay
        self.body = body if isinstance(body, str) else json.dumps(body)


def chat(content, stop="stop", tokens=100, **message):
    choice = {"role": "assistant", "content": content, **message}
    return {
        "id": "c",
        "object": "chat.completion",
        "created": 1,
        "model": "mock-2026",
        "choices": [{"index": 0, "finish_reason": stop, "message": choice}],
        "usage": {
            "prompt_tokens": tokens,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": tokens + OUTPUT_TOKENS,
        },
    }


def wrap(path, text, tokens):
    if path.endswith("/chat/completions"):
        return chat(text, tokens=tokens)
    if path.endswith(":generateContent"):
        parts = [{"text": "hidden", "thought": True}, {"text": text}]
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "modelVersion": "mock-2026",
            "usageMetadata": {
                "promptTokenCount": tokens,
                "candidatesTokenCount": OUTPUT_TOKENS - 10,
                "thoughtsTokenCount": 10,
            },
        }
    common = {"id": "m", "model": "mock-2026"}
    if path.endswith("/responses"):
        message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
        return common | {
            "object": "response",
            "created_at": 1,
            "status": "completed",
            "output": [{**message, "content": [{"type": "output_text", "text": text}]}],
            "usage": {
                "input_tokens": tokens,
                "input_tokens_details": {"cached_tokens": 64},
                "output_tokens": OUTPUT_TOKENS,
            },
        }
    return common | {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "hidden"}, {"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {
            "input_tokens": tokens - 96,
            "cache_read_input_tokens": 64,
            "cache_creation_input_tokens": 32,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


class Provider:
    """`script` holds the next answers, as text or `Raw`; after those, `policy(body)` answers."""

    def __init__(self):
        self.requests, self.headers, self.script = [], [], []
        self.policy, self.delay = patient, 0
        self.bill, self.peak, self.port = Decimal(0), 0, 0
        self._busy, self._lock, self._server = 0, threading.Lock(), None
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def agent(self, **settings):
        """A priced model seat, as a study file would give it."""
        base = {"model": "local:mock", "base_url": self.url, "price": PRICE, "max_tokens": 100}
        return base | settings

    def start(self):
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.provider, self.port = self, self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, raw):
        body, tokens = json.loads(raw), len(raw) // 3
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            self._busy += 1
            self.peak = max(self.peak, self._busy)
            answer = self.script.pop(0) if self.script else None
        answer = self.policy(body) if answer is None else answer
        if isinstance(answer, str):
            answer = Raw(200, wrap(path, answer, tokens), delay=self.delay)
            with self._lock:
                cost = tokens * PRICE["input"] + OUTPUT_TOKENS * PRICE["output"]
                self.bill += Decimal(cost) / 10**6
        time.sleep(answer.delay)
        with self._lock:
            self._busy -= 1
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        raw = self.rfile.read(length)
        if len(raw) < length:  # the client was killed while sending
            return
        answer = self.server.provider.answer(self.path.split("?")[0], dict(self.headers), raw)
        if answer.status is not None:
            with suppress(OSError):
                self.send_response(answer.status)
                data = answer.body.encode()
                headers = {"Content-Type": "application/json", "Content-Length": len(data)}
                for name, value in (headers | answer.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

    def log_message(self, *_):
        pass
