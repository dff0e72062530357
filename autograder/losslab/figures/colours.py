"""Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness."""

BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
RED, PURPLE, SKY = "#D55E00", "#CC79A7", "#56B4E9"
GREY, INK = "#8A8A8A", "#222222"
LIT, BIAS, PLAIN = "#F7CF7A", "#DDDDDD", "white"  # cells of a drawn matrix
