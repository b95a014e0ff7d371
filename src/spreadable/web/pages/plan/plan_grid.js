// The plan as fields by years. A click picks a line, or a field's year that has none.
const PAGE = 40;

export default {
  template: `
    <div class="plan-grid">
      <div v-if="fields.length > 8" class="grid-tools">
        <input v-model="search" type="search" placeholder="Find a field" aria-label="Find a field">
        <select v-model="only" aria-label="Which fields">
          <option value="">Every field</option>
          <option value="planned">With manure in {{ year }}</option>
          <option value="bare">With none in {{ year }}</option>
          <option value="fails">With a pass that is not allowed</option>
        </select>
      </div>
      <div class="grid-scroll"><table>
        <thead><tr>
          <th>Field</th>
          <th v-for="each in years" :class="{ chosen: each === year }"><button @click="$emit('year', each)">{{ each }}</button></th>
        </tr></thead>
        <tbody><tr v-for="field in matching.slice(0, limit)" :key="field.name" v-memo="[JSON.stringify([field, years]), year, picked]">
          <th scope="row">{{ field.name }} <small>{{ field.note }}</small></th>
          <td v-for="(cell, place) in field.years" :class="{ chosen: years[place] === year }">
            <small>{{ cell.crop || "no crop listed" }}</small>
            <button v-for="line in cell.lines" class="pass" :class="line.tone" :aria-pressed="line.id === picked"
                :aria-label="[field.name, years[place], line.rate, line.standing].join(', ')" @click="pick(field, place, line.id)">
              <b>{{ line.rate }} <q-icon v-if="line.pinned" name="push_pin"/> <em v-if="line.tone !== 'allowed'">{{ line.standing }}</em></b>
              <span>{{ line.about }}</span>
            </button>
            <button v-if="!cell.lines.length" class="pass none" :aria-label="[field.name, years[place], 'no manure'].join(', ')"
              @click="pick(field, place, '')">No manure</button>
          </td>
        </tr></tbody>
      </table></div>
      <p v-if="fields.length && !matching.length" class="grid-foot">No field matches.</p>
      <p v-if="matching.length > limit" class="grid-foot">
        {{ limit }} of {{ matching.length }} fields <button @click="limit = Infinity">Show all</button>
      </p>
    </div>`,
  props: { years: Array, year: Number, fieldsJson: String, picked: String, wanted: String },
  emits: ["pick", "year"],
  data() {
    return { search: this.wanted, only: "", limit: PAGE };
  },
  methods: {
    // The line's verdict and its source's curve need the window's whole height.
    pick(field, place, id) {
      this.$emit("pick", field.name, this.years[place], id);
      const board = this.$el.closest(".workspace");
      if (board.getBoundingClientRect().top > 0) board.scrollIntoView();
    },
  },
  computed: {
    fields() {
      return JSON.parse(this.fieldsJson);
    },
    matching() {
      const passes = (field) => field.years[this.years.indexOf(this.year)]?.lines ?? [];
      const tests = {
        "": () => true,
        planned: (field) => passes(field).length,
        bare: (field) => !passes(field).length,
        fails: (field) => field.years.some((cell) => cell.lines.some((line) => line.fails || line.id === this.picked)),
      };
      const wanted = this.fields.length > 8 ? this.search.toLowerCase() : "";
      return this.fields
        .filter((field) => field.name.toLowerCase().includes(wanted) && tests[this.only](field))
        .sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    },
  },
};
