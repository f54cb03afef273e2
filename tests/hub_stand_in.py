"""As much of the Hub's HTTP interface as the real client needs to publish and fetch a model."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" + "0" * 34


def is_private(settings):
    return bool(settings.get("private")) or settings.get("visibility") == "private"


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private, self.requests = {}, {}, []
        self.gated, self.cut, self.down = set(), set(), False  # repositories; files that break off; a server fault


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(data)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data[: len(data) // 2] if self.path.rpartition("/")[2] in self.server.cut else data)

    def do_GET(self):
        if info := re.match(r"/api/models/([^/]+/[^/?]+)", self.path):
            return self.reply({"id": info[1], "private": self.server.private[info[1]], "sha": COMMIT})
        if not (file := re.fullmatch(r"/(.+)/resolve/([^/]+)/(.+)", self.path)):
            return self.reply({}, 404)
        repository, revision, name = file.groups()
        if self.server.down:
            return self.reply({}, 503)
        if repository in self.server.gated:
            return self.reply({}, 403, X_Error_Code="GatedRepo")
        if repository not in self.server.files:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        if revision not in ("main", COMMIT):
            return self.reply({}, 404, X_Error_Code="RevisionNotFound")
        if (data := self.server.files[repository].get(name)) is None:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=COMMIT)
        return self.reply(data, ETag=f'"{hashlib.sha1(data).hexdigest()}"', X_Repo_Commit=COMMIT)

    do_HEAD = do_GET

    def do_PUT(self):
        settings = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.private[re.fullmatch(r"/api/models/(.+)/settings", self.path)[1]] = is_private(settings)
        return self.reply({})

    def do_POST(self):
        lines = [json.loads(line) for line in self.rfile.read(int(self.headers["Content-Length"])).splitlines()]
        if self.path == "/api/repos/create":
            repository = f"{lines[0]['organization']}/{lines[0]['name']}"
            self.server.files.setdefault(repository, {})
            self.server.private.setdefault(repository, is_private(lines[0]))
            return self.reply({"url": f"{self.server.address}/{repository}"})
        if "/preupload/" in self.path:
            modes = [
                {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False} for file in lines[0]["files"]
            ]
            return self.reply({"files": modes})
        if commit := re.fullmatch(r"/api/models/(.+)/commit/main", self.path):
            for file in (line["value"] for line in lines if line["key"] == "file"):
                self.server.files[commit[1]][file["path"]] = base64.b64decode(file["content"])
            return self.reply({"commitUrl": f"{self.server.address}/{commit[1]}/commit/{COMMIT}", "commitOid": COMMIT})
        return self.reply({})
