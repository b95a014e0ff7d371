// Shows USDA's crop boundaries on a Leaflet map, and tells the server which one is clicked.
window.cropBoundaries = (() => {
  const OFFERED = { color: "#7a3e00", weight: 1.5, dashArray: "5 3", fillColor: "#ffd98a", fillOpacity: 0.25 };
  const CHOSEN = { color: "#0b4f77", weight: 3, dashArray: null, fillColor: "#4aa3df", fillOpacity: 0.55 };
  let shown;

  function view() {
    const map = farmMap.leaflet();
    const middle = map.getCenter();
    const reach = Math.max(...["getNorthEast", "getSouthWest"].map((corner) => middle.distanceTo(map.getBounds()[corner]())));
    return { latitude: middle.lat, longitude: middle.lng, miles: reach / 1609.344 };
  }

  function show(features, event) {
    const map = farmMap.leaflet();
    hide();
    (map.getPane("crop-boundaries") ?? map.createPane("crop-boundaries")).style.zIndex = 450;
    shown = L.geoJSON(features, {
      pane: "crop-boundaries",
      bubblingMouseEvents: false,
      attribution: "Crop boundaries: USDA",
      style: ({ properties }) => ({ ...OFFERED, className: `crop-boundary number-${properties.name}` }),
      onEachFeature: ({ properties }, shape) => shape.on("click", () => emitEvent(event, Number(properties.name))),
    }).addTo(map);
    if (!map.getBounds().contains(shown.getBounds().getCenter()) || map.getZoom() < 13) map.fitBounds(shown.getBounds(), { animate: false });
  }

  function mark(number, label) {
    const shape = shown.getLayers().find(({ feature }) => Number(feature.properties.name) === number);
    shape.setStyle(label ? CHOSEN : OFFERED).unbindTooltip();
    const words = Object.assign(document.createElement("span"), { textContent: label });
    if (label) shape.bindTooltip(words, { permanent: true, direction: "center", className: "name" });
  }

  function hide() {
    shown?.remove();
    shown = null;
  }

  return { view, show, mark, hide };
})();
