"""The web app and its routes for other programs. It calls `api`, and draws what that returns."""


def main() -> None:
    """Start the app with no terminal, keeping its farms in the user's documents."""
    from platformdirs import user_documents_path

    from spreadable.web.server import serve

    folder = user_documents_path() / "Spreadable"
    folder.mkdir(parents=True, exist_ok=True)
    serve(folder)
