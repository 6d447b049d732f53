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
from glifo.blocks import Box
from glifo.errors import GlifoError, OutputError
from glifo.proofreading.corrections import checked
from glifo.proofreading.edits import Edit
from glifo.proofreading.excerpts import excerpts, text_within
from glifo.studio import exports, views
from glifo.studio.guard import guarded
from glifo.studio.model_store import safe_stem
from glifo.studio.teaching import Teacher, TrainingRequest
from glifo.studio.views import Json
from glifo.studio.wording import for_page
from glifo.studio.workspace import Workspace, changes
from glifo.studio.workspace.uploads import NamedBytes

STATIC = Path(__file__).with_name("static")
NOT_SAVED = 507  # tells the page to keep what it sent, and to try again


async def _content(request: Request) -> bytes:
    return await request.body()


def _box(left: int, top: int, right: int, bottom: int) -> Box:
    return Box(left, top, right, bottom)


RequestBody = Annotated[bytes, Depends(_content)]
Region = Annotated[Box, Depends(_box)]
Name = Annotated[str, Query(max_length=300)]
"""What the user calls something. It is shown, and never opened."""


def make_app(workspace: Workspace, teacher: Teacher) -> ASGIApp:
    app = FastAPI(openapi_url=None)  # its documentation pages would load scripts from the network

    @app.exception_handler(GlifoError)
    def refuse(request: Request, error: GlifoError) -> Response:
        return JSONResponse({"error": for_page(str(error))}, NOT_SAVED if isinstance(error, OutputError) else 400)

    @app.exception_handler(RequestValidationError)
    def refuse_form(request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        field = [part for part in problem["loc"] if isinstance(part, str)][-1].replace("_", " ").capitalize()
        message = problem["ctx"]["error"] if problem["type"] == "value_error" else f"“{field}”: {problem['msg']}"
        return JSONResponse({"error": for_page(str(message))}, 400)

    # Large answers are wrapped by hand, since FastAPI's own encoder takes ten times as long over them.
    @app.get("/api/state")
    def state() -> Response:
        return JSONResponse(views.state(workspace, teacher.run))

    _route_document(app, workspace)
    _route_page(app, workspace)
    _route_models(app, workspace, teacher)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which modules refuse
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return guarded(app)


def _route_document(app: FastAPI, workspace: Workspace) -> None:
    @app.post("/api/files")
    def add_file(name: Name, content: RequestBody) -> Json:
        return {"page": workspace.add(name, content)}

    @app.delete("/api/files")
    def start_over() -> None:
        workspace.do(changes.starting_over)

    @app.delete("/api/pages")
    def remove(keys: Annotated[list[str], Body(min_length=1)]) -> None:
        workspace.do(lambda contents: changes.removing(contents, keys))

    @app.post("/api/history")
    def undo(back: bool = True) -> Json:
        step = workspace.undo(back)
        return {"label": step.label, "page": step.page}

    @app.delete("/api/history")
    def forget() -> None:
        workspace.forget()

    @app.get("/api/shapes")
    def shapes(unnamed: bool = False, opened: str | None = None) -> Response:
        return JSONResponse(views.shapes(workspace, unnamed, opened))

    @app.get("/api/document")
    def document(format: str = "text") -> Response:
        return PlainTextResponse(exports.document(workspace, format))  # as HTML, hOCR would be a page of ours

    @app.get("/api/transcripts")
    def transcripts(all_pages: bool = False, doubts: bool = True) -> Response:
        content = exports.zipped(exports.transcripts(workspace, all_pages, doubts), workspace.uploads)
        return Response(content, media_type="application/zip")


def _route_page(app: FastAPI, workspace: Workspace) -> None:
    @app.get("/api/pages/{key}")
    def page(key: str) -> Response:
        workspace.hurry(key)
        return JSONResponse(views.page(workspace, key))

    @app.get("/api/pages/{key}/picture")
    def picture(key: str) -> Response:
        # A key holds its file's digest, so its picture never changes.
        headers = {"cache-control": "private, max-age=3600"}
        return Response(exports.png(workspace.picture(key).pixels), media_type="image/png", headers=headers)

    @app.put("/api/pages/{key}/runs/{run}")
    def edit(key: str, run: str, edit: Edit, accept: bool = False) -> None:
        workspace.edit(key, run, edit, accept)

    @app.post("/api/pages/{key}/alike")
    def change_alike(key: str) -> Json:
        return {"changed": workspace.take_offer(key)}

    @app.put("/api/pages/{key}/glyphs/{glyph}")
    def name(key: str, glyph: int, text: Name, unnamed: bool = False, shape: int | None = None) -> Json:
        return {"changed": workspace.name(key, glyph, unnamed, checked(text, "shape"), shape)}

    @app.put("/api/pages/{key}/place")
    def move(key: str, place: Annotated[int, Query(ge=0)]) -> None:
        workspace.do(lambda contents: changes.moving(contents, key, place))

    @app.post("/api/pages/{key}/reading")
    def read_again(key: str) -> None:
        workspace.do(lambda contents: changes.rereading(contents, key))

    @app.get("/api/pages/{key}/excerpts")
    def blocks_and_tables(key: str) -> list[Json]:
        return [each._asdict() for each in excerpts(workspace.contents.proof(key).corrected())]

    @app.get("/api/pages/{key}/part")
    def text_of_part(key: str, region: Region) -> Json:
        return {"text": text_within(workspace.contents.proof(key).corrected(), region)}

    @app.post("/api/pages/{key}/part")
    def add_part(key: str, region: Region) -> Json:
        return {"page": workspace.add_part(key, region)}


def _route_models(app: FastAPI, workspace: Workspace, teacher: Teacher) -> None:
    @app.put("/api/model")
    def use_model(name: Name, every_mark: bool = False, again: str | None = None) -> None:
        workspace.use_model(name, every_mark, again)

    @app.get("/api/models")
    def models() -> Response:
        return JSONResponse(views.models(workspace.store))

    @app.post("/api/models")
    def add_model(name: Name, content: RequestBody) -> None:
        workspace.use_model(workspace.store.keep(safe_stem(name), glifo.load(NamedBytes(name, content))))

    @app.get("/api/models/{name}")
    def model(name: str) -> Response:
        return FileResponse(workspace.store.path(name))

    @app.put("/api/models/{name}")
    def rename_model(name: str, to: Name) -> None:
        workspace.rename_model(name, to)
        teacher.follow(name, to)

    @app.delete("/api/models/{name}")
    def delete_model(name: str) -> None:
        workspace.delete_model(name)
        teacher.follow(name, None)

    @app.post("/api/teaching/pages")
    def teach_pages(wishes: TrainingRequest, all_pages: bool = False, doubts: bool = True) -> None:
        teacher.teach_pages(wishes, all_pages, doubts)

    @app.post("/api/teaching/files")
    def teach_files(
        wishes: TrainingRequest, files: Annotated[dict[str, Base64Bytes], Body()], family: Name = ""
    ) -> None:
        teacher.teach_files(wishes, files, family)

    @app.delete("/api/teaching")
    def cancel_teaching() -> None:
        teacher.cancel()

    @app.post("/api/digits")
    def digits(content: RequestBody) -> Json:
        lines = glifo.read(NamedBytes("the drawing", content), "digits").lines
        glyphs = [glyph._asdict() for line in lines for glyph in line.glyphs]
        return {"text": "\n".join(" ".join(line.text.split()) for line in lines), "glyphs": glyphs}
