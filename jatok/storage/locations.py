"""Paths and fsspec URLs. fsspec is imported only for a URL."""

import io
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, TypeVar

from jatok.storage import hub
from jatok.system.extras import require
from jatok.system.forks import import_module
from jatok.system.messages import notify

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

T = TypeVar("T")
PathName = str | os.PathLike[str]
# How a file will be read. With "one range", the reader asks for large blocks itself, so nothing is fetched ahead.
Access = Literal["in order", "one range", "anywhere"]

_URL = re.compile(r"([a-z][a-z0-9]+::)*[a-z][a-z0-9+]+://", re.IGNORECASE)
_FILE_URL = re.compile(r"file://(localhost(?=/))?", re.IGNORECASE)
_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[^/\s]*=\S*")  # a user and password, or a query with a signature
REQUEST_BYTES = 1 << 22
_SMALLEST_REQUEST = 1 << 10
_SECONDS_OF_SILENCE = 120  # after which a web server counts as gone
_TOO_MANY_REQUESTS = 429
_MOST_WAITS = 20


class Unreachable(ConnectionError):
    """The storage behind a URL failed, which says nothing of the file."""


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


def is_web(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def strip_file_scheme(name: PathName) -> str:
    """Turns a file:// URL into a path. Any other name stays as it is."""
    name = os.fspath(name)
    if found := _FILE_URL.match(name):
        return str(import_module("urllib.request").url2pathname(name[found.end() :].replace("?", "%3F")))
    return name


def redact_url(name: PathName) -> str:
    """A path or URL as a message may show it: without credentials."""
    name = os.fspath(name)
    return _SECRETS.sub("", name) if is_url(name) else name


def require_local_path(name: PathName) -> Path:
    """The path of an output that must be on a disk. Refuses a URL, of which `Path` would make a folder named "s3:"."""
    if is_url(place := strip_file_scheme(name)):
        raise ValueError(
            f"Cannot write this to {redact_url(name)}. Name a folder on a disk, and copy it there afterwards."
        )
    return Path(place)


def _waiting_out_limits(request: Callable[[], T], url: str) -> T:
    """Repeats a request that the hub has refused as one too many. huggingface_hub does that only for some."""
    for _ in range(_MOST_WAITS):
        try:
            return request()
        except Exception as error:
            response: Any = getattr(error, "response", None)
            if getattr(response, "status_code", None) != _TOO_MANY_REQUESTS:
                raise
        seconds = hub.seconds_to_wait(response.headers)
        notify(f"too many requests for {redact_url(url)}; waiting {seconds} s.")
        time.sleep(seconds)
    return request()


def ask(url: str, request: Callable[[], T]) -> T:
    """Makes a request of the storage behind a URL.

    Each library's own errors, which may quote credentials, become FileNotFoundError or `Unreachable`.
    """
    try:
        return _waiting_out_limits(request, url)
    except (ImportError, MemoryError, Unreachable):
        raise
    except Exception as error:
        # fsspec calls a file on the web missing after any failure at all.
        cause = (error.__cause__ or error) if is_web(url) and isinstance(error, FileNotFoundError) else error
        if isinstance(cause, FileNotFoundError) or getattr(cause, "status", None) == 404:
            missing = f"{redact_url(url)} does not exist, or your credentials do not show it."
            raise FileNotFoundError(missing) from None
        reason = _SECRETS.sub("", str(cause)) or type(cause).__name__
        advice = "Check the URL and your credentials, or try again later."
        raise Unreachable(f"Cannot use {redact_url(url)}: {reason}. {advice}") from None


def _web_options(url: str) -> dict[str, Any]:
    """Replaces aiohttp's limit of five minutes for a whole download with one on silence, unless the user set one."""
    if not is_web(last := url.rpartition("::")[2]):
        return {}
    scheme = last.partition(":")[0].lower()
    timeout = require("aiohttp").ClientTimeout(sock_connect=_SECONDS_OF_SILENCE, sock_read=_SECONDS_OF_SILENCE)
    configured = require("fsspec.config").conf.get("http", {}).get("client_kwargs", {})
    return {scheme: {"client_kwargs": {"timeout": timeout, **configured}}}


def file_system(url: str, may_remember: bool = False) -> tuple["AbstractFileSystem", str]:
    """fsspec's file system, and the URL's path in it. Others write there too, so by default it forgets its listings."""
    system, path = ask(url, lambda: require("fsspec").core.url_to_fs(url, **_web_options(url)))
    if not may_remember:
        system.invalidate_cache()
    return system, path


def read_bytes(name: PathName) -> bytes:
    """The whole content of the file at a path or a URL."""
    if not is_url(place := strip_file_scheme(name)):
        return Path(place).read_bytes()
    system, path = file_system(place)
    return bytes(ask(place, lambda: system.cat_file(path)))


class _RemoteFile(io.RawIOBase):
    """An fsspec file, with errors that cannot be taken for damage."""

    def __init__(self, file: IO[bytes], url: str) -> None:
        self._file, self._url = file, url

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._file.seek(offset, whence)
        return self.tell()

    def tell(self) -> int:
        return int(self._file.tell())

    def readinto(self, buffer: Any) -> int:
        data = ask(self._url, lambda: self._file.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_url(url: str, path: str, name: str, size: int | None, access: Access) -> Iterator[IO[bytes]]:
    """Opens `path` in the storage behind `url`. Errors call it `name`."""
    ahead = _SMALLEST_REQUEST if access == "one range" else REQUEST_BYTES
    if hub.is_repository(url):
        file = hub.open_file(path, size or 0, ahead)
    else:  # some web servers can give a file only from its start to its end
        block_size = 0 if access == "in order" and is_web(url) else ahead
        file = ask(name, lambda: file_system(url)[0].open(path, "rb", block_size=block_size))
    if isinstance(file, io.BytesIO):  # memory:// gives all readers one object, and so one position
        file = io.BytesIO(file.getvalue())
    with file:
        yield io.BufferedReader(_RemoteFile(file, name), _SMALLEST_REQUEST)  # a larger buffer would download ahead
