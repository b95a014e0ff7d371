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
  const STYLES = {
    fields: { color: INK, weight: 1.4, fill: false },
    "well-compensation-areas": { color: "#7a4a00", weight: 2, dashArray: "14 4 4 4", fill: false },
    "conduit-drainage": { color: "#8a2b6b", weight: 2, dashArray: "16 8", fill: false },
    wetlands: { color: "#1b6648", weight: 1, fillColor: "#b9dcc4", fillOpacity: 0.8 },
    lakes: { color: WATER, weight: 1, fillColor: "#3b78b5", fillOpacity: 1 },
    depressions: { color: "#50307a", weight: 2, dashArray: "6 4", fill: false },
    channels: { color: INK, weight: 2.5, dashArray: "1 5" },
    "water-conduits": { color: WATER, weight: 2, dashArray: "8 4 1 4" },
    streams: { color: WATER, weight: 3 },
  };
  let map, imagery, ground, things, chosen, zones = [], fields, sketch, pen, isPlacing;

  const words = (text) => Object.assign(document.createElement("span"), { textContent: text });
  const rings = ({ type, coordinates }) => L.GeoJSON.coordsToLatLngs(type === "Polygon" ? [coordinates] : coordinates, 2);
  const marker = (layer, { name, facts }, place) => {
    const kind = facts.well_type === "community" ? "community" : layer;
    return L.marker(place, { icon: L.divIcon({ className: `symbol ${kind}`, iconSize: [18, 18] }), title: name || layer });
  };

  function unpacked({ corners, sizes, zones }) {
    const text = atob(corners);
    const numbers = new Int32Array(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)).buffer);
    let at = 0;
    const corner = () => ((at += 2), L.latLng(numbers[at - 1] / 1e7, numbers[at - 2] / 1e7));
    return sizes.map((length, ring) => ({ zone: zones[ring], ring: Array.from({ length }, corner) }));
  }

  function start(id, tiles, counties) {
    map = getElement(id).map;
    document.body.insertAdjacentHTML("beforeend", PATTERNS);
    map.attributionControl.setPrefix(false);
    L.control.scale({ metric: false }).addTo(map);
    map.createPane("counties").style.zIndex = 150;
    map.createPane("zones").style.zIndex = 350;
    const style = { color: "#b9c2b4", weight: 1, fillColor: "#f3f4ee", fillOpacity: 1 };
    L.geoJSON(counties, { pane: "counties", interactive: false, style, attribution: "Counties: US Census Bureau" }).addTo(map);
    imagery = L.tileLayer(tiles, { maxNativeZoom: 16, maxZoom: 19, attribution: "Imagery: USDA, USGS The National Map" });
    [ground, things, chosen, sketch] = [0, 1, 2, 3].map(() => L.featureGroup().addTo(map));
    map.on("click", ({ latlng }) => {
      const point = { type: "Point", coordinates: [latlng.lng, latlng.lat] };
      if (isPlacing) finish(point);
      else if (!pen && !sketch.getLayers().length) emitEvent("pick", point);
    });
    map.on("draw:created", ({ layer }) => finish(layer.toGeoJSON(8).geometry));
    map.on("zoomend", fitNames);
  }

  function fitNames() {
    const widths = (fields?.getLayers() ?? []).map((field) => {
      const [west, east] = [field.getBounds().getNorthWest(), field.getBounds().getSouthEast()].map((each) => map.project(each).x);
      const name = field.getTooltip().getElement();
      return [name, name.offsetWidth <= east - west + 6];
    });
    for (const [name, fits] of widths) name.style.visibility = fits ? "" : "hidden";
  }

  function show(layers, shapes) {
    const isFirst = !fields?.getLayers().length;
    things.clearLayers();
    zones = unpacked(shapes);
    for (const [layer, features] of Object.entries(layers)) {
      const drawn = L.geoJSON(features, {
        style: STYLES[layer] ?? { color: INK, weight: 2 },
        interactive: layer === "conduits",
        bubblingMouseEvents: false,
        pointToLayer: ({ properties }, place) => marker(layer, properties, place),
        onEachFeature: ({ properties, geometry }, shape) => {
          if (layer === "fields") {
            shape.bindTooltip(words(properties.field), { permanent: true, direction: "center", className: "name" });
          } else {
            const edit = () => pen || isPlacing || emitEvent("edit", { layer, geometry, ...properties });
            shape.on("click", edit).on("keypress", ({ originalEvent }) => originalEvent.key === "Enter" && edit());
          }
        },
      }).addTo(things);
      if (layer === "fields") fields = drawn;
    }
    if (isFirst && fields.getLayers().length) map.fitBounds(fields.getBounds(), { padding: [30, 30], maxZoom: 16, animate: false });
    fitNames();
  }

  // One path for each verdict is quick to draw, and shows no seam between zones.
  function paint(verdicts) {
    ground.clearLayers();
    for (const [verdict, fillColor] of Object.entries(FILLS)) {
      const parts = zones.filter(({ zone }) => verdicts[zone] === verdict).map(({ ring }) => ring);
      const style = { pane: "zones", className: `ground ${verdict}`, stroke: false, fillColor, fillOpacity: 1, fillRule: "nonzero" };
      if (parts.length) L.polygon(parts, { ...style, interactive: false, smoothFactor: 0.2 }).addTo(ground);
    }
  }

  function outline(geometry, moveThere) {
    chosen.clearLayers();
    if (!geometry) return;
    const shape = L.geoJSON(geometry, { style: { color: "#000", weight: 3.5, fill: false }, interactive: false }).addTo(chosen);
    if (moveThere) map.fitBounds(shape.getBounds(), { padding: [60, 60], maxZoom: 16 });
  }

  function draw(isPolygon) {
    stop();
    isPlacing = !isPolygon;
    map.getContainer().classList.add("drawing");
    if (isPolygon) (pen = new L.Draw.Polygon(map, { shapeOptions: { color: INK } })).enable();
  }

  function finish(geometry) {
    reshape(geometry);
    emitEvent("drawn", geometry);
  }

  function reshape(geometry) {
    stop();
    if (geometry.type === "Point") {
      const icon = L.divIcon({ className: "symbol moving", iconSize: [26, 26] });
      const point = L.marker(L.GeoJSON.coordsToLatLng(geometry.coordinates), { icon, draggable: true, zIndexOffset: 1000 });
      point.on("dragend", () => emitEvent("drawn", point.toGeoJSON(8).geometry)).addTo(sketch);
    } else if (geometry.type.endsWith("Polygon")) {
      for (const part of rings(geometry)) L.polygon(part, { color: INK }).addTo(sketch).editing.enable();
    }
  }

  function reshaped() {
    return { type: "MultiPolygon", coordinates: sketch.getLayers().map((part) => part.toGeoJSON(8).geometry.coordinates) };
  }

  function stop() {
    pen?.disable();
    setTimeout(() => pen?.enabled() || (pen = null)); // The click that closes a polygon picks nothing.
    isPlacing = false;
    sketch.clearLayers();
    map.getContainer().classList.remove("drawing");
  }

  function aerial(isOn) {
    isOn ? imagery.addTo(map) : imagery.remove();
    map.getPane("zones").style.opacity = isOn ? 0.6 : 1;
  }

  const goTo = (latitude, longitude) => void map.setView([latitude, longitude], 15, { animate: false });
  return { start, show, paint, outline, draw, reshape, reshaped, stop, aerial, goTo };
})();
