// The farm, the job and the language are in the address. Every link within the app takes them along, unless it names a farm itself.
const address = {
  // Changes some of the address's parameters, with no reload. Null takes one out.
  put(parameters) {
    const here = new URL(location);
    for (const [name, value] of Object.entries(parameters)) {
      value === null ? here.searchParams.delete(name) : here.searchParams.set(name, value);
    }
    history.replaceState(history.state, "", here);
  },

  carry(event) {
    const link = event.composedPath().find((each) => each instanceof HTMLAnchorElement);
    if (!link?.getAttribute("href")?.startsWith("/")) return;
    if (link.dataset.carried !== link.getAttribute("href")) link.dataset.plain = link.getAttribute("href");
    const there = new URL(link.dataset.plain, location);
    if (there.searchParams.has("farm")) return;
    for (const [name, value] of new URL(location).searchParams) {
      if (/^(farm$|lang$|job\.)/.test(name) && !there.searchParams.has(name)) there.searchParams.set(name, value);
    }
    link.setAttribute("href", (link.dataset.carried = there.pathname + there.search + there.hash));
  },
};

for (const name of ["click", "auxclick", "contextmenu"]) addEventListener(name, address.carry, { capture: true });
