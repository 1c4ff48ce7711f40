"""OpenVINO, without its telemetry. Import it from here and nowhere else."""

import sys
from importlib import import_module
from typing import Any

# Importing OpenVINO would send a usage event. Without this package it uses a stub that sends nothing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

ov: Any = import_module("openvino")
ops: Any = import_module("openvino.opset13")
core: Any = ov.Core()
