"""As much of the Hub's HTTP interface as its client needs to push and load, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlparse


class UnknownRevisionError(Exception):
    pass


class Repository:
    def __init__(self, private):
        self.private = private
        self.commits = {"0" * 40: {}}
        self.tags = {}

    def at(self, revision):
        sha = list(self.commits)[-1] if revision in (None, "main") else revision
        sha = self.tags.get(sha, sha)
        if sha not in self.commits:
            raise UnknownRevisionError
        return sha, self.commits[sha]


def entry(path, content):
    return {
        "type": "file",
        "path": path,
        "size": len(content),
        "oid": hashlib.sha1(content).hexdigest(),
    }


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def route(self):
        url = urlparse(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(url.path)
        for part, failures in self.server.failures.items():
            if part in url.path and failures:
                status, headers = failures.pop(0)
                return self.answer({"error": "not now"}, status, **headers)
        try:
            self.dispatch(unquote(url.path), body)
        except UnknownRevisionError:
            self.answer({"error": "no such revision"}, 404, X_Error_Code="RevisionNotFound")
        except KeyError:
            self.answer({"error": "not found"}, 404, X_Error_Code="RepoNotFound")

    do_GET = do_HEAD = do_POST = do_PUT = route

    def dispatch(self, path, body):
        hub = self.server
        if path == "/api/repos/create":
            asked = json.loads(body)
            kind, name = asked.get("type") or "model", f"{asked['organization']}/{asked['name']}"
            private = asked.get("private") or asked.get("visibility") == "private"
            if "private" not in asked and "visibility" not in asked:
                private = hub.private_by_default
            hub.repositories.setdefault((kind, name), Repository(private))
            return self.answer({"url": f"{hub.url}/{'datasets/' * (kind == 'dataset')}{name}"})
        if path == "/api/validate-yaml":
            return self.answer({})
        if path.startswith("/blobs/"):
            hub.blobs[path.removeprefix("/blobs/")] = body
            return self.answer({})
        if path.endswith("/info/lfs/objects/batch"):
            objects = json.loads(body)["objects"]
            uploads = [
                o | {"actions": {"upload": {"href": f"{hub.url}/blobs/{o['oid']}"}}}
                for o in objects
            ]
            return self.answer({"transfer": "basic", "objects": uploads})
        if found := re.fullmatch(
            r"/api/(model|dataset)s/([^/]+/[^/]+)(?:/([\w-]+)/([^/]+)(?:/(.*))?)?", path
        ):
            return self.api(*found.groups(), body)
        if found := re.fullmatch(r"/(datasets/)?([^/]+/[^/]+)/resolve/([^/]+)/(.+)", path):
            sha, files = hub.repositories["dataset" if found[1] else "model", found[2]].at(found[3])
            if found[4] not in files:
                return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
            content = files[found[4]]
            if part := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
                return self.answer(content[int(part[1]) : int(part[2]) + 1], 206)
            return self.answer(
                content, X_Repo_Commit=sha, ETag=f'"{hashlib.sha1(content).hexdigest()}"'
            )
        raise KeyError(path)

    def api(self, kind, name, action, revision, inside, body):
        hub = self.server
        repository = hub.repositories[kind, name]
        sha, files = repository.at(revision)
        if action == "preupload":
            paths = [file["path"] for file in json.loads(body)["files"]]
            modes = {
                p: "lfs" if p.endswith((".safetensors", ".parquet")) else "regular" for p in paths
            }
            return self.answer(
                {
                    "files": [
                        {"path": p, "uploadMode": m, "shouldIgnore": False}
                        for p, m in modes.items()
                    ]
                }
            )
        if action == "commit":
            if hub.refuses_commits:
                return self.answer({"error": "the storage quota is used up"}, 403)
            files = dict(files)
            for line in map(json.loads, body.splitlines()):
                value = line["value"]
                if line["key"] == "file":
                    files[value["path"]] = base64.b64decode(value["content"])
                elif line["key"] == "lfsFile":
                    files[value["path"]] = hub.blobs[value["oid"]]
                elif line["key"] == "deletedFile":
                    del files[value["path"]]
            sha = hashlib.sha1(sha.encode() + body).hexdigest()
            repository.commits[sha] = files
            prefix = "datasets/" * (kind == "dataset")
            return self.answer(
                {"commitUrl": f"{hub.url}/{prefix}{name}/commit/{sha}", "commitOid": sha}
            )
        folders = [
            {"type": "directory", "path": d, "oid": sha}
            for d in {p.rpartition("/")[0] for p in files} - {""}
        ]
        listing = [entry(*file) for file in files.items()] + folders
        if action == "tree":
            found = [
                item for item in listing if item["path"].startswith(f"{inside}/" if inside else "")
            ]
            return (
                self.answer(found)
                if found or not inside
                else self.answer({}, 404, X_Error_Code="EntryNotFound")
            )
        if action == "paths-info":
            asked = json.loads(body) if body.startswith(b"{") else parse_qs(body.decode())
            return self.answer([item for item in listing if item["path"] in asked["paths"]])
        return self.answer(
            {
                "id": name,
                "sha": sha,
                "private": repository.private,
                "siblings": [{"rfilename": path} for path in files],
            }
        )


@contextmanager
def serve_hub(home):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.repositories, server.blobs, server.refuses_commits = {}, {}, False
        server.private_by_default = False
        server.requests = []
        # For a part of a path, the status and headers of the next answers to it.
        server.failures = {}
        server.env = {
            "HF_ENDPOINT": server.url,
            "HF_HOME": str(home),
            "HF_TOKEN": "hf_dummy",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "HF_EVALUATE_OFFLINE": "1",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
