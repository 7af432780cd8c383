"""The HTML with which a link to a page is answered: Streamlit's, with a head start.

Left alone, its script takes `/starts` for the server's root, fails, and waits 0.1 s to try again.
And Plotly would be fetched only once the page had run and its first chart had arrived.
"""

from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route
from streamlit.web.server.starlette import starlette_app

from ui.streamlit_files import STATIC, plotly_address

_PAGES = Path(__file__).resolve().parents[1] / "pages"
_WITHOUT_PLOTLY = ("home", "em", "kmeans", "images")  # as they open
_ROOT = '<script>window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href }</script>'


def _html(page: str) -> str:
    added = _ROOT
    if page not in _WITHOUT_PLOTLY:
        added += f'<link rel="modulepreload" fetchpriority="low" href="./{plotly_address()}">'
    return (STATIC / "index.html").read_text("utf-8").replace("</head>", f"{added}</head>")


def _route(page: str) -> Route:
    async def answer(_: Request) -> HTMLResponse:
        return HTMLResponse(text, headers={"Cache-Control": "no-cache"})

    text = _html(page)
    return Route(f"/{page}", answer)


def install() -> None:
    """`st.App` takes routes too, but a server started through it opens no browser."""
    usual = starlette_app.create_streamlit_routes

    def routes(runtime: Any) -> list[Any]:
        return [*(_route(file.stem) for file in _PAGES.glob("*.py")), *usual(runtime)]

    starlette_app.create_streamlit_routes = routes
