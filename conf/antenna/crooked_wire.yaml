# Altshuler and Linden (1997): even coverage of the sky, within half a wavelength.
bands: [{megahertz: 1600}]
impedance: 50
polarisation: right
masks: [{theta: [0, 80], varies_by: 4}]
ground: perfect
wire_radius: 0.5
width: 132.5
height: 93.7
shape: bent
wires: 7
