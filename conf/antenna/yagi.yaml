# Six elements for the 2 m band, on a boom of 1.9 m.
bands: [{megahertz: 145, vswr: 1.5}]
impedance: 50
polarisation: total
masks: [{theta: [90, 90], phi: [0, 0], at_least: 11.18}]
ground: none
wire_radius: 5
width: 1200
height: 1900
shape: yagi
wires: 6
