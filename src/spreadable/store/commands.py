"""Commands in messages."""


def command(verb: str, farm: object, rest: str) -> str:
    """A command that can be pasted into a shell, on Windows too."""
    name = f'"{farm}"' if " " in str(farm) else farm
    return f"spreadable {verb} {name} {rest}"
