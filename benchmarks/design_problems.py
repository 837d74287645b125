"""Ten constrained design problems with integer, stepped or categorical variables.

Each is a function as a user would write it, with its variables in `VARIABLES`.
"""

import math

import numpy as np


def real(low, high):
    return {"low": low, "high": high}


def whole(low, high):
    return {"low": low, "high": high, "type": "int"}


def stepped(low, high, step):
    return {"low": low, "high": high, "step": step}


def one_of(*choices):
    return {"choices": list(choices)}


def result(objective, *constraints):
    return {"objective": float(objective), "constraints": [float(g) for g in constraints]}


def pressure_vessel(shell, head, radius, length):
    """Sandgren 1990."""
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return result(
        cost + shell**2 * (3.1661 * length + 19.84 * radius),
        0.0193 * radius - shell,
        0.00954 * radius - head,
        1 - math.pi * radius**2 * (length + 4 / 3 * radius) / 1_296_000,
    )


def speed_reducer(width, module, teeth, span1, span2, shaft1, shaft2):
    """Golinski 1970."""
    weight = 0.7854 * width * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
    weight += 7.4777 * (shaft1**3 + shaft2**3) - 1.508 * width * (shaft1**2 + shaft2**2)
    pitch = module * teeth
    return result(
        weight + 0.7854 * (span1 * shaft1**2 + span2 * shaft2**2),
        27 / (width * module * pitch) - 1,
        397.5 / (width * pitch**2) - 1,
        1.93 * span1**3 / (pitch * shaft1**4) - 1,
        1.93 * span2**3 / (pitch * shaft2**4) - 1,
        math.sqrt((745 * span1 / pitch) ** 2 + 16.9e6) / (110 * shaft1**3) - 1,
        math.sqrt((745 * span2 / pitch) ** 2 + 157.5e6) / (85 * shaft2**3) - 1,
        pitch / 40 - 1,
        5 * module / width - 1,
        width / (12 * module) - 1,
        (1.5 * shaft1 + 1.9) / span1 - 1,
        (1.1 * shaft2 + 1.9) / span2 - 1,
    )


def coil_spring(coils, diameter, wire):
    """Sandgren 1990, with the wire gauges from 0.207 inches up."""
    index = diameter / wire
    wahl = (4 * index - 1) / (4 * index - 4) + 0.615 / index
    stiffness = 11.5e6 * wire**4 / (8 * coils * diameter**3)
    return result(
        math.pi**2 * diameter * wire**2 * (coils + 2) / 4,
        8 * wahl * 1000 * diameter / (math.pi * wire**3) / 189_000 - 1,
        (1000 / stiffness + 1.05 * (coils + 2) * wire) / 14 - 1,
        (diameter + wire) / 3 - 1,
        1 - index / 3,
        300 / stiffness / 6 - 1,
        1 - 700 / stiffness / 1.25,
    )


# Design stress, Young's and the shear modulus, and the prices of the weld and of the bar.
MATERIALS = {
    "steel": (30e3, 30e6, 12e6, 0.1047, 0.0481),
    "iron": (8e3, 14e6, 6e6, 0.0489, 0.0224),
    "aluminium": (5e3, 10e6, 4e6, 0.5235, 0.2405),
    "brass": (8e3, 16e6, 6e6, 0.5584, 0.2566),
}


def welded_joint(sides, material, weld, length, height, width):
    """Deb and Goyal 1996."""
    strength, young, shear, weld_price, bar_price = MATERIALS[material]
    around = length + (height if sides == "four" else 0)
    moment = math.sqrt(2) * weld * length * ((weld + height) ** 2 / 4 + length**2 / 12)
    if sides == "four":
        moment += math.sqrt(2) * weld * height * ((weld + length) ** 2 / 4 + height**2 / 12)
    radius = math.hypot(length, weld + height) / 2
    direct, torsion = (
        6000 / (math.sqrt(2) * weld * around),
        6000 * (14 + length / 2) * radius / moment,
    )
    stress = math.sqrt(direct**2 + torsion**2 + direct * torsion * length / radius)
    buckling = 4.013 * height * width**3 * math.sqrt(young * shear) / (6 * 14**2)
    buckling *= 1 - height / 56 * math.sqrt(young / shear)
    return result(
        (1 + weld_price) * weld**2 * around + bar_price * height * width * (14 + length),
        stress / (0.577 * strength) - 1,
        6 * 6000 * 14 / (width * height**2) / strength - 1,
        1 - buckling / 6000,
        4 * 6000 * 14**3 / (young * height**3 * width) / 0.25 - 1,
    )


def concrete_beam(steel, width, depth):
    """Amir and Hasegawa 1989."""
    return result(
        29.4 * steel + 0.6 * width * depth,
        width / depth / 4 - 1,
        (180 + 7.375 * steel**2 / depth) / (steel * width) - 1,
    )


def stepped_cantilever(**sizes):
    """Thanedar and Vanderplaats 1995."""
    width, height = (np.array([sizes[f"{k}{n}"] for n in range(1, 6)], float) for k in "bh")
    stress = 6 * 50_000 * 100 * np.arange(5, 0, -1) / (width * height**2)
    deflection = 50_000 * 100**3 / (3 * 2e7) * ([61, 37, 19, 7, 1] @ (12 / (width * height**3)))
    limits = *(stress / 14_000 - 1), deflection / 2.7 - 1, *(height / width / 20 - 1)
    return result(100 * width @ height, *limits)


def clutch_brake(inner, outer, thickness, force, surfaces):
    """Osyczka 2002."""
    area = math.pi * (outer**2 - inner**2)
    radius = 2 / 3 * (outer**3 - inner**3) / (outer**2 - inner**2)
    torque, speed = 0.5 * force * surfaces * radius / 1000, math.pi * radius * 250 / 30_000
    return result(
        area * thickness * (surfaces + 1) * 7.8e-6,
        1 - (outer - inner) / 20,
        (surfaces + 1) * (thickness + 0.5) / 30 - 1,
        force / area - 1,
        force / area * speed / 10 - 1,
        55 * math.pi * 250 / 30 / (torque + 3) / 15 - 1,
        1 - torque / 60,
    )


def process_synthesis(x1, x2, x3, y1, y2, y3, y4):
    """Yuan, Zhang, Pibouleau and Domenech 1988."""
    cost = (y1 - 1) ** 2 + (y2 - 2) ** 2 + (y3 - 1) ** 2 - math.log(y4 + 1)
    return result(
        cost + (x1 - 1) ** 2 + (x2 - 2) ** 2 + (x3 - 3) ** 2,
        x1 + x2 + x3 + y1 + y2 + y3 - 5,
        y3**2 + x1**2 + x2**2 + x3**2 - 5.5,
        x1 + y1 - 1.2,
        x2 + y2 - 1.8,
        x3 + y3 - 2.5,
        x1 + y4 - 1.2,
        y2**2 + x2**2 - 1.64,
        y3**2 + x3**2 - 4.25,
        y2**2 + x3**2 - 4.64,
    )


def bracket(width, thickness, bolts, material):
    """The model of examples/own/model.py, with a thickness that has no logarithmic scale."""
    price, strength = {"steel": (1, 250), "aluminium": (2.6, 190), "oak": (0.3, 12)}[material]
    return result(
        price * width * thickness / 100 + 0.4 * bolts,
        6 * 2000 * 80 / (width * thickness**2) / strength - 1,
        2000 / bolts / 600 - 1,
        12 * bolts / width - 1,
    )


def heat_sink(height, length, thickness, gap, base, airflow, fins, rows, material):
    """The model of examples/own/simulator.py."""
    conductivity, density = {"aluminium": (205, 2.7), "copper": (390, 8.9)}[material]
    efficiency = 1 / (1 + height**2 / (40 * conductivity * thickness))
    cooling = fins * rows * height * length / 5e5 * efficiency * 12 * airflow**0.8 * min(1, gap / 2)
    width = fins * (thickness + gap)
    return result(
        density * (fins * rows * height * thickness + width * base) * length / 1000,
        (25 + 60 / (cooling + 0.02 * base)) / 85 - 1,
        width / 100 - 1,
        airflow**2 / gap / 8 - 1,
    )


SIXTEENTHS = stepped(0.0625, 2, 0.0625)
VARIABLES = {
    "pressure_vessel": {
        **dict.fromkeys(("shell", "head"), stepped(0.0625, 6.1875, 0.0625)),
        **dict.fromkeys(("radius", "length"), real(10, 200)),
    },
    "speed_reducer": {
        "width": real(2.6, 3.6),
        "module": real(0.7, 0.8),
        "teeth": whole(17, 28),
        **dict.fromkeys(("span1", "span2"), real(7.3, 8.3)),
        "shaft1": real(2.9, 3.9),
        "shaft2": real(5, 5.5),
    },
    "coil_spring": {
        "coils": whole(1, 70),
        "diameter": real(0.6, 3),
        "wire": one_of(0.207, 0.225, 0.244, 0.263, 0.283, 0.307, 0.331, 0.362, 0.394, 0.4375, 0.5),
    },
    "welded_joint": {
        "sides": one_of("two", "four"),
        "material": one_of("brass", "steel", "aluminium", "iron"),
        "weld": SIXTEENTHS,
        "length": real(0.1, 20),
        "height": stepped(2, 20, 0.0625),
        "width": SIXTEENTHS,
    },
    "concrete_beam": {
        "steel": one_of(6.0, 6.16, 6.32, 6.6, 7.0, 7.11, 7.2, 7.8, 7.9, 8.0, 8.4),
        "width": whole(28, 40),
        "depth": real(5, 10),
    },
    "stepped_cantilever": {
        "b1": whole(1, 5),
        "h1": whole(30, 65),
        **dict.fromkeys(("b2", "b3"), one_of(2.4, 2.6, 2.8, 3.1)),
        **dict.fromkeys(("h2", "h3"), stepped(45, 60, 5)),
        **dict.fromkeys(("b4", "b5"), real(1, 5)),
        **dict.fromkeys(("h4", "h5"), real(30, 65)),
    },
    "clutch_brake": {
        "inner": whole(60, 80),
        "outer": whole(90, 110),
        "thickness": stepped(1, 3, 0.5),
        "force": stepped(600, 1000, 10),
        "surfaces": whole(2, 9),
    },
    "process_synthesis": {
        "x1": real(0, 1.2),
        "x2": real(0, 1.8),
        "x3": real(0, 2.5),
        **dict.fromkeys(("y1", "y2", "y3", "y4"), whole(0, 1)),
    },
    "bracket": {
        "width": real(20, 120),
        "thickness": real(1, 40),
        "bolts": whole(2, 12),
        "material": one_of("steel", "aluminium", "oak"),
    },
    "heat_sink": {
        "height": real(5, 60),
        "length": real(20, 150),
        "thickness": real(0.3, 3),
        "gap": real(0.5, 8),
        "base": real(1, 10),
        "airflow": real(0.5, 6),
        "fins": whole(4, 40),
        "rows": whole(1, 4),
        "material": one_of("aluminium", "copper"),
    },
}
