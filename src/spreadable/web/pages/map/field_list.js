// One element for the whole list, which is searched and put in order in the browser.
const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const byName = new Intl.Collator("en", { numeric: true }).compare;
const WORST_FIRST = ["prohibited", "cannot-tell", "partly-allowed", "allowed"];
const ORDERS = {
  Name: () => 0,
  "Most acres": (one, other) => other.acres - one.acres,
  "Worst first": (one, other) => WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict),
};

export default {
  template: `<div>
    <div class="finder">
      <input v-model="typed" type="search" placeholder="Find a field" aria-label="Find a field"
        @keydown.enter="found.length && $emit('choose', found[0].name)">
      <select v-model="order" aria-label="Order"><option v-for="name in orders">{{ name }}</option></select>
    </div>
    <button v-for="field in found" :key="field.name" class="line" @click="$emit('choose', field.name)">
      <span>{{ field.name }} <span v-if="field.alias" class="soft small">also {{ field.alias }}</span></span>
      <span class="soft small">{{ field.size }}</span>
      <span :class="['badge', field.verdict]">{{ field.words }}</span>
    </button>
    <p v-if="!found.length" class="soft">No field has such a name.</p>
  </div>`,
  props: { fields: Array },
  data: () => ({ typed: "", order: "Name", orders: Object.keys(ORDERS) }),
  computed: {
    found() {
      const fits = (name) => plain(name).includes(plain(this.typed));
      return this.fields
        .map((field) => ({ ...field, alias: !fits(field.name) && field.others.find(fits) }))
        .filter((field) => field.alias || fits(field.name))
        .sort((one, other) => ORDERS[this.order](one, other) || byName(one.name, other.name));
    },
  },
};
