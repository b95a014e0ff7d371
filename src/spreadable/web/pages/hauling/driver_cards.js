// One element for all the day's open fields. A field's map is asked for by its place, and is one of our own SVGs.
export default {
  template: `<div>
    <div v-if="cards.length > 8" class="finder"><input v-model="typed" type="search" :placeholder="words.find" :aria-label="words.find"></div>
    <section v-for="card in cards" v-show="card.field.toLowerCase().includes(typed.trim().toLowerCase())" class="card stack driver allowed" :aria-label="card.field">
      <div class="heading apart"><h2>{{ card.field }}</h2><p class="rate">{{ card.rates }}</p></div>
      <ul v-if="card.keepOut.length" class="conditions keep-out"><li v-for="line in card.keepOut">{{ line }}</li></ul>
      <p v-if="card.notices" class="warning">{{ card.notices }}</p>
      <p>{{ card.how }}</p>
      <p v-if="card.onlyIf" class="soft small">{{ card.onlyIf }}</p>
      <div v-if="maps[card.place]" class="picture" v-html="maps[card.place]"></div>
      <div class="actions">
        <a v-for="(address, label) in card.corrections" :href="address">{{ label }}</a>
        <a class="main" :href="card.record"><i class="material-icons" aria-hidden="true">edit_note</i>{{ words.record }}</a>
        <button v-if="!maps[card.place]" @click="$emit('map', card.place)"><i class="material-icons" aria-hidden="true">map</i>{{ words.map }}</button>
      </div>
    </section>
  </div>`,
  props: { cardsJson: String, words: Object },
  data: () => ({ maps: {}, typed: "" }),
  computed: {
    cards() {
      return JSON.parse(this.cardsJson);
    },
  },
  methods: {
    show(place, svg) {
      this.maps[place] = svg;
    },
  },
};
