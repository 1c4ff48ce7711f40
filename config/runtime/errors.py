"""The launcher's error."""


class LaunchError(Exception):
    """Something could not start. The message says what to do, and is shown without a traceback."""
