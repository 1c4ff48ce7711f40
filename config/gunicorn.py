"""Gunicorn's settings. Requests mostly wait for the models or the database, so threads serve them."""

worker_class = "gthread"
workers = 1
threads = 16
timeout = 120
graceful_timeout = 1
loglevel = "warning"
control_socket_disable = True
