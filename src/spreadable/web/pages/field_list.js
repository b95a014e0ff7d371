// One element for the whole list, since it is drawn again at every change of job.
export default {
  template: `<div>
    <button v-for="field in fields" :key="field.name" class="line" @click="$emit('choose', field.name)">
      <span>{{ field.name }}</span>
      <span class="soft small">{{ field.acres }}</span>
      <span :class="['badge', field.verdict]"><q-icon :name="field.icon" />{{ field.words }}</span>
    </button>
  </div>`,
  props: { fields: Array },
};
