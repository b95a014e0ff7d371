"""The cab's pages in Spanish. The translation is model-written."""

from nicegui import app, ui

from spreadable.api.screens.log_views import NO_ACRES, NO_AMOUNT, NOT_YET

_WORDS = {
    "Today": "Hoy",
    "Record a load": "Anotar una carga",
    "Record an application": "Anotar una aplicación",
    "Save to the log": "Guardar en el registro",
    "Save the correction": "Guardar la corrección",
    "Before you save": "Antes de guardar",
    "Choose the field and the date. You will see the verdict before you save.": (
        "Elija el campo y la fecha. Verá el resultado antes de guardar."
    ),
    "A record is what happened, so this can be saved all the same.": (
        "El registro dice lo que pasó, así que puede guardarlo de todos modos."
    ),
    "This entry was not saved. Check it, and save it.": "Esta anotación no se guardó. Revísela y guárdela.",
    "This entry may have been saved: the log has gained one for that field and day. Look below before you save.": (
        "Puede que ya se haya guardado: hay una nueva para ese campo y ese día. Mire abajo antes de guardar."
    ),
    "The reasons are in English only. If in doubt, ask the farm before the next load.": (
        "Los motivos están solo en inglés. Si tiene dudas, pregunte a la granja antes de la próxima carga."
    ),
    "Give the field and the date, and correct what is marked in the form.": (
        "Indique el campo y la fecha, y corrija lo que está marcado."
    ),
    "Nothing has been changed. Change what is wrong, or press Cancel.": (
        "No ha cambiado nada. Cambie lo que está mal, o pulse Cancelar."
    ),
    "The log keeps the reason for every change.": "El registro guarda el motivo de cada cambio.",
    "It went on at": "Se aplicó a",
    "Save it as it is?": "¿Guardarla así?",
    NOT_YET: "Ese día aún no ha llegado.",
    NO_AMOUNT: "No dice cuánto se aplicó, y eso puede cerrar el campo a más estiércol.",
    NO_ACRES: "No dice cuántos acres se cubrieron, y eso puede cerrar el campo a más estiércol.",
    "Save it": "Guardarla",
    "Saved": "Guardado",
    "Correct": "Corregir",
    "Order": "Orden",
    "Newest first": "Primero las más nuevas",
    "By field": "Por campo",
    "Largest amount first": "Primero la mayor cantidad",
    "Show withdrawn entries": "Mostrar las retiradas",
    "Throw it away": "Descartarla",
    "Weather, frost and more": "Tiempo, helada y más",
    "Entries": "Anotaciones",
    "Search": "Buscar",
    "Reason": "Motivo",
    "Withdraw": "Retirar",
    "Cancel": "Cancelar",
    "Field": "Campo",
    "Date": "Fecha",
    "Time": "Hora",
    "Rate": "Dosis",
    "Amount": "Cantidad",
    "Unit": "Unidad",
    "Loads": "Cargas",
    "loads": "cargas",
    "gal in all": "gal en total",
    "ton in all": "ton en total",
    "Tanker size": "Tamaño del tanque",
    "Load size": "Tamaño de la carga",
    "Acres covered": "Acres cubiertos",
    "Method": "Método",
    "surface": "en la superficie",
    "incorporated": "incorporado",
    "injected": "inyectado",
    "stacked": "apilado",
    "grazed": "pastoreo",
    "Depth": "Profundidad",
    "Tilled in after": "Incorporado tras",
    "Pre-tillage": "Labranza previa",
    "Liquid manure": "Estiércol líquido",
    "Solid manure": "Estiércol sólido",
    "Process wastewater": "Agua residual de proceso",
    "Ground": "Suelo",
    "The ground today": "El suelo hoy",
    "Frozen": "Congelado",
    "Snow depth": "Profundidad de la nieve",
    "Saturated": "Saturado",
    "Melting off": "Escurre el deshielo",
    "dry": "seco",
    "wet": "húmedo",
    "saturated": "saturado",
    "frozen": "congelado",
    "snow covered": "con nieve",
    "Rain forecast, 24 h": "Lluvia prevista, 24 h",
    "Weather now": "Tiempo ahora",
    "Weather, 24 h before": "Tiempo, 24 h antes",
    "Weather, 24 h after": "Tiempo, 24 h después",
    "Frozen ground": "Suelo congelado",
    "Snow": "Nieve",
    "Driver": "Conductor",
    "Notes": "Notas",
    "Approved emergency": "Emergencia aprobada",
    "yes": "sí",
    "Look at the ground, and say how it is.": "Mire el suelo y diga cómo está.",
    "Correct what is marked in red.": "Corrija lo que está marcado en rojo.",
    "Closed today": "Cerrados hoy",
    "Map": "Mapa",
    "Find a field": "Buscar un campo",
    "This is not for today.": "Esto no es para hoy.",
    "No job yet": "Aún no hay trabajo",
    "Describe it below, or keep a plan.": "Descríbalo abajo, o guarde un plan.",
    "Use the job below": "Usar el trabajo de abajo",
    "Nothing is due": "No hay nada pendiente",
    "The kept plan has no pass for this time of year.": "El plan guardado no tiene aplicaciones para esta época.",
    "See the next pass": "Ver la próxima",
    "Job sheets": "Hojas de trabajo",
    "The job": "El trabajo",
    "The kept plan": "El plan guardado",
    "This job": "Este trabajo",
    "Every field": "Todos los campos",
    "allowed": "permitido",
    "partly allowed": "permitido en parte",
    "prohibited": "prohibido",
    "cannot tell": "no se sabe",
}


def choose(language: str | None) -> None:
    """Word the rest of this page in "en" or "es". With neither, the browser's first language decides."""
    wanted = language or ui.context.client.request.headers.get("accept-language", "")
    app.storage.client["spanish"] = wanted.startswith("es")


def is_chosen() -> bool:
    return bool(app.storage.client.get("spanish"))


def say(english: str) -> str:
    """Return a label in the page's language, or in English if it has no translation."""
    return _WORDS.get(english, english) if is_chosen() else english
