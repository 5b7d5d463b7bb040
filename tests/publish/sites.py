"""Each kind of wiki as a person meets it: to look at, to edit, and to upload to. One object serves one test."""

import base64
import io
import os
import re
import time
from urllib.parse import urljoin

import httpx
import tinyhtml5
from PIL import Image
from publish import confluence_double as double
from publish.servers import BOT_PASSWORD, PASSWORD, run


def picture():
    file = io.BytesIO()
    Image.frombytes("L", (8, 8), os.urandom(64)).save(file, "PNG")
    return file.getvalue()


def git(folder, *arguments):
    return run("git", "-c", "user.name=Person", "-c", "user.email=person@example.invalid", "-C", folder, *arguments)


class Site:
    title = "Churn model"

    def publish(self, evaluation, **changes):
        return evaluation.publish(**self.where | {"title": self.title} | changes)

    def command(self, result, **changes):
        given = self.where | {"title": self.title} | changes
        return ["publish", str(result), *(f"--{name}={value}" for name, value in given.items())]


class RealSite(Site):
    def rendered(self, address):
        reply = self.client.get(address)
        assert reply.status_code == 200
        page = tinyhtml5.parse(reply.text, namespace_html_elements=False)
        return next(it for it in page.iter("div") if self.content_class in it.get("class", ""))

    def images(self, address):
        return [self.client.get(urljoin(address, it.get("src"))).content for it in self.rendered(address).iter("img")]


class GiteaSite(RealSite):
    content_class = "wiki-content-main"

    def __init__(self, url, token, folder):
        name = os.urandom(4).hex()
        self.client = httpx.Client(
            base_url=url, headers={"Authorization": f"token {token}"}, trust_env=False, timeout=60
        )
        self.credentials, self.api, self.clone = ("team", token), f"/api/v1/repos/team/{name}", folder / "clone"
        self.where = {"to": "git", "url": f"{url}/team/{name}.wiki.git"}
        self.client.post("/api/v1/user/repos", json={"name": name}).raise_for_status()
        self.client.post(f"{self.api}/wiki/new", json={"title": "Home", "content_base64": "SGk="}).raise_for_status()
        header = f"http.extraHeader=Authorization: token {token}"
        git(folder, "clone", "-c", header, self.where["url"], "clone")

    def state(self):
        git(self.clone, "pull")
        return git(self.clone, "rev-parse", "HEAD")

    def text(self):
        reply = self.client.get(f"{self.api}/wiki/page/Churn-model")
        return base64.b64decode(reply.json()["content_base64"]).decode() if reply.is_success else None

    def files(self):
        self.state()
        return {it.name: it.read_bytes() for it in self.clone.glob("assets/*.p[nd][gf]")}

    def edit(self, text):
        page = {"title": self.title, "content_base64": base64.b64encode(text.encode()).decode()}
        method, path = ("PATCH", "page/Churn-model") if self.text() else ("POST", "new")
        self.client.request(method, f"{self.api}/wiki/{path}", json=page).raise_for_status()

    def upload(self, name, content):
        self._change(lambda: (self.clone / "assets" / name).write_bytes(content))

    def delete(self, name):
        self._change((self.clone / "assets" / name).unlink)

    def _change(self, change):
        self.state()
        change()
        git(self.clone, "add", ".")
        git(self.clone, "commit", "-m", "By a person")
        git(self.clone, "push")


class MediaWikiSite(RealSite):
    content_class = "mw-parser-output"
    credentials = ("Admin@full", BOT_PASSWORD)

    def __init__(self, url, folder):
        self.client, self.folder = httpx.Client(base_url=url, trust_env=False, timeout=60), folder
        self.where, self.title = {"to": "mediawiki", "url": url}, f"T{os.urandom(4).hex()} model"
        self.configure("")
        token = self.call("query", meta="tokens", type="login")["tokens"]["logintoken"]
        self.call("login", lgname="Person", lgpassword=PASSWORD, lgtoken=token)
        self.token = self.call("query", meta="tokens")["tokens"]["csrftoken"]

    def configure(self, php):
        (self.folder / "extra.php").write_text(f"<?php {php}")

    def call(self, action, files=None, **fields):
        fields |= {"action": action, "format": "json", "formatversion": 2}
        reply = self.client.post("/api.php", data=fields, files=files).json()
        assert "error" not in reply, reply
        return reply[action]

    def state(self):
        return self.call("query", list="recentchanges", rclimit=1)["recentchanges"]

    def text(self):
        reply = self.client.get("/index.php", params={"title": self.title, "action": "raw"})
        return reply.text if reply.is_success else None

    def files(self):
        listed = self.call("query", list="allimages", aiprefix=self.title.split()[0], ailimit=500)["allimages"]
        return {it["name"]: self.client.get(it["url"]).content for it in listed}

    def edit(self, text):
        self.call("edit", title=self.title, text=text, token=self.token)

    def upload(self, name, content):
        time.sleep(1)  # old versions of a file are named by the second
        self.call("upload", {"file": (name, content)}, filename=name, ignorewarnings=1, token=self.token)

    def delete(self, name):
        self.call("delete", title=f"File:{name}", token=self.token)


class ConfluenceSite(Site):
    credentials = (double.USER, double.TOKEN)

    def __init__(self, url, server):
        self.server, self.where = server, {"to": "confluence", "url": url + server.base, "space": double.SPACE}

    @property
    def page(self):
        return self.server.titled(self.title)

    def state(self):
        return repr(self.server.pages)

    def text(self):
        return self.page and self.page["text"]

    def files(self):
        return {name: it["content"] for name, it in self.page["files"].items()} if self.page else {}

    def edit(self, text):
        """Like a script that sends the version back with only its number raised, and so keeps our mark."""
        if not self.page:
            self.server.add_page(self.title, text)
        else:
            self.server.store(self.page, text, self.page["version"] | {"number": self.page["version"]["number"] + 1})

    def upload(self, name, content):
        self.server.attach(self.page, name, content)

    def delete(self, name):
        del self.page["files"][name]

    def rendered(self, address):
        return double.parsed(self.server.pages[re.search(r"\d+$", address)[0]]["text"])

    def images(self, address):
        return [self.files()[it[0].get("{ri}filename")] for it in self.rendered(address).iter("{ac}image")]
