"""The `handcue` command. Each command imports what is heavy only when it runs."""


def main() -> None:
    from handcue.cli.app import app
    from handcue.cli.errors import run

    run(app)
