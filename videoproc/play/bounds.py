"""When each rally starts and ends."""

import numpy as np
from numpy.typing import NDArray

from videoproc.play.exchanges import Exchange

# Short enough that one false hit at either end leaves the bounds within 3 s and 5 s of the play.
_LEAD_S, _HIDDEN_SERVE_LEAD_S = 1.3, 2.5
_MIN_TAIL_S, _TAIL_S, _MAX_TAIL_S = 1.0, 2.0, 4.5
_AFTER_LANDING_S = 1.0
_RISE_STEPS, MIN_RISE = 4, 0.4  # more than a bounce


def climbs(height: NDArray) -> NDArray:
    return height[_RISE_STEPS:] - height[:-_RISE_STEPS]


def _finish_s(exchange: Exchange) -> float:
    """Return when a rally is over: later if the shuttle flies on, as after a missed hit."""
    passage, last_s = exchange.passage, exchange.contacts[-1].time_s
    after = (passage.time_s > last_s) & (passage.time_s < last_s + _MAX_TAIL_S)
    flying = climbs(passage.shuttle[after, 1])
    flying_s = passage.time_s[after][: len(flying)][np.abs(flying) > MIN_RISE]
    return float(
        np.clip(flying_s.max(initial=0) + _AFTER_LANDING_S, last_s + _TAIL_S, last_s + _MAX_TAIL_S)
    )


def spans_s(exchanges: list[Exchange], duration_s: float) -> list[list[float]]:
    """Return each rally's start and end, which keep to the court view where they can."""
    spans: list[list[float]] = []
    for place, exchange in enumerate(exchanges):
        first_s, last_s = exchange.contacts[0].time_s, exchange.contacts[-1].time_s
        shown_s = exchange.passage.time_s
        start_s = (
            max(first_s - _LEAD_S, min(shown_s[0], first_s - 0.3))
            if exchange.served
            else first_s - _HIDDEN_SERVE_LEAD_S
        )
        if spans and start_s < spans[-1][1]:
            between_s = (exchanges[place - 1].contacts[-1].time_s + first_s) / 2
            start_s = spans[-1][1] = float(np.clip(between_s, start_s, spans[-1][1]))
        end_s = np.clip(shown_s[-1], last_s + _MIN_TAIL_S, _finish_s(exchange))
        spans.append([max(float(start_s), 0.0), min(float(end_s), duration_s)])
    return spans
