"""A large generated sheet, and questions over it."""

import csv
import random
from datetime import date, timedelta
from io import StringIO

_ITEMS = ("Pump", "Valve", "Compressor", "Conveyor belt", "Forklift", "Boiler", "Air filter", "Scale")
_DEPOTS = ("Aldergrove", "Brackwater", "Cinderford", "Dunmarrow", "Eastholm", "Fernhollow", "Greywick")
_STATES = ("Open", "Closed", "Waiting for parts", "Cancelled")
_FIRST_NAMES = ("Ada", "Bruno", "Carmen", "Dara", "Elio", "Farah", "Gil", "Hana", "Ivo", "Jude")
_SURNAMES = ("Abreu", "Brandt", "Costa", "Dunn", "Eze", "Falk", "Gomes", "Haas", "Ito", "Joly")
_QUESTIONS = (
    "What is the total cost of the work orders in {depot} for a {item}?",
    "How many work orders of {person} are cancelled?",
    "Who is the technician of WO-{number}?",
    "Which work order in {depot} of {person} has the highest cost?",
    "Which work orders of {person} in {depot} cost more than {amount}?",
)


def work_orders(rows: int) -> bytes:
    draw, file = random.Random(0), StringIO()
    writer = csv.writer(file)
    writer.writerow(["Work order", "Item", "Depot", "Technician", "Status", "Cost (USD)", "Hours", "Opened"])
    for number in range(rows):
        described = [draw.choice(_ITEMS), draw.choice(_DEPOTS), _person(draw), draw.choice(_STATES)]
        figures = [f"{draw.uniform(20, 9000):.2f}", draw.randint(1, 40)]
        opened = date(2022, 1, 1) + timedelta(draw.randrange(1400))
        writer.writerow([f"WO-{100_000 + number}", *described, *figures, opened])
    return file.getvalue().encode()


def questions(rows: int, count: int) -> list[str]:
    draw = random.Random(1)
    return [
        _QUESTIONS[number % len(_QUESTIONS)].format(
            depot=draw.choice(_DEPOTS),
            item=draw.choice(_ITEMS).lower(),
            person=_person(draw),
            number=100_000 + draw.randrange(rows),
            amount=draw.randrange(8000, 8900),
        )
        for number in range(count)
    ]


def _person(draw: random.Random) -> str:
    return f"{draw.choice(_FIRST_NAMES)} {draw.choice(_SURNAMES)}"
