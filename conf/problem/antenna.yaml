plugin:
  target: evorun.problems.antenna.problem:Antenna
  summary: A wire antenna that meets a specification, on NEC-2
  spaces: [reals]
  offers: [wires]
  prefers: {algorithm: cmaes}

preset: st5  # or crooked_wire, yagi; it fills in whatever is null below
bands: null  # such as [{megahertz: 2450, vswr: 1.5}]
impedance: null  # of the feed line, in ohms
polarisation: null  # right, left, vertical, horizontal or total
masks: null  # such as [{theta: [40, 80], phi: [0, 360], at_least: 0}]; or at_most, varies_by
ground: null  # perfect or none
wire_radius: null  # mm
width: null  # mm: the diameter, or a Yagi's longest element
height: null  # mm: or a Yagi's boom
shape: null  # bent, fed at the ground; or yagi
wires: null  # straight pieces, or elements
trade_off: false  # true makes the margins of gain and of match two objectives
