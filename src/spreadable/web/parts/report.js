// A report keeps its own styles, in a shadow root.
export default {
  template: "<div></div>",
  props: { page: String, citations: Array },
  mounted() {
    const report = new DOMParser().parseFromString(this.page, "text/html");
    link(report, this.citations);
    const root = this.$el.attachShadow({ mode: "open" });
    const style = report.querySelector("style");
    style.append("article, .wide { content-visibility: auto; contain-intrinsic-height: auto 5rem; }");
    root.append(style, ...report.body.childNodes);
    for (const jump of root.querySelectorAll("a[href^='#']")) {
      jump.onclick = () => root.getElementById(jump.hash.slice(1)).scrollIntoView();
    }
  },
};

function link(report, citations) {
  const cited = new RegExp(`(${citations.map((each) => each.replace(/[^\w ]/g, "\\$&")).join("|")})`);
  const walker = report.createTreeWalker(report.body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((each) => cited.test(each.data) && !each.parentElement.closest("a, svg, summary"))) {
    text.replaceWith(...text.data.split(cited).map((part, place) => (place % 2 ? rule(report, part) : part)));
  }
}

function rule(report, citation) {
  const href = `/rules?find=${encodeURIComponent(citation)}`;
  return Object.assign(report.createElement("a"), { href, target: "_blank", textContent: citation });
}
