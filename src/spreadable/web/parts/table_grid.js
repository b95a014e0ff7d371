// A table whose cells are boxes. What is typed stays in its box until the server has stored it.
const NEW = "new";
const PAGE = 30;
const NARROW = 704;
const inOrder = new Intl.Collator("en", { numeric: true, sensitivity: "base" }).compare;
const figureIn = (cell) => parseFloat(cell.replace(/[^\d.-]+/g, (part) => (part === "," ? "" : " ")));

export default {
  template: `
    <div class="grid" :class="{ cards: cards || $q.screen.width < ${NARROW} }">
      <div class="grid-tools">
        <button v-if="!adding" class="solid" @click="open">+ Add {{ thing }}</button>
        <input v-if="rows.length > 8" v-model="search" type="search" placeholder="Search" aria-label="Search the rows">
        <select v-if="others.length" aria-label="Show another column" value="" @change="reveal">
          <option value="">More columns</option>
          <option v-for="each in others" :value="each.name">{{ title(each) }}</option>
        </select>
        <select v-if="rows.length > 1" class="sorter" aria-label="Sort by" v-model="sortedBy">
          <option value="">Sort by…</option>
          <option v-for="each in shown" :value="each.name">{{ title(each) }}</option>
        </select>
      </div>
      <div class="grid-scroll"><table>
        <thead><tr>
          <th v-for="each in shown" :class="each.holds" :aria-sort="sortedBy !== each.name ? null : descending ? 'descending' : 'ascending'">
            <button @click="sort(each.name)">{{ each.heading }} <small>{{ each.unit }}</small></button>
          </th>
          <th class="end"></th>
        </tr></thead>
        <tbody v-for="row in page" :key="row.number" v-memo="[appearance(row), shown]" @pointerover="pointedAt = row.number"
            :class="{ fresh: row.number === '${NEW}', 'in-hand': row.number === looking }"
            :aria-label="name(row)" @focusin="staying || look(row)" @click="look(row)">
          <tr>
            <td v-for="each in shown" :key="each.name" :data-name="each.name"
                :class="[each.holds, { unused: isUnused(row, each), unfilled: !text(row, each.name) }]">
              <label>
                <span>{{ each.heading }} <small>{{ unit(row, each) }}</small></span>
                <select v-if="each.holds === 'choice'" v-bind="box(row, each)" @change="type(row, each, $event); save(row, each)">
                  <option value="">{{ row.implied[each.name] }}</option>
                  <option v-for="option in options(row, each)" :key="option" :value="option">{{ option }}</option>
                </select>
                <input v-else v-bind="box(row, each)" autocomplete="off" :placeholder="hint(row, each)"
                  :list="each.options.length ? listOf(each) : null" @input="type(row, each, $event)" @blur="save(row, each)"
                  @keydown.enter="enter(row, each, $event)" @keydown.esc.stop="forget(row.number, each.name)">
              </label>
            </td>
            <td class="end">
              <template v-if="row.number === '${NEW}'">
                <button class="solid" @click="add">Add</button>
                <button aria-label="Close the new row" @click="adding = false"><q-icon name="close"/></button>
              </template>
              <button v-else :aria-label="'Remove ' + name(row)" @click="$emit('remove', row.number, name(row))"><q-icon name="delete_outline"/></button>
            </td>
          </tr>
          <tr v-for="why in errors[row.number]" class="why"><td :colspan="shown.length + 1"><p role="alert">{{ why }}</p></td></tr>
        </tbody>
      </table></div>
      <p v-if="rows.length && !matching.length" class="grid-foot">No row matches.</p>
      <p v-if="matching.length > limit" class="grid-foot">
        {{ limit }} of {{ matching.length.toLocaleString("en") }} rows <button @click="limit += ${3 * PAGE}">Show more</button>
      </p>
      <datalist v-for="each in shown.filter((each) => each.holds === 'text' && each.options.length)" :id="listOf(each)">
        <option v-for="option in each.options" :value="option"/>
      </datalist>
    </div>`,
  // The rows come as one text, so that neither end watches each of their thousands of cells.
  props: { columns: Array, otherColumns: Array, rowsJson: String, start: Object, thing: String, cards: Boolean, opened: Boolean },
  emits: ["edit", "add", "remove", "look", "finished"],
  data() {
    const adding = this.opened || this.rowsJson === "[]";
    const view = { search: "", sortedBy: "", descending: false, limit: PAGE, order: [], seen: [], looking: null, staying: false, pointedAt: null };
    return { ...view, adding, sending: false, begun: false, finishing: false, typed: { [NEW]: { ...this.start } }, sent: {}, errors: {} };
  },
  computed: {
    rows() {
      return JSON.parse(this.rowsJson);
    },
    every() {
      return Object.fromEntries([...this.columns, ...this.otherColumns].map((each) => [each.name, each]));
    },
    shown() {
      return this.seen.map((name) => this.every[name]);
    },
    others() {
      return this.otherColumns.filter((each) => !this.seen.includes(each.name));
    },
    matching() {
      const byNumber = new Map(this.rows.map((row) => [row.number, row]));
      const words = this.search.toLowerCase().split(" ").filter(Boolean);
      const has = (row) => words.every((word) => Object.values(row.cells).join(" ").toLowerCase().includes(word));
      return this.order.map((number) => byNumber.get(number)).filter((row) => row && has(row));
    },
    page() {
      return [...(this.adding ? [{ number: NEW, cells: {}, implied: {} }] : []), ...this.matching.slice(0, this.limit)];
    },
  },
  watch: {
    // No row or column moves under the user's hands: new rows go on top, and a column once shown stays.
    rows: {
      immediate: true,
      handler(rows, before) {
        if (!before) return this.arrange();
        const known = new Set(this.order);
        this.order = [...rows.map((row) => row.number).filter((number) => !known.has(number)), ...this.order];
      },
    },
    columns: {
      immediate: true,
      handler(columns) {
        this.seen = [...new Set([...this.seen, ...columns.map((each) => each.name)])];
      },
    },
    sortedBy: "arrange",
    descending: "arrange",
  },
  methods: {
    title: (column) => column.heading + (column.unit ? `, ${column.unit}` : ""),
    name(row) {
      const { field, source, group, crop_year, date } = row.cells;
      return row.number === NEW ? "New row" : [field ?? group ?? source, date ?? crop_year].filter(Boolean).join(", ");
    },
    listOf(column) {
      return `grid-${this.$.uid}-${column.name}`;
    },
    text(row, name) {
      return this.typed[row.number]?.[name] ?? row.cells[name] ?? "";
    },
    hint: (row, column) => row.implied[column.name] ?? (column.holds === "date" && row.number === NEW ? "month/day/year" : ""),
    box(row, column) {
      const value = this.text(row, column.name);
      const invalid = column.name in (this.errors[row.number] ?? {});
      return { value, name: column.name, "aria-invalid": invalid, "aria-label": this.title(column), class: { blank: !value } };
    },
    isNear(row) {
      return [NEW, this.looking, this.pointedAt].includes(row.number);
    },
    appearance(row) {
      const { number } = row;
      return JSON.stringify([row, this.typed[number], this.errors[number], this.isNear(row), number === this.looking]);
    },
    options(row, column) {
      return new Set([...(this.isNear(row) ? column.options : []), this.text(row, column.name)].filter(Boolean));
    },
    unit(row, column) {
      const [liquid, solid] = column.unit.split(" or ");
      return { liquid, solid: solid ?? liquid }[this.text(row, "form")] ?? column.unit;
    },
    isUnused(row, column) {
      return column.form && !this.text(row, column.name) && (this.text(row, "form") || "liquid") !== column.form;
    },
    arrange() {
      const by = [this.sortedBy, ...this.columns.slice(0, 2).map((each) => each.name)].filter(Boolean);
      const compare = (one, other, name) => {
        const [a, b] = [one, other].map((row) => row.cells[name] ?? row.implied[name] ?? "");
        if (!a || !b) return !a - !b;
        const found = (this.every[name].holds === "number" && figureIn(a) - figureIn(b)) || inOrder(a, b);
        return name === this.sortedBy && this.descending ? -found : found;
      };
      const sorted = [...this.rows].sort((one, other) => by.reduce((found, name) => found || compare(one, other, name), 0));
      this.order = sorted.map((row) => row.number);
    },
    sort(name) {
      this.descending = this.sortedBy === name && !this.descending;
      this.sortedBy = name;
    },
    reveal(event) {
      const name = event.target.value;
      event.target.value = "";
      this.seen.push(name);
      this.focus(name);
    },
    open() {
      this.adding = true;
      this.focusOnNew();
    },
    focusOnNew() {
      this.focus(this.seen.find((name) => !this.start[name]) ?? this.seen[0]);
    },
    focus(name) {
      this.$nextTick(() => this.$el.querySelector(`tbody [name="${name}"]`)?.focus());
    },
    look(row) {
      if (row.number !== NEW && row.number !== this.looking) this.$emit("look", (this.looking = row.number));
    },
    type(row, column, event) {
      (this.typed[row.number] ??= {})[column.name] = event.target.value;
      this.begun ||= row.number === NEW;
      this.look(row);
    },
    forget(number, name) {
      delete this.typed[number]?.[name];
      delete this.errors[number]?.[name];
    },
    save(row, { name }) {
      const typed = this.typed[row.number]?.[name];
      if (row.number === NEW || typed === undefined || this.sent[[row.number, name]] === typed) return;
      if (typed === (row.cells[name] ?? "") && !([row.number, name] in this.sent)) return this.forget(row.number, name);
      this.sent[[row.number, name]] = typed;
      this.$emit("edit", row.number, name, typed);
    },
    enter(row, column, event) {
      if (row.number === NEW) return this.add();
      this.save(row, column);
      // The edited row stays in hand, so that its budget is seen, until the next one is typed in.
      this.staying = [row.number, column.name] in this.sent;
      event.target.closest("tbody").nextElementSibling?.querySelector(`[name="${column.name}"]`)?.focus();
      this.staying = false;
    },
    add() {
      if (!this.sending) this.$emit("add", this.typed[NEW]);
      this.sending = true;
    },
    // Emits "finished" once all that was typed is stored. A refusal calls that off, so that it is seen.
    finish() {
      this.finishing = true;
      if (this.adding && this.begun) this.add();
      else if (!Object.keys(this.sent).length) this.$emit("finished");
    },

    // The server answers each edit, and each new row, with one of these. `why` is blank if it was stored.
    edited(number, name, typed, why) {
      if (this.sent[[number, name]] === typed) delete this.sent[[number, name]];
      if (why) (this.errors[number] ??= {})[name] = why;
      else if (this.typed[number]?.[name] === typed) this.forget(number, name);
      if ((this.finishing &&= !why)) this.finish();
    },
    added(name, why) {
      this.sending = false;
      this.errors[NEW] = why ? { [name]: why } : {};
      this.finishing &&= !why;
      if (why) return this.focus(name);
      this.begun = false;
      if (this.finishing) return this.finish();
      const { crop_year, date } = this.typed[NEW];
      this.typed[NEW] = { ...(this.cards ? {} : { crop_year, date }), ...this.start };
      this.adding = !this.cards;
      if (this.adding) this.focusOnNew();
    },
  },
};
