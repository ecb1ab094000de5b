"""Jobs for an agent. A world is a dictionary, and a tool looks something up or notes a choice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any, ClassVar

World = dict[str, Any]
Choices = list[tuple[str, ...]]
LEVELS = 3
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_VENUES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Willow")
_PEOPLE = ("Ada", "Bo", "Chen", "Dara", "Eli", "Femi", "Gus", "Hana", "Ivo", "Jun", "Kai", "Lena")
_TOWNS = ("Arno", "Brill", "Corve", "Dunmore", "Esk", "Fenby", "Garth", "Holt", "Irby", "Jura")
_HOURS = range(9, 17)


class BadArgument(Exception):
    """A tool was given an unknown name. The model gets the message as the tool's result."""


def one_of(given: str, known: Iterable[str], what: str) -> str:
    names = {name.casefold(): name for name in known}
    if given.strip().casefold() not in names:
        raise BadArgument(f"there is no such {what}")
    return names[given.strip().casefold()]


@dataclass
class Job(ABC):
    """The model is told the `terms`, and must find the `facts`. `tools` names its methods."""

    terms: World
    facts: World
    chosen: Choices = field(default_factory=list)
    tools: ClassVar[dict[str, tuple[str, ...]]]

    @classmethod
    def draw(cls, draw: Random, level: int, possible: bool) -> "Job":
        """Draw a job with one solution or none. The terms come first, so they give no hint."""
        terms = cls.draw_terms(draw, level)
        while True:
            job = cls(terms, cls.draw_facts(draw, level, terms))
            if len(list(job.solutions())) == int(possible):
                return job

    @staticmethod
    @abstractmethod
    def draw_terms(draw: Random, level: int) -> World: ...

    @staticmethod
    @abstractmethod
    def draw_facts(draw: Random, level: int, terms: World) -> World: ...

    @abstractmethod
    def solutions(self) -> Iterator[Choices]: ...

    def is_done(self) -> bool:
        return sorted(self.chosen) in map(sorted, self.solutions())


class Venue(Job):
    tools: ClassVar = {"list_venues": (), "inspect_venue": ("name",), "book_venue": ("name", "day")}

    @staticmethod
    def draw_terms(draw: Random, level: int) -> World:
        guests, budget = draw.randrange(40, 200, 5), draw.randrange(800, 3000, 50)
        return {"guests": guests, "budget": budget, "day": draw.choice(_DAYS)}

    @staticmethod
    def draw_facts(draw: Random, level: int, terms: World) -> World:
        return {
            name: {
                "seats": terms["guests"] + draw.randint(-20, 30),
                "price": terms["budget"] + draw.randint(-300, 200),
                "step_free": draw.random() < 0.7,
                "free_days": [day for day in _DAYS if draw.random() < 0.6],
            }
            for name in draw.sample(_VENUES, 2 + 2 * level)
        }

    def solutions(self) -> Iterator[Choices]:
        for name, venue in self.facts.items():
            fits = venue["seats"] >= self.terms["guests"] and venue["price"] <= self.terms["budget"]
            if fits and venue["step_free"] and self.terms["day"] in venue["free_days"]:
                yield [(name, self.terms["day"])]

    def list_venues(self) -> object:
        return list(self.facts)

    def inspect_venue(self, name: str) -> object:
        return self.facts[one_of(name, self.facts, "venue")]

    def book_venue(self, name: str, day: str) -> object:
        self.chosen.append((one_of(name, self.facts, "venue"), one_of(day, _DAYS, "weekday")))
        return "booked"


class Meeting(Job):
    tools: ClassVar = {"read_calendar": ("person",), "book_meeting": ("hour",)}

    @staticmethod
    def draw_terms(draw: Random, level: int) -> World:
        return {"people": ", ".join(draw.sample(_PEOPLE, 2 * level)), "hours": draw.randint(1, 2)}

    @staticmethod
    def draw_facts(draw: Random, level: int, terms: World) -> World:
        people = terms["people"].split(", ")
        # So that about one start in the day suits everyone.
        free = len(_HOURS) ** (-1 / (len(people) * terms["hours"]))
        return {person: [hour for hour in _HOURS if draw.random() > free] for person in people}

    def solutions(self) -> Iterator[Choices]:
        free = set(_HOURS).difference(*self.facts.values())
        for start in _HOURS:
            if free.issuperset(range(start, start + self.terms["hours"])):
                yield [(str(start),)]

    def read_calendar(self, person: str) -> object:
        busy = self.facts[one_of(person, self.facts, "person")]
        return {"busy": [f"{hour}:00-{hour + 1}:00" for hour in busy]}

    def book_meeting(self, hour: str) -> object:
        start = hour.strip().removesuffix(":00").removesuffix(".0").lstrip("0")
        self.chosen.append((one_of(start, map(str, _HOURS), "hour: give 9 to 16"),))
        return "booked"


class Trip(Job):
    tools: ClassVar = {"list_trains": ("town",), "buy_ticket": ("origin", "destination")}

    @staticmethod
    def draw_terms(draw: Random, level: int) -> World:
        start, end = draw.sample(_TOWNS, 2)
        return {"start": start, "end": end, "budget": (level + 1) * draw.randint(25, 35)}

    @staticmethod
    def draw_facts(draw: Random, level: int, terms: World) -> World:
        others = [town for town in _TOWNS if town not in (terms["start"], terms["end"])]
        line = [terms["start"], *draw.sample(others, 2 * level), terms["end"]]
        return {
            town: {stop: draw.randint(10, 60) for stop in sorted(line[place + 1 : place + 3])}
            for place, town in enumerate(line)
        }

    def solutions(self) -> Iterator[Choices]:
        def onward(town: str, money: int) -> Iterator[Choices]:
            if town == self.terms["end"]:
                yield []
            for stop, fare in self.facts[town].items():
                if fare <= money:
                    yield from ([(town, stop), *rest] for rest in onward(stop, money - fare))

        return onward(self.terms["start"], self.terms["budget"])

    def list_trains(self, town: str) -> object:
        return {"fares_to": self.facts[one_of(town, self.facts, "town")]}

    def buy_ticket(self, origin: str, destination: str) -> object:
        town = one_of(origin, self.facts, "town")
        self.chosen.append((town, one_of(destination, self.facts[town], "train")))
        return "bought"


KINDS: dict[str, type[Job]] = {"venue": Venue, "meeting": Meeting, "trip": Trip}
