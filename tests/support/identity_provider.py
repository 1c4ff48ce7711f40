"""A local OpenID Connect provider: the code flow with PKCE. It signs in whoever a test names."""

import json
import secrets
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "lastro", "secret"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "only"})


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key, self.grants = new_key(), {}

    def signs_in(self, sub, userinfo=None, key=None, **claims):
        """`claims` go in the ID token, and replace its usual ones. `key` signs it."""
        self.claims, self.signer = {"sub": sub, **claims}, key or self.key
        self.userinfo = {"sub": sub, **(userinfo or {})}

    def tokens_for(self, form, authorization):
        grant = self.grants.pop(form.get("code"), None)
        if not (
            grant
            and authorization == f"Basic {b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}"
            and form["redirect_uri"] == grant["redirect_uri"]
            and create_s256_code_challenge(form["code_verifier"]) == grant["code_challenge"]
        ):
            return None
        now = int(time.time())
        usual = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 600, "nonce": grant["nonce"]}
        id_token = jwt.encode({"alg": "RS256", "kid": "only"}, usual | self.claims, self.signer)
        return {"token_type": "Bearer", "access_token": secrets.token_hex(), "id_token": id_token}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        if address.path == "/authorization":
            code, asked = secrets.token_hex(), dict(parse_qsl(address.query))
            server.grants[code] = asked
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            return self.reply(302, {}, Location=back)
        endpoints = {
            f"{name}_endpoint": f"{server.url}/{name}" for name in ("authorization", "token", "userinfo")
        }
        pages = {
            "/.well-known/openid-configuration": {"issuer": server.url, "jwks_uri": f"{server.url}/keys"}
            | endpoints,
            "/keys": {"keys": [server.key.as_dict(private=False)]},
            "/userinfo": getattr(server, "userinfo", {}),
        }
        return self.reply(200 if address.path in pages else 404, pages.get(address.path, {}))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        tokens = self.server.tokens_for(form, self.headers["Authorization"])
        self.reply(200 if tokens else 400, tokens or {"error": "invalid_grant"})

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def provider():
    server = IdentityProvider()
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def configured(settings, provider, site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings.LASTRO_OIDC_ISSUER, settings.LASTRO_OIDC_SITES = provider.url, [str(site)]
    settings.LASTRO_OIDC_CLIENT_ID, settings.LASTRO_OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
    return settings
