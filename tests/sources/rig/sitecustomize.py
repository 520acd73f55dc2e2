"""Python imports this at start-up when the folder is on PYTHONPATH."""

import software_camera

software_camera.install()
