"""From one submitted folder to its scores. Runs without nbgrader, as it must on Gradescope."""
