"""Reads the meters of 30,000 sites each night. Run it on every machine, or with a date for that night alone."""

import sys

from attacca import YESTERDAY, Client, Job, Schedule, Worker


class Nightly(Job):
    name = "python_nightly"
    size = 60
    schedule = Schedule("0 2 * * *", "Europe/Paris", partition=YESTERDAY)

    def split(self, ctx):
        return range(1, 30_001)

    def process(self, ctx, sites):
        return sum(site % 100 for site in sites)  # stands in for reading each meter on ctx.partition

    def reduce(self, ctx, parts):
        return sum(parts)


if __name__ == "__main__":
    client = Client(sys.argv[1])
    if len(sys.argv) == 2:
        Worker(client, Nightly).run()
    else:
        with Worker(client, Nightly):
            print(f"{sys.argv[2]}: 30000 sites used {client.run(Nightly, partition=sys.argv[2])} kWh")
