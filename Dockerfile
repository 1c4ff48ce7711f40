FROM python:3.11-slim-bookworm

ENV LASTRO_HOME=/data HF_HOME=/models LASTRO_CACHE=/models/lastro PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
RUN useradd --create-home --uid 1000 lastro && install -d -o lastro -m 700 /data /models

WORKDIR /app
COPY bin/python bin/install.py bin/
COPY requirements.txt .
# The pinned packages, with PyTorch's CPU build.
RUN sh bin/python -c ''
COPY . .
RUN ln -s /app/bin/lastro /usr/local/bin/lastro

USER 1000
VOLUME ["/data", "/models"]
EXPOSE 8000
ENTRYPOINT ["lastro"]
CMD ["serve", "--host", "0.0.0.0"]
