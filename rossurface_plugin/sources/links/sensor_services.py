"""The sensor's run and halt services: `std_srvs/Empty`, or `Trigger`, which reports back."""

import asyncio

from ...events import Notice
from .event_queue import EventQueue
from .rosbridge_connection import Connection

_ANSWER_WAIT_S = 2.5
_RETRY_S = 5.0


async def keep_asking_to_run(connection: Connection, service: str, event_queue: EventQueue) -> None:
    """The driver may come up after rosbridge does."""
    while True:
        failure = await _call(connection, service)
        text = f"The run service {service} {failure}. Check its name, and the sensor's driver."
        event_queue.put(Notice(event_queue.now(), text if failure else "", kind="run service"))
        if not failure:
            return
        await asyncio.sleep(_RETRY_S)


async def halt(connection: Connection | None, service: str, event_queue: EventQueue) -> None:
    is_up = connection is not None and connection.is_alive
    failure = await _call(connection, service) if connection and is_up else "is out of reach"
    text = f"The halt service {service} {failure}, so the sensor may still be running."
    event_queue.put(Notice(event_queue.now(), text if failure else "", kind="halt service"))


async def _call(connection: Connection, service: str) -> str:
    """Returns what went wrong, or an empty string."""
    reply = connection.call(service)
    await asyncio.wait([reply], timeout=_ANSWER_WAIT_S)
    if not reply.done():
        return "does not answer"
    if (values := reply.result()) is None:
        return "failed or does not exist"
    if values.get("success") is False:
        return f"refused ({str(values.get('message'))[:120]!r})"
    return ""
