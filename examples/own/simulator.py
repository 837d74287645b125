"""A mock simulator of a heat sink. It reads a design as JSON, and prints its result as JSON.

Like a real one it is unreliable: one run in twenty fails, and one in two hundred hangs.
"""

import json
import random
import sys
import time

design = json.load(sys.stdin)
luck = random.random()
if luck < 0.05:
    sys.exit("solver: the mesh did not converge")
if luck < 0.055:
    time.sleep(3600)

conductivity, density = {"aluminium": (205, 2.7), "copper": (390, 8.9)}[design["material"]]
fins = design["fins"] * design["rows"]
area = fins * design["height"] * design["length"] / 5e5
efficiency = 1 / (1 + design["height"] ** 2 / (40 * conductivity * design["thickness"]))
cooling = area * efficiency * 12 * design["airflow"] ** 0.8 * min(1, design["gap"] / 2)
temperature = 25 + 60 / (cooling + 0.02 * design["base"])
width = design["fins"] * (design["thickness"] + design["gap"])
volume = (fins * design["height"] * design["thickness"] + width * design["base"]) * design["length"]
constraints = {
    "temperature": temperature / 85 - 1,
    "width": width / 100 - 1,
    "noise": design["airflow"] ** 2 / design["gap"] / 8 - 1,
}
print("solved")
print(json.dumps({"objective": density * volume / 1000, "constraints": constraints}))
