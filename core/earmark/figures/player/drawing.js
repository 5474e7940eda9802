// Draws a scene. Users' text goes in through text nodes only, never as markup.

const NAME_LINES = 3;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, children = []) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function timeAxis(edges) {
  const start = edges[0], end = edges.at(-1);
  const share = (time) => Math.min(Math.max((time - start) / (end - start), 0), 1);
  const place = (node, from, to = from) => {
    node.style.left = `${100 * share(from)}%`;
    if (to > from) node.style.width = `${100 * (share(to) - share(from))}%`;
    return node;
  };
  return { start, end, share, place, xs: edges.map((edge) => 1000 * share(edge)) };
}

function stretched(children) {
  return shape("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none" }, children);
}

function tint(track, value) {
  return track.key.at(value >= 0 ? 0 : -1)[1];
}

// A place's `heights` are its bounds on the spectrogram, from 0 at the bottom to 1 at the top.
function placeBox(node, axis, { start, end, heights }) {
  node.style.bottom = `${100 * heights[0]}%`;
  node.style.height = `${100 * (heights[1] - heights[0])}%`;
  return axis.place(node, start, end);
}

function drawTints(track, axis) {
  const rows = track.tiles ?? [track.importance], heights = track.heights ?? [0, 1];
  const peak = Math.max(...rows.map((row) => Math.max(...row.map(Math.abs)))) || 1;
  const strongest = track.strength * (track.tiles ? 0.85 : 0.62); // a tile is small, and covers little of the sound
  return rows.flatMap((values, row) => values.flatMap((value, i) => {
    const opacity = strongest * (Math.abs(value) / peak) ** (track.tiles ? 0.7 : 1);
    return track.tiles && opacity < 0.02 && i + row ? [] : shape("rect", {
      x: axis.xs[i], width: axis.xs[i + 1] - axis.xs[i],
      y: 100 * (1 - heights[row + 1]), height: 100 * (heights[row + 1] - heights[row]),
      fill: tint(track, value), "fill-opacity": opacity, "shape-rendering": "crispEdges",
    });
  }));
}

// Twice, so that it stands out from the spectrogram's ink as well as from the page.
function drawOutline(track, axis) {
  const point = (time, height) => `${1000 * axis.share(time)},${100 * (1 - height)}`;
  const d = track.outline.map((line) => `M${point(line[0], line[1])}L${point(line[2], line[3])}`).join("");
  return d ? ["proof-edge", "proof"].map((kind) => shape("path", { d, class: kind })) : [];
}

function drawPitchCurve(track) {
  const least = Math.min(0, ...track.byPitch), most = Math.max(0, ...track.byPitch);
  const x = (value) => 20 + 960 * (value - least) / (most - least || 1);
  const y = (row) => 100 * (1 - track.heights[row]);
  const bars = track.byPitch.map((value, row) => shape("polygon", {
    points: `${x(0)},${y(row)} ${x(value)},${y(row)} ${x(value)},${y(row + 1)} ${x(0)},${y(row + 1)}`,
    fill: tint(track, value), class: "area",
  }));
  const points = track.byPitch.flatMap((value, row) => [`${x(value)},${y(row)}`, `${x(value)},${y(row + 1)}`]);
  return element("div", "by-pitch", stretched([...bars, shape("polyline", { points: points.join(" "), class: "line" })]));
}

function drawOverlay(track, axis, data) {
  const boxes = [
    ...data.events.filter((event) => event.heights).map((event) => [event, event.marked ? "box marked" : "box"]),
    ...data.hidden.filter((span) => span.heights).map((span) => [span, "hidden-span"]),
  ].map(([place, kind]) => placeBox(element("div", kind), axis, place));
  const ink = element("div", data.picture ? "ink" : "");
  const pitches = Object.entries(data.pitches).map(([label, height]) => {
    const tick = element("span", "scale", label);
    tick.style.top = `${100 * (1 - height)}%`;
    return tick;
  });
  const side = track.tiles ? [drawPitchCurve(track)] : [];
  const drawing = stretched([...drawTints(track, axis), ...drawOutline(track, axis)]);
  const overlay = element("div", "overlay", ink, drawing, ...boxes, ...pitches, ...side);
  return Object.assign(overlay, { tiled: Boolean(track.tiles) });
}

function drawCurve(track, axis) {
  const all = [0, ...track.importance, ...(track.band ?? []).flat()];
  const top = Math.max(...all), bottom = Math.min(...all);
  const y = (value) => 4 + 92 * (top - value) / (top - bottom || 1);
  const steps = (values) => values.flatMap((value, i) => [`${axis.xs[i]},${y(value)}`, `${axis.xs[i + 1]},${y(value)}`]);
  const between = (upper, lower, paint) => shape("polygon", { points: [...steps(upper), ...steps(lower).reverse()].join(" "), ...paint });
  const zero = track.importance.map(() => 0);
  const shapes = [
    between(track.importance.map((value) => Math.max(value, 0)), zero, { fill: tint(track, 1), class: "area" }),
    between(track.importance.map((value) => Math.min(value, 0)), zero, { fill: tint(track, -1), class: "area" }),
    ...(track.band ? [between(track.band[1], track.band[0], { class: "band" })] : []),
    shape("polyline", { points: steps(track.importance).join(" "), class: "line" }),
  ];
  const ticks = [0, top > -bottom ? top : bottom].map((value) => {
    const tick = element("span", "scale", String(Number(value.toPrecision(2))));
    tick.style.top = `${Math.min(Math.max(y(value), 14), 88)}%`;
    return tick;
  });
  return element("div", "curve", stretched(shapes), ...ticks);
}

function drawTrack(track, axis, data) {
  const heading = element("div", "heading", element("strong", "", track.title), element("span", "", track.summary));
  const curve = track.importance.length ? [drawCurve(track, axis)] : [];
  const claim = track.claim ? [element("div", "claim", track.claim)] : [];
  const drawn = element("div", "track", heading, ...claim, drawOverlay(track, axis, data), ...curve);
  drawn.style.setProperty("--strength", track.strength);
  return drawn;
}

function drawEvents(events, axis) {
  const lane = element("div", "lane", element("span", "scale", "events"));
  lane.style.height = `${1.7 * (1 + Math.max(...events.map((event) => event.row)))}em`;
  for (const event of events) {
    const chip = element("div", event.marked ? "event marked" : "event", event.label);
    chip.style.top = `${1.7 * event.row}em`;
    chip.title = `${event.label} ${event.start.toFixed(2)}–${event.end.toFixed(2)} s`;
    chip.event = event;
    lane.append(axis.place(chip, event.start, event.end));
  }
  return lane;
}

// A name that does not fit into its event goes below the lane, in the first line that has room for it.
function nameShortEvents(lane, below) {
  const chips = [...lane.querySelectorAll(".event")];
  for (const chip of chips) chip.classList.remove("short");
  const short = chips.filter((chip) => chip.textContent && chip.scrollWidth > chip.clientWidth);
  const names = short.map((chip) => element("span", chip.classList.contains("marked") ? "marked" : "", chip.textContent));
  below.replaceChildren(...names);
  const lefts = short.map((chip, i) => Math.min(chip.offsetLeft, lane.clientWidth - names[i].offsetWidth));
  const widths = names.map((name) => name.offsetWidth), lineEnds = [];
  names.forEach((name, i) => {
    short[i].classList.add("short");
    const free = lineEnds.findIndex((end) => end <= lefts[i]), line = free < 0 ? lineEnds.length : free;
    if (line >= NAME_LINES) return name.remove();
    lineEnds[line] = lefts[i] + widths[i];
    Object.assign(name.style, { left: `${lefts[i]}px`, top: `${1.2 * line}em` });
  });
  below.style.height = `${1.2 * lineEnds.length}em`;
}

function drawTicks(axis) {
  const rough = (axis.end - axis.start) / 8, decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= rough);
  const ticks = element("div", "ticks");
  for (let count = Math.ceil(axis.start / step); count * step < axis.end - step / 5; count++) {
    ticks.append(axis.place(element("span", "", `${Number((count * step).toFixed(4))} s`), count * step));
  }
  return ticks;
}

function drawLegend(data) {
  const entries = new Map();
  for (const track of data.tracks) {
    for (const [meaning, colour] of track.key) entries.set(meaning, colour);
    if (track.band) entries.set("90 % band", "var(--band)");
    if (track.outline.length) entries.set("the proof", "");
    if (track.strength < 1) entries.set("faint: a negligible effect", "var(--faint)");
  }
  if (data.events.some((event) => event.marked)) entries.set("ground truth", "var(--truth)");
  return element("div", "legend", ...[...entries].map(([label, colour]) => {
    const swatch = element("i", colour ? "" : "outlined");
    swatch.style.background = colour;
    return element("span", "", swatch, label);
  }));
}
