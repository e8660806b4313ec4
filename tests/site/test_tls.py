"""Mail and Redis over TLS, against local servers with a certificate for `localhost`."""

import ssl
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from aiosmtpd.smtp import AuthResult

from persense_site.mail import mail_settings
from surveys.accounts.services import send_reset_link
from tests.support import Redis, certificate_for_localhost, free_port

PUBLIC_URL = "https://survey.example.org"
# The host that is asked for, whether the certificate is trusted, and whether it must then work.
CASES = [("localhost", True, True), ("localhost", False, False), ("127.0.0.1", True, False)]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return certificate_for_localhost(tmp_path_factory.mktemp("tls"))


class Inbox(Message):
    def __init__(self):
        super().__init__()
        self.messages, self.logins = [], []

    def handle_message(self, message):
        self.messages.append(message)

    def log_in(self, server, session, envelope, mechanism, credentials):
        self.logins.append(tuple(credentials))
        return AuthResult(success=True)


@contextmanager
def mail_server(scheme, port, certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(*certificate)
    tls = {
        "smtp+tls": {"tls_context": context, "require_starttls": True},
        "smtps": {"ssl_context": context, "auth_require_tls": False},
    }
    inbox = Inbox()
    names = {"hostname": "127.0.0.1", "server_hostname": "localhost"}
    server = Controller(inbox, port=port, authenticator=inbox.log_in, **names, **tls[scheme])
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


@pytest.mark.filterwarnings("ignore:Session.login_data:DeprecationWarning")
@pytest.mark.parametrize("scheme", ["smtp+tls", "smtps"])
@pytest.mark.parametrize(("host", "is_trusted", "works"), CASES)
def test_mail_and_its_password_go_only_to_the_right_server(
    owner, settings, monkeypatch, certificate, scheme, host, is_trusted, works
):
    port = free_port()
    for name, value in mail_settings(f"{scheme}://lab:p%40ss@{host}:{port}", PUBLIC_URL).items():
        setattr(settings, name, value)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, PUBLIC_URL
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
    with mail_server(scheme, port, certificate) as inbox:
        send_reset_link(email=owner.email)
    assert inbox.logins == [(b"lab", b"p@ss")] * works
    assert [message["To"] for message in inbox.messages] == [owner.email] * works
    for message in inbox.messages:
        assert f"{PUBLIC_URL}/accounts/set-password/" in message.get_payload(decode=True).decode()


@pytest.mark.parametrize(("host", "is_trusted", "works"), CASES)
def test_only_the_right_redis_is_believed(install, certificate, host, is_trusted, works):
    redis = Redis()
    redis.command += ["--port", "0", "--tls-port", str(redis.port), "--tls-auth-clients", "no"]
    redis.command += ["--tls-cert-file", certificate[0], "--tls-key-file", certificate[1]]
    install.environment["PERSENSE_REDIS_URL"] = f"rediss://{host}:{redis.port}/0"
    if is_trusted:
        install.environment["SSL_CERT_FILE"] = str(certificate[0])
    with redis:
        is_up = install.python("from analysis.jobs import broker; print(broker.redis_is_up())")
    assert is_up == str(works)
