"""The running table of results. At four seats par is 25%, so it counts who finished ahead."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

_PRIOR_MEETINGS = 4  # half of them won
_MET, _AHEAD = "league_met", "league_ahead"


def meeting(learner: str, opponent: str, is_ahead: bool) -> dict[str, int]:
    """One meeting, as counts for a tally."""
    return {f"{_MET}/{learner}/{opponent}": 1, f"{_AHEAD}/{learner}/{opponent}": int(is_ahead)}


def meetings_in(tally: Mapping[str, int]) -> Iterator[tuple[str, str, int, int]]:
    """Each learner and opponent, how often they met, and how often the learner was ahead."""
    for key, met in tally.items():
        if key.startswith(f"{_MET}/"):
            _, learner, opponent = key.split("/", 2)
            yield learner, opponent, met, tally.get(f"{_AHEAD}/{learner}/{opponent}", 0)


@dataclass
class Results:
    """By learner and opponent: meetings, and finishes ahead. Both fade as more are added."""

    counts: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)

    def add(self, learner: str, opponent: str, met: int, ahead: int, memory: int) -> None:
        row, kept = self.counts.setdefault(learner, {}), math.exp(-met / memory)
        before = row.get(opponent, (0.0, 0.0))
        row[opponent] = kept * before[0] + met, kept * before[1] + ahead

    def rate(self, learner: str, opponents: Iterable[str]) -> float:
        """Of finishing ahead of some opponents, taken together. Until they have met, a half."""
        row = self.counts.get(learner, {})
        met, ahead = map(sum, zip((0, 0), *(row[n] for n in opponents if n in row), strict=True))
        return (ahead + _PRIOR_MEETINGS / 2) / (met + _PRIOR_MEETINGS)

    def forget(self, name: str) -> None:
        self.counts.pop(name, None)
        for row in self.counts.values():
            row.pop(name, None)
