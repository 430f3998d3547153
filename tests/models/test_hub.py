import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from vcod.models.encoders.registry import PRESETS
from vcod.models.hub import REVISIONS
from vcod.runtime.sam2 import MODELS


def test_the_models_behind_the_shipped_weights_are_pinned():
    assert {PRESETS["small"].backbone, PRESETS["base"].backbone, *MODELS.values()} <= REVISIONS.keys()


def test_a_download_is_pinned_and_silent_and_its_failure_says_what_to_do(tmp_path):
    requests = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["user-agent"]))
            self.send_error(404)

        do_GET = do_HEAD  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        code = "import huggingface_hub.constants\nfrom vcod.models.hub import find_backbone\n"
        code += "find_backbone('facebook/dinov2-small')"
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
        hub.shutdown()
    revision, [(path, agent)] = REVISIONS["facebook/dinov2-small"], requests
    assert revision in path
    assert "torch" not in agent
    assert f"--revision {revision}` on a machine with a network" in done.stderr
