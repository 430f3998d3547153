import subprocess
import sys

import vcod

HEAVY = ("torch", "numpy", "cv2", "av", "pydantic", "fastapi", "openvino", "onnx")


def test_importing_and_help_load_nothing_heavy():
    script = f"import sys; sys.modules.update(dict.fromkeys({HEAVY})); from vcod.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"export" in done.stdout


def test_every_public_name_is_where_the_package_says():
    assert [getattr(vcod, name).__name__ for name in dir(vcod)] == dir(vcod)
