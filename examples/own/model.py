"""The cheapest bolted bracket that carries 2 kN."""

PRICE = {"steel": 1.0, "aluminium": 2.6, "oak": 0.3}
STRENGTH = {"steel": 250.0, "aluminium": 190.0, "oak": 12.0}


def cost(width, thickness, bolts, material):
    stress = 6 * 2000 * 80 / (width * thickness**2)
    return {
        "objective": PRICE[material] * width * thickness / 100 + 0.4 * bolts,
        "constraints": {
            "stress": stress / STRENGTH[material] - 1,
            "bolt_load": 2000 / bolts / 600 - 1,
            "bolts_fit": 12 * bolts / width - 1,
        },
        "stress_mpa": stress,
    }
