"""The two REST interfaces of Confluence, Cloud's and Data Center's, behind the same few calls."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, urlsplit

from reportgen.errors import InputError, UnreachableError
from reportgen.publish.access import TOKEN, USER, Credentials
from reportgen.publish.web import Site, json_of
from reportgen.publish.wiki import LeftAloneError, UnsettledError

Item: TypeAlias = dict[str, Any]

CREDENTIALS = (
    f"For Cloud, set {USER} to the account's e-mail address and {TOKEN} to an API token. "
    f"For Data Center, set {TOKEN} to a personal access token."
)
RIGHTS = "The account needs the rights to view and add pages and attachments in the space, with no restriction here."
SHRINK = "Ask an administrator to raise the limit, or use a smaller --logo or fewer groups."


class Api(ABC):
    def __init__(self, site: Site, base: str, credentials: Credentials, space: str) -> None:
        self.site, self.base, self.space, self._quote = site, base, space, credentials.quote

    @abstractmethod
    def pages(self, title: str | None = None) -> Iterator[Item]:
        """All in the space, or the one of that title with its version and its body."""

    @abstractmethod
    def page(self, id: str) -> Item | None: ...

    @abstractmethod
    def create(self, title: str, parent: str | None, text: str) -> Item: ...

    @abstractmethod
    def update(self, page: Item, version: Item, text: str) -> None: ...

    @abstractmethod
    def attachments(self, page: str) -> Iterator[Item]:
        """Each with its `version`, `comment` and `fileSize`."""

    @abstractmethod
    def attachment_path(self, id: str) -> str: ...

    def delete(self, attachment: str) -> bool:
        return self.site.request("DELETE", self.base + self.attachment_path(attachment), repeatable=True).is_success

    def upload(self, page: str, replaced: str | None, name: str, content: bytes, comment: str) -> None:
        path = f"/rest/api/content/{page}/child/attachment" + (f"/{replaced}/data" if replaced else "")
        parts = {"file": (name, content), "comment": (None, comment, "text/plain; charset=utf-8")}
        header, what = {"X-Atlassian-Token": "no-check"}, f"{name} ({len(content):,} bytes)"
        self.call("POST", path, what, files=parts, data={"minorEdit": "true"}, headers=header)

    def find(self, path: str, **query: str) -> Item | None:
        reply = self.site.request("GET", self.base + path, params=query)
        return None if reply.status_code == 404 else self._content(reply, "a query")

    def call(self, method: str, path: str, what: str = "a query", **content: Any) -> Item:
        return self._content(self.site.request(method, self.base + path, **content), what, "files" in content)

    def listing(self, path: str, **query: Any) -> Iterator[Item]:
        query["limit"] = 250
        while True:
            reply = self.call("GET", path, params=query)
            yield from (results := reply["results"])
            if onward := reply.get("_links", {}).get("next"):
                query |= parse_qsl(urlsplit(onward).query)
            elif results and len(results) == reply.get("limit"):  # Data Center does not always give the link
                query["start"] = reply["start"] + len(results)
            else:
                return

    def no_space(self) -> InputError:
        return InputError(
            f"--space: {self.site.name} has no space {self.space!r} that this account may see. "
            "Give the space's key, as in its address, or ask for access."
        )

    def _content(self, reply: Any, what: str, upload: bool = False) -> Item:
        content, status = json_of(reply), reply.status_code
        if reply.is_success and content:
            return content
        said = self._quote(content.get("message") or content.get("errors") or "not the API's reply")
        problem = f"{self.site.name} refuses {what} (HTTP {status}, {said})."
        if status == 400 and "title already exists" in reply.text:
            raise LeftAloneError(f"{problem} The page may be archived, or hidden from you. Choose another --title.")
        if status == 409:
            raise UnsettledError(f"{problem} The page keeps changing. Run the command again later.")
        if status == 404 and upload:
            raise UnreachableError(f"{problem} The file may be too large. {SHRINK} Or a right is missing. {RIGHTS}")
        remedies = {400: "Check --title and --templates.", 403: RIGHTS, 404: RIGHTS, 413: f"It is too large. {SHRINK}"}
        raise UnreachableError(f"{problem} {remedies.get(status, CREDENTIALS)}")


class Cloud(Api):
    space_id: str

    def pages(self, title: str | None = None) -> Iterator[Item]:
        which = {"title": title, "body-format": "storage"} if title else {}
        return self.listing("/api/v2/pages", **{"space-id": self.space_id}, **which)

    def page(self, id: str) -> Item | None:
        return self.find(f"/api/v2/pages/{id}")

    def create(self, title: str, parent: str | None, text: str) -> Item:
        page = {"spaceId": self.space_id, "status": "current", "title": title, "body": _storage(text)}
        return self.call("POST", "/api/v2/pages", "the page", json=page | ({"parentId": parent} if parent else {}))

    def update(self, page: Item, version: Item, text: str) -> None:
        new = {"id": page["id"], "status": "current", "title": page["title"], "body": _storage(text)}
        self.call("PUT", f"/api/v2/pages/{page['id']}", "the page", json=new | {"version": version})

    def attachments(self, page: str) -> Iterator[Item]:
        return self.listing(f"/api/v2/pages/{page}/attachments")

    def attachment_path(self, id: str) -> str:
        return f"/api/v2/attachments/{id}"


class DataCenter(Api):
    def pages(self, title: str | None = None) -> Iterator[Item]:
        which = {"title": title, "expand": "version,body.storage"} if title else {}
        return self.listing("/rest/api/content", spaceKey=self.space, type="page", **which)

    def page(self, id: str) -> Item | None:
        return self.find(f"/rest/api/content/{id}")

    def create(self, title: str, parent: str | None, text: str) -> Item:
        page: Item = {"type": "page", "title": title, "space": {"key": self.space}, "body": {"storage": _storage(text)}}
        below = {"ancestors": [{"id": parent}]} if parent else {}
        return self.call("POST", "/rest/api/content", "the page", json=page | below)

    def update(self, page: Item, version: Item, text: str) -> None:
        new = {"id": page["id"], "type": "page", "title": page["title"], "body": {"storage": _storage(text)}}
        self.call("PUT", f"/rest/api/content/{page['id']}", "the page", json=new | {"version": version})

    def attachments(self, page: str) -> Iterator[Item]:
        for item in self.listing(f"/rest/api/content/{page}/child/attachment", expand="version,metadata"):
            yield item.get("extensions", {}) | item.get("metadata", {}) | item

    def attachment_path(self, id: str) -> str:
        return f"/rest/api/content/{id}"


def connect(site: Site, path: str, credentials: Credentials, space: str) -> Api:
    """`path` may be that of any page. Only Cloud has the v2 interface, and that tells the two apart."""
    base = re.sub(r"/(spaces|display|pages|rest/api|api/v2|home|\w+\.action)(/.*)?$", "", path)
    hosted = site.name.endswith((".atlassian.net", ".atlassian.com"))
    if hosted and not base.endswith("/wiki"):
        base += "/wiki"

    def signed_in() -> bool:  # Data Center takes a bad token for an anonymous visitor
        return json_of(site.request("GET", f"{base}/rest/api/user/current")).get("type") == "known"

    # A personal token goes first: sent as a password, it would count towards locking the account.
    site.client.headers["Authorization"] = f"Bearer {credentials.token}"
    by_token = not hosted and signed_in()
    if credentials.user and not by_token:
        site.client.headers["Authorization"] = credentials.basic
    spaces = json_of(site.request("GET", f"{base}/api/v2/spaces", params={"keys": space}))
    if "results" in spaces:
        cloud = Cloud(site, base, credentials, space)
        if not spaces["results"]:
            raise cloud.no_space()
        cloud.space_id = spaces["results"][0]["id"]
        return cloud
    if hosted or not (by_token or (credentials.user and signed_in())):
        raise UnreachableError(
            f"{site.origin}{base} refuses the credentials, or is not the base address of a Confluence. {CREDENTIALS}"
        )
    server = DataCenter(site, base, credentials, space)
    if not server.find("/rest/api/content", spaceKey=space, limit="1"):
        raise server.no_space()
    return server


def _storage(text: str) -> Item:
    return {"representation": "storage", "value": text}
