// The one shape that is being drawn or changed. Each change goes to the server as GeoJSON, or as null while it is no shape yet.
window.farmSketch = (() => {
  const STYLE = { color: "#e07b00", weight: 3, fillOpacity: 0.18, interactive: false };
  const FEWEST = { Point: 1, LineString: 2, Polygon: 3 };
  const MOST_HANDLES = 400;
  // `parts` holds rings of corners: an area's edge and then its holes, or one line, or one point. `open` is the ring that a click adds to.
  let map, handles, shape, band, figure, parts = [], open;

  function start(leaflet) {
    map = leaflet;
    handles = L.layerGroup().addTo(map);
    band = L.polyline([], { ...STYLE, weight: 2, dashArray: "4 6" }).addTo(map);
    map.on("mousemove", ({ latlng }) => open?.length && band.setLatLngs([open.at(-1), latlng]));
    map.on("mouseout", () => band.setLatLngs([]));
    map.on("moveend", () => figure && showHandles());
  }

  // Starts a new shape, or else changes `geometry`.
  function begin(kind, geometry) {
    stop();
    figure = kind;
    if (geometry?.coordinates) {
      const listed = geometry.type === kind ? [geometry.coordinates] : geometry.coordinates;
      const asRings = { Point: (point) => [[point]], LineString: (line) => [line], Polygon: (rings) => rings.map((ring) => ring.slice(0, -1)) };
      parts = L.GeoJSON.coordsToLatLngs(listed.map(asRings[kind]), 2);
    } else if (!geometry) {
      parts = [[(open = [])]];
    }
    shape = (kind === "Polygon" ? L.polygon([], STYLE) : L.polyline([], STYLE)).addTo(map);
    show();
  }

  function stop() {
    [figure, parts, open] = [null, [], null];
    shape?.remove();
    show();
  }

  // Returns whether the click was the sketch's.
  function click(place) {
    if (!figure) return false;
    if (figure === "Point") [parts, open] = [[[[place]]], null];
    else if (!open) return true;
    else if (open.push(place) === 1 && !parts.flat().includes(open)) partAt(place).push(open);
    changed();
    return true;
  }

  // A hole belongs to the part in which its first corner lies, or else to the nearest.
  function cutHole() {
    if (open && !close()) return;
    open = [];
    show();
  }

  function partAt(place) {
    const away = ([edge]) => L.latLngBounds(edge).getCenter().distanceTo(place) + 1e6 * !L.latLngBounds(edge).contains(place);
    return parts.reduce((best, part) => (away(part) < away(best) ? part : best));
  }

  function takeBack() {
    (open ??= parts.at(-1).at(-1)).pop();
    changed();
  }

  function close() {
    if (corners(open).length < FEWEST[figure]) return false;
    open.splice(0, open.length, ...corners(open));
    open = null;
    return true;
  }

  // Two corners of an area are the opposite corners of a rectangle.
  function corners(ring) {
    if (figure !== "Polygon" || ring.length !== 2) return [...ring];
    const [one, other] = ring;
    return [one, L.latLng(one.lat, other.lng), other, L.latLng(other.lat, one.lng)];
  }

  const whole = () => parts.map((rings) => rings.map(corners).filter((ring) => ring.length >= FEWEST[figure])).filter((rings) => rings.length);

  function changed() {
    show();
    const closed = figure === "Polygon";
    const listed = whole().map((rings) => L.GeoJSON.latLngsToCoords(rings, 1, closed, 8));
    const coordinates = listed.map((rings) => ({ Point: rings[0][0], LineString: rings[0], Polygon: rings })[figure]);
    const geometry = coordinates.length > 1 ? { type: `Multi${figure}`, coordinates } : { type: figure, coordinates: coordinates[0] };
    emitEvent("sketched", coordinates.length ? geometry : null);
  }

  function show() {
    map.getContainer().classList.toggle("drawing", Boolean(open) || figure === "Point");
    map.getContainer().classList.toggle("sketching", Boolean(figure));
    band.setLatLngs([]);
    showShape();
    showHandles();
  }

  function showShape() {
    if (figure) shape.setLatLngs(figure === "Polygon" ? whole() : whole().flat());
  }

  // A mapped stream may have thousands of corners, so only those in view get handles, and only when they are few.
  function showHandles() {
    handles.clearLayers();
    const view = map.getBounds().pad(0.2);
    const seen = parts.flat().flatMap((ring) => ring.flatMap((place, at) => (view.contains(place) ? [[ring, at]] : [])));
    if (seen.length > MOST_HANDLES) return;
    for (const [ring, at] of seen) {
      const [place, next] = [ring[at], ring[at + 1] ?? (figure === "Polygon" && ring[0])];
      handle(place, figure === "Point" ? "point" : "corner", (moved) => (ring[at] = moved)).on("click", (event) => press(ring, at, event));
      if (ring === open || !next || map.project(place).distanceTo(map.project(next)) < 48) continue;
      const middle = L.latLng((place.lat + next.lat) / 2, (place.lng + next.lng) / 2);
      handle(middle, "middle", (moved) => (ring[at + 1] = moved)).on("dragstart", () => ring.splice(at + 1, 0, middle));
    }
  }

  function handle(place, kind, move) {
    const marker = L.marker(place, { icon: L.divIcon({ className: `handle ${kind}`, iconSize: [24, 24] }), draggable: true, keyboard: false, zIndexOffset: 1000 });
    return marker.on("drag", ({ latlng }) => (move(latlng), showShape())).on("dragend", changed).addTo(handles);
  }

  // A click on an end of the open ring closes it. One on a corner of a closed ring takes that corner out.
  function press(ring, at, { originalEvent }) {
    if (ring === open) (at === 0 || at === ring.length - 1) && close();
    else if (ring.length > FEWEST[figure] && originalEvent.detail < 2) ring.splice(at, 1);
    else return;
    changed();
  }

  // Puts a point where the server says, so it need not be told.
  function moveTo(latitude, longitude) {
    if (figure !== "Point") return;
    [parts, open] = [[[[L.latLng(latitude, longitude)]]], null];
    map.panInside([latitude, longitude], { padding: [40, 40], animate: false });
    show();
  }

  return { start, begin, stop, click, cutHole, takeBack, moveTo };
})();
