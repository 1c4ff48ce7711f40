"""Loaded before Django reads its settings, so that tests never touch the user's own LASTRO_HOME."""

import atexit
import os
import shutil
import tempfile

os.environ["LASTRO_HOME"] = tempfile.mkdtemp(prefix="lastro-tests-")
atexit.register(shutil.rmtree, os.environ["LASTRO_HOME"], ignore_errors=True)

# Nor the user's own language model.
for name in (
    "EMAIL_HOST",
    "LASTRO_WEBHOOK_URL",
    "LASTRO_LLM_MODEL",
    "LASTRO_JUDGE_MODEL",
    "OPENAI_BASE_URL",
    "OPENAI_API_KEY",
):
    os.environ.pop(name, None)

# Tests start dozens of processes, and each would compile the project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# On a busy machine the default would run out, and answers would differ.
os.environ["LASTRO_VERIFY_SECONDS"] = "120"
os.environ["LASTRO_CHECK_SECONDS"] = "600"
