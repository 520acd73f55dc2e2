"""Sends published events to other systems: MQTT, OSC and the keyboard."""
