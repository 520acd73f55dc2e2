"""Swipe to turn slides. Usage: python slide_remote.py [URL]"""

import sys

from handcue_client import Client

STEPS = {"swipe_left": 1, "swipe_right": -1}

slide = 1
for gesture in Client(*sys.argv[1:]).gestures(*STEPS):
    slide = max(slide + STEPS[gesture.label], 1)
    print(f"slide {slide}", flush=True)
