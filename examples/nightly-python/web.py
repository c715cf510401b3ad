"""Four nightly jobs in a diamond. Each could be another team's program, in any language."""

import sys
from pathlib import Path

from attacca import YESTERDAY, Client, Job, Schedule, Worker


class Table(Job):
    """What the four have in common: they add up a number for each of 20 shops."""

    size = 5
    schedule = Schedule("0 2 * * *", "Europe/Paris", partition=YESTERDAY)

    def split(self, ctx):
        return range(20)

    def reduce(self, ctx, parts):
        return sum(parts)


class Orders(Table):
    def process(self, ctx, shops):
        correction = Path(f"orders-{ctx.partition}.txt")
        return len(shops) * (int(correction.read_text()) if correction.exists() else 100)


class Revenue(Table):
    upstream = ("orders",)

    def process(self, ctx, shops):
        return len(shops) * ctx.upstream("orders")


class Forecast(Table):
    upstream = ("orders",)

    def process(self, ctx, shops):
        return len(shops) * (ctx.upstream("orders") + 50)


class Report(Table):
    upstream = ("revenue", "forecast")

    def process(self, ctx, shops):
        return len(shops) * (ctx.upstream("revenue") + ctx.upstream("forecast"))


if __name__ == "__main__":
    Worker(Client(sys.argv[1]), Orders, Revenue, Forecast, Report).run()
