"""A picker walks under a row of trees and catches the apples that fall."""

from dataclasses import asdict, dataclass, field

WIDTH, HEIGHT, MOST_MISSED = 12, 8, 20


@dataclass
class Orchard:
    random: int
    picker: int = WIDTH // 2
    apples: list = field(default_factory=list)
    score: int = 0
    missed: int = 0


def roll(game, sides):
    game.random = (game.random * 1664525 + 1013904223) % 2**32
    return (game.random >> 16) % sides


def init(setup):
    return Orchard(random=setup["seed"])


def step(game, input):
    game.picker = min(max(game.picker + input["walk"], 0), WIDTH - 1)
    if input["shake"] or roll(game, 6) == 0:
        game.apples.append({"x": roll(game, WIDTH), "y": 0})
    for apple in game.apples:
        apple["y"] += 1
        if apple["y"] == HEIGHT and abs(apple["x"] - game.picker) <= 1:
            game.score += 1
        elif apple["y"] == HEIGHT:
            game.missed += 1
    game.apples = [apple for apple in game.apples if apple["y"] < HEIGHT]


# The hooks below are optional.


def over(game):
    return game.missed >= MOST_MISSED


def save(game):
    return asdict(game)


def load(saved):
    return Orchard(**saved)


def invariant(game):
    assert 0 <= game.picker < WIDTH, "the picker left the orchard"


def draw(game):
    sky = {"kind": "rect", "x": 0, "y": 0, "w": WIDTH, "h": HEIGHT + 1, "color": "#232"}
    basket = {"kind": "rect", "x": game.picker - 1, "y": HEIGHT, "w": 3, "h": 1, "color": "tan"}
    apples = [{"kind": "circle", "x": a["x"] + 0.5, "y": a["y"], "r": 0.4, "color": "red"} for a in game.apples]
    return [sky, basket, *apples]
