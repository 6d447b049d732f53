"""The routes. Each parses, calls the library or the workspace, and answers."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import Body, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import Base64Bytes
from starlette.types import ASGIApp

import glifo
from glifo.errors import GlifoError
from glifo.proofreading import Correction
from glifo.studio import views
from glifo.studio.guard import guarded
from glifo.studio.tutor import Tutor
from glifo.studio.views import Json
from glifo.studio.workspace import NamedBytes, Workspace

STATIC = Path(__file__).with_name("static")


async def _content(request: Request) -> bytes:
    return await request.body()


Content = Annotated[bytes, Depends(_content)]
Name = Annotated[str, Query(max_length=300)]
"""What the user calls an upload. It is shown, and never opened."""


def make_app(workspace: Workspace, tutor: Tutor) -> ASGIApp:
    app = FastAPI(openapi_url=None)  # its documentation pages would load scripts from the network

    @app.exception_handler(GlifoError)
    def refuse(request: Request, error: GlifoError) -> Response:
        return JSONResponse({"error": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    def refuse_form(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"error": error.errors()[0]["msg"].removeprefix("Value error, ")}, 400)

    # Large answers are wrapped here, since FastAPI's own encoder takes ten times as long over them.
    @app.get("/api/state")
    def state() -> Response:
        return JSONResponse(views.state(workspace, tutor.run))

    @app.post("/api/files")
    def add_file(name: Name, content: Content) -> Json:
        return {"page": workspace.add(name, content)}

    @app.delete("/api/files")
    def remove_files(digest: str | None = None) -> None:
        workspace.remove(digest)

    @app.get("/api/pages/{key}")
    def page(key: str) -> Response:
        workspace.hurry(key)
        return JSONResponse(views.page(workspace, key))

    @app.get("/api/pages/{key}/picture")
    def picture(key: str) -> Response:
        # A key holds its file's digest, so its picture never changes.
        headers = {"cache-control": "private, max-age=3600"}
        return Response(views.png(workspace.picture(key).pixels), media_type="image/png", headers=headers)

    @app.post("/api/corrections")
    def correct(correction: Correction) -> Json:
        return {"changed": workspace.correct(correction)}

    @app.delete("/api/corrections/last")
    def undo() -> Json:
        correction, changed = workspace.undo()
        return {"changed": changed, "correction": vars(correction)}

    @app.get("/api/shapes")
    def shapes(unnamed: bool = False, opened: str | None = None) -> Response:
        return JSONResponse(views.shapes(workspace, unnamed, opened))

    @app.get("/api/document")
    def document(format: str = "text") -> Response:
        return PlainTextResponse(views.document(workspace, format))  # as HTML, hOCR would be a page of ours

    @app.get("/api/transcripts")
    def transcripts() -> Response:
        return Response(views.transcripts(workspace), media_type="application/zip")

    @app.put("/api/model")
    def use_model(name: Name, every_mark: bool = False) -> None:
        workspace.use_model(name, every_mark)

    @app.post("/api/models")
    def add_model(name: Name, content: Content) -> None:
        workspace.use_model(workspace.folder.keep_model(name, glifo.load(NamedBytes(name, content))))

    @app.get("/api/models/{name}")
    def model(name: str) -> Response:
        return FileResponse(workspace.folder.model_path(name))

    @app.post("/api/teaching/corrections")
    def teach_corrections() -> None:
        tutor.teach_corrections()

    @app.post("/api/teaching/files")
    def teach_files(files: Annotated[dict[str, Base64Bytes], Body()]) -> None:
        tutor.teach_files(files)

    @app.delete("/api/teaching")
    def cancel_teaching() -> None:
        tutor.cancel()

    @app.post("/api/digits")
    def digits(content: Content) -> Json:
        lines = glifo.read(NamedBytes("the drawing", content), "digits").lines
        return {"glyphs": [glyph._asdict() for line in lines for glyph in line.glyphs]}

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which modules refuse
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return guarded(app)
