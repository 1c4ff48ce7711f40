import pytest

from config.runtime.processes import keeping_exit


def test_an_error_while_leaving_on_a_signal_keeps_the_exit_status():
    with pytest.raises(SystemExit, match="0"), keeping_exit():
        try:
            raise SystemExit(0)
        finally:
            raise ValueError
    with pytest.raises(ValueError), keeping_exit():
        raise ValueError
