"""The address at which a browser gets frames. A run of the page would take several times as long."""

import json
import logging
from functools import cache, partial

import anyio
import anyio.to_thread
from starlette.requests import Request
from starlette.responses import Response

from ridelens.data import interest
from ridelens.data.interest import Interest, NeedsPass, Superseded
from ridelens.ui import screen as screens
from ridelens.ui import state
from ridelens.ui.screen import HANDOVER_SECONDS, Screen

THREADS = {True: 1, False: 4}
"""For all browsers together: for frames made ahead, and for those under a hand."""
# Compressing a frame takes longer than sending it.
HEADERS = {"Cache-Control": "no-store", "Content-Encoding": "identity"}


@cache
def _limiter(is_ahead: bool) -> anyio.CapacityLimiter:
    return anyio.CapacityLimiter(THREADS[is_ahead])


async def frame(request: Request) -> Response:
    asked = request.query_params
    screen = screens.by_token.get(asked.get("page", ""))
    if not screen or not screen.result_of:
        return Response(status_code=404)
    wanted, is_ahead = Interest(), "control" in asked and "move" not in asked
    # A choice begins a run of its own, which wants the same as its frame.
    is_dragged = asked.get("control") in screen.sliders and asked.get("move", "").isdecimal()
    if is_dragged and int(asked["move"]) > screen.turn:
        screen.run.withdraw()

    async def withdraw_on_leaving() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        wanted.withdraw()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(withdraw_on_leaving)
        while is_ahead and not screen.run.is_withdrawn and wanted.is_wanted:
            await anyio.sleep(HANDOVER_SECONDS / 5)
        if is_ahead:
            screen.ahead = wanted
        make = partial(_answer, screen, dict(asked), wanted, is_ahead)
        answer = await anyio.to_thread.run_sync(make, limiter=_limiter(is_ahead))
        tasks.cancel_scope.cancel()
    return answer


def _answer(screen: Screen, asked: dict[str, str], wanted: Interest, is_ahead: bool) -> Response:
    values = dict(screen.values)
    try:
        if "control" in asked:
            with state.trying(values):
                (screen.sliders | screen.choices)[asked["control"]](json.loads(asked["at"]))
    except (LookupError, TypeError, ValueError):
        return Response(status_code=404)
    try:
        with interest.serving(wanted):
            interest.check()
            made = screen.frame(values, asked.get("slots", "").split(","), not is_ahead)
    except Superseded:
        return Response(status_code=409)
    except NeedsPass:
        made = {}
    except Exception:
        logging.getLogger(__name__).exception("A frame failed")
        return Response(status_code=500)
    finally:
        # Work that the frame joined and did not wait for would otherwise be wanted for good.
        wanted.withdraw(HANDOVER_SECONDS)
    return Response(json.dumps(made), headers=HEADERS, media_type="application/json")
