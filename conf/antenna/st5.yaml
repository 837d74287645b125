# NASA's Space Technology 5 (Hornby, Lohn and Linden 2011).
bands: [{megahertz: 7209.125, vswr: 1.5}, {megahertz: 8470, vswr: 1.2}]
impedance: 50
polarisation: right
masks: [{theta: [40, 80], at_least: 0}, {theta: [0, 40], at_least: -5}]
ground: perfect
wire_radius: 0.23
width: 152.4
height: 152.4
shape: bent
wires: 9
