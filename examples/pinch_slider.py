"""Pinch and move sideways to set a volume. Usage: python pinch_slider.py [URL]"""

import asyncio
import sys

from handcue_client import AsyncClient


async def main() -> None:
    async for hand in AsyncClient(*sys.argv[1:]).hands():
        if hand.pinch > 0.8:
            print(f"volume {hand.pointer[0]:.0%}", flush=True)


asyncio.run(main())
