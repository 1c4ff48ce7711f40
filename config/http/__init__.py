"""What every request passes through: admission, limits, refusals, logs and metrics."""
