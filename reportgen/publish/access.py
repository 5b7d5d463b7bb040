"""The credentials, and the addresses that may receive them."""

import base64
import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, quote, quote_plus, urlsplit

from reportgen.errors import InputError

USER, TOKEN = "REPORTGEN_WIKI_USER", "REPORTGEN_WIKI_TOKEN"
# A password, even one with a slash in it, or a token in the place of the user's name.
_SECRET_IN_URL = re.compile(r"^(\w+:/+)?[^/:\[]*:(?!\d*/).*@|//(gh[a-z]_|github_pat_|glpat-|\w{40})[^/]*@")


@dataclass(frozen=True)
class Credentials:
    user: str
    token: str = field(repr=False)

    @staticmethod
    def from_environment() -> "Credentials":
        user, token = (os.environ.get(name, "").strip() for name in (USER, TOKEN))
        if not (user + token).isprintable():
            raise InputError(f"{USER} or {TOKEN} holds a line break or a control character. Set it again.")
        return Credentials(user, token)

    @property
    def basic(self) -> str:
        """Git hosts take any name beside a token, but some want one."""
        return "Basic " + base64.b64encode(f"{self.user or 'x-access-token'}:{self.token}".encode()).decode()

    def quote(self, reply: object) -> str:
        """What a server or a program said, made short and free of the token, which it might echo."""
        text = str(reply)
        if self.token:
            for secret in (self.basic.removeprefix("Basic "), self.token, quote(self.token), quote_plus(self.token)):
                text = text.replace(secret, "[token]")
        return " ".join(text.split())[:400].rstrip(".")


def refuse_secret_in(url: str) -> None:
    if _SECRET_IN_URL.search(url):
        raise InputError(f"--url holds a password or a token. Take it out, and set {USER} and {TOKEN} instead.")


def web_address(url: str) -> SplitResult:
    """Without a user's name, a query or a fragment. No message here repeats the URL, which might hold a secret."""
    refuse_secret_in(url)
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--url is not a web address. Write it like https://wiki.example.com.")
    if parts.scheme == "http" and not is_loopback(parts):
        raise InputError(f"--url would send the credentials to {parts.hostname} over plain HTTP. Use https://.")
    return SplitResult(parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", "")


def is_loopback(address: SplitResult) -> bool:
    try:
        return address.hostname == "localhost" or ipaddress.ip_address(address.hostname or "").is_loopback
    except ValueError:
        return False
