// Keeps an unsaved entry in the browser, so that a dropped connection or a closed tab loses nothing.
// A box marked data-draft="FACT", inside an element marked data-drafts="KEY", is kept even while the server is away.
const drafts = {
  read: (key) => JSON.parse(localStorage.getItem(key)),
  drop: (key) => localStorage.removeItem(key),

  keep(key, facts) {
    const form = document.querySelector(`[data-drafts="${key}"]`);
    for (const box of form.querySelectorAll("input[data-draft]")) facts[box.dataset.draft] = box.value;
    localStorage.setItem(key, JSON.stringify(facts));
  },

  // What the form held when the server last spoke, for a draft that begins after that.
  known: {},
};

addEventListener("input", ({ target }) => {
  const key = target.dataset.draft && target.closest("[data-drafts]")?.dataset.drafts;
  if (key) drafts.keep(key, { ...drafts.known });
});
