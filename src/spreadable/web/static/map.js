// Draws what the server sends, and tells it what the user points at. Users' text goes in only as textContent.
window.farmMap = (() => {
  const INK = "#1d2b33";
  const WATER = "#14508c";
  const FILLS = { allowed: "#cfe7f5", "cannot-tell": "url(#unknown)", prohibited: "url(#closed)" };
  const PATTERNS = `<svg width="0" height="0" style="position:absolute" aria-hidden="true"><defs>
    <pattern id="closed" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width="6" height="6" fill="#eda18c"/><rect width="1.3" height="6" fill="#8c1d0f"/></pattern>
    <pattern id="unknown" width="7" height="7" patternUnits="userSpaceOnUse">
      <rect width="7" height="7" fill="#f6d977"/><circle cx="3.5" cy="3.5" r="1.1" fill="#4d3800"/></pattern></defs></svg>`;
  // From the bottom up, each in a pane of its own. The zones lie between the roads and the fields.
  const STYLES = {
    sections: { color: "#a9a08c", weight: 1, dashArray: "6 5", fill: false },
    roads: { color: "#a8adb0", weight: 3.5 },
    zones: {},
    fields: { color: INK, weight: 1.4, fill: false },
    "soil-areas": { color: "#7a4a00", weight: 1.5, fillOpacity: 0.08 },
    "depth-areas": { color: "#50307a", weight: 1.5, fillOpacity: 0.08 },
    "well-compensation-areas": { color: "#7a4a00", weight: 2, dashArray: "14 4 4 4", fill: false },
    "conduit-drainage": { color: "#8a2b6b", weight: 2, dashArray: "16 8", fill: false },
    wetlands: { color: "#1b6648", weight: 1, fillColor: "#b9dcc4", fillOpacity: 0.8 },
    lakes: { color: WATER, weight: 1, fillColor: "#3b78b5", fillOpacity: 1 },
    depressions: { color: "#50307a", weight: 2, dashArray: "6 4", fill: false },
    channels: { color: INK, weight: 2.5, dashArray: "1 5" },
    "water-conduits": { color: WATER, weight: 2, dashArray: "8 4 1 4" },
    streams: { color: WATER, weight: 3 },
    conduits: { color: "#50307a", weight: 2, fillOpacity: 0.3 },
  };
  // The least zoom at which each layer's names are written.
  const NAMED_FROM = { pieces: 0, fields: 0, "soil-areas": 14, "depth-areas": 14, roads: 13.5, sections: 13, counties: 0, places: 9 };
  const REACH = 9; // Pixels within which a click is on a line.
  const SUBJECTS = Object.keys(STYLES).reverse().filter((layer) => !["sections", "zones", "fields"].includes(layer));
  const drawn = {}, names = {};
  let map, tiles, chosen, labels, found, zones = [], ground = [];

  const words = (text) => Object.assign(document.createElement("span"), { textContent: text });

  function start(id, wisconsin) {
    map = L.map(getHtmlElement(id), { zoomSnap: 0.25, maxZoom: 19, minZoom: 6, doubleClickZoom: false });
    document.body.insertAdjacentHTML("beforeend", PATTERNS);
    map.attributionControl.setPrefix(false);
    L.control.scale({ metric: false }).addTo(map);
    // Tiles cover the counties and the names of places, which are what is left when there is no network.
    const panes = { counties: 150, places: 160, names: 590, ...Object.fromEntries(Object.keys(STYLES).map((layer, at) => [layer, 300 + at])) };
    for (const [pane, zIndex] of Object.entries(panes)) Object.assign(map.createPane(pane).style, { zIndex, pointerEvents: "none" });
    [tiles, chosen, labels] = [0, 1, 2].map(() => L.featureGroup().addTo(map));
    map.fitBounds([[42.5, -92.9], [47.1, -86.8]], { animate: false });
    map.on("click", click).on("moveend", writeNames);
    new ResizeObserver(() => map.invalidateSize({ animate: false })).observe(map.getContainer());
    farmSketch.start(map);
    fetch(wisconsin).then((reply) => reply.json()).then(showState, () => {});
  }

  function showState({ counties, places }) {
    const style = { color: "#b9c2b4", weight: 1, fillColor: "#f3f4ee", fillOpacity: 1 };
    const attribution = "US Census Bureau";
    names.counties = namesOf(L.geoJSON(counties, { pane: "counties", interactive: false, style, attribution }).addTo(map));
    names.places = places.map(([text, latitude, longitude]) => ({ text, place: L.latLng(latitude, longitude) }));
    writeNames();
  }

  // Each source is a tile layer's address and options. With a photo beneath them, the zones let it show through.
  function backdrop(sources, isPhoto) {
    tiles.clearLayers();
    for (const [address, { attribution, ...options }] of sources) {
      L.tileLayer(address, { maxZoom: 19, attribution: words(attribution).innerHTML, ...options }).addTo(tiles);
    }
    map.getPane("zones").style.opacity = isPhoto ? 0.62 : 1;
  }

  // Replaces the layers that are given, and leaves the others. A feature that is as it was stays on the map.
  function show(layers) {
    const hadFields = drawn.fields?.getLayers().length;
    for (const [layer, { features }] of Object.entries(layers)) {
      const pane = layer in STYLES ? layer : "conduits";
      const pointToLayer = (feature, place) => marker(layer, feature, place);
      const group = (drawn[layer] ??= L.geoJSON(null, { pane, style: STYLES[pane], interactive: false, pointToLayer }).addTo(map));
      const wanted = new Map(features.map((feature) => [JSON.stringify(feature), feature]));
      for (const shape of group.getLayers()) if (!wanted.delete(JSON.stringify(shape.feature))) group.removeLayer(shape);
      group.addData([...wanted.values()]);
      if (layer in NAMED_FROM) names[layer] = namesOf(group);
    }
    if (!hadFields && drawn.fields?.getLayers().length && map.getZoom() < 12) frame(drawn.fields.getBounds(), 30);
    writeNames();
  }

  function marker(layer, { properties, geometry }, place) {
    const { well_type: type, location_error_ft: error } = properties.facts ?? {};
    const kind = (type === "community" ? type : layer) + (layer === "wells" && (!type || error) ? " in-doubt" : "");
    const icon = L.divIcon({ className: `symbol ${kind}`, iconSize: [18, 18] });
    const edit = () => emitEvent("edit", { layer, geometry, ...properties });
    return L.marker(place, { icon, title: properties.name || properties.what })
      .on("click", edit)
      .on("keypress", ({ originalEvent }) => originalEvent.key === "Enter" && edit());
  }

  // A click is the sketch's; or else it is on a feature's line, or inside a filled one; or else on the ground.
  function click({ latlng, layerPoint }) {
    if (farmSketch.click(latlng)) return;
    for (const layer of SUBJECTS) {
      const shapes = drawn[layer]?.getLayers().filter((shape) => shape.closestLayerPoint) ?? [];
      const found = shapes.findLast((shape) => (shape.options.fill ? shape._containsPoint(layerPoint) : distance(shape, layerPoint) < REACH));
      if (found) return emitEvent("edit", { layer, geometry: found.feature.geometry, ...found.feature.properties });
    }
    emitEvent("pick", { type: "Point", coordinates: [latlng.lng, latlng.lat] });
  }

  function distance(shape, point) {
    const lines = shape._parts.map((part) => (shape instanceof L.Polygon ? [...part, part[0]] : part));
    return Math.min(...lines.flatMap((line) => line.slice(1).map((end, at) => L.LineUtil.pointToSegmentDistance(point, line[at], end))));
  }

  function namesOf(group) {
    const named = group.getLayers().filter((shape) => shape.getCenter && (shape.feature.properties.label ?? shape.feature.properties.name));
    return named.map((shape) => {
      const { label, name } = shape.feature.properties;
      return { text: label ?? name, place: shape.getCenter(), bounds: shape instanceof L.Polygon && shape.getBounds() };
    });
  }

  // Writes each name that is in view, fits its shape and covers no other, once. It steps aside for a well, a sinkhole or the cross.
  function writeNames() {
    const stale = new Map(labels.getLayers().map((label) => [label.options.key, label]));
    const [view, zoom, taken] = [map.getBounds(), map.getZoom(), []];
    map.getContainer().classList.toggle("far", zoom < 14);
    const around = (middle, half) => L.bounds(middle.subtract(half), middle.add(half));
    const hazards = ["wells", "conduits"].flatMap((layer) => drawn[layer]?.getLayers() ?? []).filter((shape) => shape.getLatLng && view.contains(shape.getLatLng()));
    const symbols = [...hazards, ...(found ? [found] : [])].map((shape) => around(map.project(shape.getLatLng()), [9, 9]));
    for (const [layer, from] of Object.entries(NAMED_FROM)) {
      if (zoom < from || (layer === "counties" && zoom > 9.5)) continue;
      const written = new Set();
      for (const { text, place, bounds } of names[layer] ?? []) {
        if (!view.contains(place) || (!bounds && written.has(text))) continue;
        const half = L.point(text.length * 3.4 + 4, 8);
        const room = bounds ? map.project(bounds.getNorthEast()).x - map.project(bounds.getSouthWest()).x : Infinity;
        if (layer !== "pieces" && 2 * half.x > room + 10) continue;
        const tried = [0, 18, -18].map((down) => around(map.project(place).add([0, down]), half));
        const box = tried.find((each) => !symbols.some((other) => other.overlaps(each)));
        if (!box || taken.some((other) => other.overlaps(box))) continue;
        taken.push(box);
        written.add(text);
        const middle = map.unproject(box.getCenter()), key = [layer, text, middle].join();
        if (stale.delete(key)) continue;
        const icon = L.divIcon({ className: `name of-${layer}`, html: words(text), iconSize: null });
        L.marker(middle, { key, icon, pane: ["counties", "places"].includes(layer) ? "places" : "names", interactive: false, keyboard: false }).addTo(labels);
      }
    }
    for (const label of stale.values()) labels.removeLayer(label);
  }

  // Each zone is the place of one that the map has, or else its rings, packed.
  function cut(listed) {
    zones = listed.map((zone) => (Array.isArray(zone) ? { rings: zone.map(unpacked) } : zones[zone]));
  }

  // Returns a ring's corners as x, y, x, y..., in pixels of the map at zoom 0.
  function unpacked(ring) {
    const text = atob(ring), bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const corners = new Float64Array(new Int32Array(bytes.buffer));
    for (let at = 0; at < corners.length; at += 2) {
      corners[at] = 128 + (corners[at] / 1e7) * (128 / 180);
      corners[at + 1] = 128 - Math.atanh(Math.sin((corners[at + 1] / 1e7) * (Math.PI / 180))) * (128 / Math.PI);
    }
    return corners;
  }

  // Returns the SVG path of a ring in whole pixels, or nothing if it lies outside `view`.
  function traced(corners, scale, origin, view) {
    let path = "", lastX, lastY, sides = 15;
    for (let at = 0; at < corners.length; at += 2) {
      const x = Math.round(corners[at] * scale) - origin.x, y = Math.round(corners[at + 1] * scale) - origin.y;
      if (x !== lastX || y !== lastY) path += `${at ? " " : "M"}${(lastX = x)} ${(lastY = y)}`;
      sides &= (x < view.min.x) | ((x > view.max.x) << 1) | ((y < view.min.y) << 2) | ((y > view.max.y) << 3);
    }
    return sides ? "" : `${path}z`;
  }

  // One path for each verdict is quick to draw, and shows no seam between zones. Each is known by its first letter.
  // A polygon of Leaflet's would make several objects of every corner.
  function paint(verdicts) {
    for (const each of ground) each.remove();
    ground = Object.entries(FILLS).flatMap(([verdict, fillColor]) => {
      const own = zones.filter((_, zone) => verdicts[zone] === verdict[0]);
      const Ground = L.Path.extend({
        options: { pane: "zones", className: `ground ${verdict}`, interactive: false, stroke: false, fill: true, fillColor, fillOpacity: 1, fillRule: "nonzero" },
        _project() {},
        _update() {
          const [scale, origin, view] = [2 ** map.getZoom(), map.getPixelOrigin(), this._renderer._bounds];
          const seen = [scale, origin, view.min, view.max].join();
          for (const zone of own.filter((each) => each.seen !== seen)) {
            Object.assign(zone, { seen, path: zone.rings.map((ring) => traced(ring, scale, origin, view)).join("") });
          }
          this.getElement().setAttribute("d", own.map((zone) => zone.path).join(""));
        },
      });
      return own.length ? [new Ground().addTo(map)] : [];
    });
  }

  // Outlines some GeoJSON features, and writes the names of those that have one.
  function outline(features, moveThere) {
    chosen.clearLayers();
    const shapes = L.geoJSON(features, { style: { color: "#000", weight: 3.5, fill: false }, interactive: false }).addTo(chosen);
    const hadNames = names.pieces?.length;
    names.pieces = namesOf(shapes);
    if (moveThere && features.length) frame(shapes.getBounds(), 50);
    else if (hadNames || names.pieces.length) writeNames();
  }

  function frame(bounds, margin) {
    map.invalidateSize({ animate: false }).fitBounds(bounds, { padding: [margin, margin], maxZoom: 16.5, animate: false });
  }

  // The cross is all there is to draw by, on a map with no network.
  function goTo(latitude, longitude, bounds) {
    found?.remove();
    found = L.marker([latitude, longitude], { icon: L.divIcon({ className: "found", iconSize: [20, 20] }), interactive: false, keyboard: false }).addTo(map);
    bounds ? frame(bounds, 20) : map.setView([latitude, longitude], 14.5, { animate: false });
    writeNames();
  }

  // On a phone the answer lies under the map, and must come into view.
  function showAnswer() {
    const side = document.querySelector(".side");
    side.scrollTop = 0;
    scrollTo({ top: scrollY + side.getBoundingClientRect().top - 0.45 * innerHeight });
  }

  // Resolves once what has been put on the map is on the screen. A hidden tab draws no frames.
  const shown = () => new Promise((done) => (document.hidden ? done() : requestAnimationFrame(() => setTimeout(done))));

  const showAll = () => drawn.fields?.getLayers().length && frame(drawn.fields.getBounds(), 30);
  return { leaflet: () => map, start, backdrop, show, cut, paint, shown, outline, goTo, showAll, showAnswer };
})();
