"""Asks before something is removed or is hard to take back."""

from nicegui import ui

from spreadable.web.parts.widgets import box, button, text


async def confirmed(question: str, consequence: str, action: str) -> bool:
    """Return whether the user pressed the button labelled `action`, and not Cancel."""
    with ui.context.client.content, ui.dialog() as dialog, box("card stack confirmation"):
        text(question, tag="h2")
        text(consequence, "soft")
        with box("actions"):
            button("Cancel", dialog.close)
            button(action, lambda: dialog.submit(True), main=True)
    answer = await dialog
    if not dialog.is_deleted:
        dialog.delete()
    return bool(answer)
