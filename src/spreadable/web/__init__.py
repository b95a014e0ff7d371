"""The web app and its API. It only translates."""


def main() -> None:
    """The launcher that needs no terminal. Its farms are kept in the user's documents."""
    from platformdirs import user_documents_path

    from spreadable.web.server import serve

    folder = user_documents_path() / "Spreadable"
    folder.mkdir(parents=True, exist_ok=True)
    serve(folder)
