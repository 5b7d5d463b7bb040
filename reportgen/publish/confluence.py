"""Confluence. It rewrites a body as it likes, so marks are the comments of versions, sealed by their numbers."""

import html
import re
from collections.abc import Mapping
from functools import cached_property
from xml.etree import ElementTree

from reportgen.errors import InputError
from reportgen.publish.access import TOKEN, Credentials, web_address
from reportgen.publish.confluence_api import CREDENTIALS, Api, Item, connect
from reportgen.publish.marks import INCOMPLETE, digest, mark, read_mark, source_under
from reportgen.publish.web import Site
from reportgen.publish.wiki import Holdings, LeftAloneError, Page, Target, Wiki
from reportgen.report.blocks import Document
from reportgen.report.look import Look
from reportgen.report.templating import fill

LONGEST_TITLE = 255


class Confluence(Wiki):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._url, self._credentials = web_address(target.url), Credentials.from_environment()
        if not target.space:
            raise InputError("Confluence needs --space. Give the key of the space, as in its address.")
        if len(target.title) > LONGEST_TITLE:
            raise InputError(f"--title is over Confluence's limit of {LONGEST_TITLE} characters. Shorten it.")
        if not self._credentials.token or not self._credentials.token.isascii():
            raise InputError(f"{TOKEN} is not set, or is not a token. {CREDENTIALS}")
        self.key = target.title.lower()
        self._site = Site(self._url, self._credentials)
        self._page: Item = {}
        self._in_doubt: set[str] = set()  # an upload that fails can leave a damaged file under a good mark

    @cached_property
    def _api(self) -> Api:
        return connect(self._site, self._url.path, self._credentials, self.target.space or "")

    def read(self) -> Holdings:
        self._take(self._titled(self.target.title) or {})
        if self._page.get("status") == "archived":
            raise LeftAloneError(f"{self.address} is archived. Restore it, or choose another --title.")
        if not self._page:
            self._parent, self._files = self._find_parent(), {}
            return Holdings(None, {})
        self._files = {it["title"]: it for it in self._api.attachments(self._page["id"])}
        text, version = self._page["body"]["storage"]["value"], self._page["version"]
        # A page's first version can have no comment, so there the mark is in the text.
        source = source_under(self._seal(version["number"]), text if version["number"] == 1 else version.get("message"))
        files = {name: self._source_of(it) for name, it in self._files.items() if name.startswith(self.prefix)}
        return Holdings(Page(text, source), files)

    def render(self, document: Document, look: Look, images: Mapping[str, str], pdf: str | None) -> str:
        text = fill("confluence.xml.j2", look, {}, autoescape=True, document=document, images=images, pdf=pdf)
        try:  # Confluence may accept bad markup and show it wrongly. Unlike XML, it knows entities such as &nbsp;.
            ElementTree.fromstring(f'<p xmlns:ac="ac" xmlns:ri="ri">{re.sub(r"&[A-Za-z]+;", "", text)}</p>')
        except ElementTree.ParseError as error:
            raise InputError(f"confluence.xml.j2 gives XML that is not well formed: {error}. Mend it.") from None
        return text

    def prepare(self, look: Look) -> None:
        """Files need a page to hang on, and it must not point to them yet."""
        if not self._page:
            text = f"<p>{html.escape(look.texts('publish.under_way'))}</p><p>{mark(INCOMPLETE, self._seal(1))}</p>"
            self._take(self._api.create(self.target.title, self._parent, text))

    def upload(self, name: str, content: bytes, source: str) -> None:
        old = self._files.get(name)
        seal = f"{old['version']['number'] + 1 if old else 1}.{len(content)}"
        self._in_doubt.add(name)
        self._api.upload(self._page["id"], old["id"] if old else None, name, content, mark(source, seal))
        self._in_doubt.remove(name)

    def write(self, text: str, source: str) -> None:
        number = self._page["version"]["number"] + 1
        self._api.update(self._page, {"number": number, "message": mark(source, self._seal(number))}, text)

    def remove(self, name: str) -> bool:
        return self._api.delete(self._files[name]["id"])

    def close(self) -> None:
        self._site.client.close()

    def _seal(self, version: int) -> str:
        return f"{version}.{digest(self.key)[:8]}"

    def _source_of(self, file: Item) -> str | None:
        source, seal = read_mark(file.get("comment"))
        version, _, size = (seal or "").partition(".")
        if version != str(file["version"]["number"]):
            return None
        return source if size == str(file.get("fileSize", size)) and file["title"] not in self._in_doubt else INCOMPLETE

    def _titled(self, title: str) -> Item | None:
        """Titles clash whatever their case, but a look-up can miss a page that differs in it."""
        if page := next(self._api.pages(title), None):
            return page
        spelling = next((it["title"] for it in self._api.pages() if it["title"].lower() == title.lower()), None)
        return next(self._api.pages(spelling), None) if spelling else None

    def _find_parent(self) -> str | None:
        if not (parent := self.target.parent):
            return None
        found = (parent.isdecimal() and self._api.page(parent)) or self._titled(parent)
        if not found or found["status"] != "current":
            raise InputError(f"--parent: space {self.target.space} has no page {parent!r}. Give a page's title or id.")
        return str(found["id"])

    def _take(self, page: Item) -> None:
        self._page, links = page, page.get("_links", {})
        base = links.get("base") or self._site.origin + self._api.base
        if page:
            self.address = base + links.get("webui", f"/pages/viewpage.action?pageId={page['id']}")
        else:
            self.address = f"{base}/display/{self.target.space}"
