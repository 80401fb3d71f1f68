"""Post one alert to a web address, without holding up whoever asked."""

import threading
import time
from typing import Any

WAIT_SECONDS = 10


class Delivery:
    def __init__(self, address: str, content: dict[str, Any]) -> None:
        self._outcome: str | None = None
        self._deadline = time.monotonic() + WAIT_SECONDS
        threading.Thread(target=self._post, args=(address, content), daemon=True).start()

    @property
    def failure(self) -> str | None:
        """None while it is under way, '' once it has arrived, and else the cause. That never holds the
        address, which is often a secret."""
        if self._outcome is None and time.monotonic() > self._deadline:
            return f"no answer within {WAIT_SECONDS} s"
        return self._outcome

    def _post(self, address: str, content: dict[str, Any]) -> None:
        import requests

        options: dict[str, Any] = {"allow_redirects": False, "stream": True}
        try:
            with requests.post(
                address, json=content, timeout=2 * WAIT_SECONDS, **options
            ) as answer:
                status = answer.status_code
            self._outcome = "" if 200 <= status < 300 else f"the receiver answered {status}"
        except requests.exceptions.SSLError:
            self._outcome = "the receiver's certificate is not trusted"
        except (requests.RequestException, ValueError):
            self._outcome = "the receiver could not be reached"
