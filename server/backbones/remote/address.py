"""An upstream's base URL, with its secret parts kept apart from those that may be shown."""

from base64 import b64encode
from dataclasses import dataclass, field, replace

from yarl import URL

from server.errors import SetupError
from server.settings import REMOTE_PREFIX

_VERSION = "v1"


@dataclass(frozen=True)
class Address:
    base: URL
    """It has no user, password or query, so it may be shown."""
    query: str = field(default="", repr=False)
    """It goes with every request, and may hold a key."""
    basic_credentials: str = field(default="", repr=False)
    """The URL's user and password, as an Authorization header has them."""

    @classmethod
    def parse(cls, name: str) -> "Address":
        """From a model's name, or the URL alone. That of the speech endpoint itself will do."""
        try:
            url = URL(name.removeprefix(REMOTE_PREFIX).strip())
            is_valid = url.scheme in ("http", "https") and bool(url.host and url.port)
        except ValueError:
            is_valid = False
        if not is_valid:
            example = f"{REMOTE_PREFIX}http://127.0.0.1:8880/v1"
            raise SetupError(f"an upstream is named by its http or https base URL, as in {example}")
        path = url.path.rstrip("/").removesuffix("/audio/speech")
        credentials = ""
        if url.user or url.password:
            credentials = b64encode(f"{url.user or ''}:{url.password or ''}".encode()).decode()
        return cls(url.origin().with_path(path), url.raw_query_string, credentials)

    @property
    def has_path(self) -> bool:
        return self.base.path != "/"

    def with_version(self) -> "Address":
        """The same address, ending in /v1."""
        return self if self.base.name == _VERSION else replace(self, base=self.base / _VERSION)

    def endpoint(self, path: str) -> URL:
        """The whole URL of an endpoint such as "audio/speech". It must not be shown."""
        url = self.base / path
        return URL(f"{url}?{self.query}", encoded=True) if self.query else url
