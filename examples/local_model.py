"""A model on your own machine negotiates with a script. It needs no key.

Ollama:     ollama pull qwen3:8b
            python examples/local_model.py qwen3:8b
llama.cpp:  llama-server -m model.gguf
            python examples/local_model.py model --base-url http://127.0.0.1:8080/v1
"""

import argparse
import sys

import zopa

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("model", help="the name by which the server knows the model")
parser.add_argument("--base-url", default="http://127.0.0.1:11434/v1", help="by default, Ollama's")
arguments = parser.parse_args()

seat = {"model": f"local:{arguments.model}", "base_url": arguments.base_url}
try:
    transcript = zopa.play("delivery", [seat, "linear"], out="local_model.json")
except zopa.InputError as error:
    sys.exit(str(error))

for turn in transcript.to_json()["turns"]:
    print(f"{turn['party']}: {turn['action']}", turn.get("deal", ""), turn.get("message", ""))
if transcript.failure:
    sys.exit(f"The outcome is unknown: {transcript.failure['reason']}")
(score,) = zopa.score(transcript)
print("Outcome:", score["status"], score["surplus"])
