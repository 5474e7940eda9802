// A long recording's overview: click to explain a window, drag to pan, and zoom with the buttons or Ctrl and the wheel.

const COLUMNS = 1000, EVENT_ROWS = 3, MOST_CHIPS = 600, PAN_PIXELS = 4, SETTLE_MS = 400;

class Overview {
  constructor(parent) {
    this.view = element("div", "view");
    this.tip = element("div", "tip");
    const button = (label, name, action) => Object.assign(element("button", "", label), { ariaLabel: name, onclick: action });
    const bar = element(
      "div", "bar",
      element("span", "hint", "Bars are probabilities; orange is 50 % or more. Click to explain, and drag to pan."),
      button("+", "Zoom in", () => this.zoomBy(0.4, this.focus())),
      button("−", "Zoom out", () => this.zoomBy(2.5, this.focus())),
      button("All", "Show all", () => this.zoomTo(...this.data.span)),
    );
    this.root = element("div", "player overview", this.view, bar);
    this.view.onpointerdown = (event) => this.press(event);
    this.view.onpointermove = (event) => this.move(event);
    this.view.onpointerup = (event) => this.release(event);
    this.view.onpointerleave = () => (this.tip.hidden = true);
    this.view.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    parent.append(this.root);
  }

  show(data, send) {
    const before = this.data, changed = (key) => String(data[key]) !== String(before?.[key]);
    Object.assign(this, { data, send });
    this.lanes = data.lanes.map((lane) => ({ ...lane, percents: Uint8Array.from(atob(lane.percents), (c) => c.charCodeAt(0)) }));
    for (const [name, colour] of Object.entries(data.colours)) this.root.style.setProperty(`--${name}`, colour);
    if (changed("owner") || (changed("zoom") && !this.timer)) this.place(...(data.zoom ?? data.span));
    const [from, to] = this.zoom, hidden = data.start + data.window <= from || data.start >= to;
    if (before && data.start !== null && changed("start") && hidden) {
      this.zoomTo(data.start - (to - from) / 2, data.start + (to - from) / 2);
    }
    this.draw();
  }

  place(from, to) {
    const [first, last] = this.data.span, length = Math.min(Math.max(to - from, 2 * this.data.window), last - first);
    const start = Math.min(Math.max(from, first), last - length);
    this.zoom = [start, start + length];
  }

  zoomTo(from, to) {
    this.place(from, to);
    this.draw();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.act({}), SETTLE_MS);
  }

  zoomBy(factor, around) {
    this.zoomTo(...this.zoom.map((edge) => around + factor * (edge - around)));
  }

  focus() {
    const middle = this.data.start + this.data.window / 2, [from, to] = this.zoom;
    return this.data.start !== null && from < middle && middle < to ? middle : (from + to) / 2;
  }

  act(choice) {
    clearTimeout(this.timer);
    this.timer = null;
    const all = this.zoom[1] - this.zoom[0] > this.data.span[1] - this.data.span[0] - 0.01;
    this.send({ ...choice, zoom: all ? null : this.zoom, owner: this.data.owner, id: `${Date.now()}-${Math.random()}` });
  }

  draw() {
    const axis = (this.axis = timeAxis(this.zoom)), { start, window } = this.data;
    const visible = start !== null && start + window > axis.start && start < axis.end;
    this.tip.hidden = true;
    this.view.replaceChildren(
      ...this.lanes.map((lane) => this.drawLane(lane)),
      ...(this.data.events.length ? [this.drawEvents()] : []),
      drawTicks(axis),
      ...(visible ? [axis.place(element("div", "window"), start, start + window)] : []),
      this.tip,
    );
  }

  // Each column takes the highest of its windows, so that no detection is lost in a long recording.
  drawLane(lane) {
    const heights = new Uint8Array(COLUMNS), { axis, data } = this;
    data.starts.forEach((start, index) => {
      if (!lane.percents[index] || start >= axis.end || start + data.window <= axis.start) return;
      const first = Math.min(Math.floor(COLUMNS * axis.share(start)), COLUMNS - 2);
      const last = Math.max(Math.round(COLUMNS * axis.share(start + data.window)), first + 2);
      for (let column = first; column < last; column++) heights[column] = Math.max(heights[column], lane.percents[index]);
    });
    const outline = (kind, wanted) => shape("path", {
      class: kind, d: `M0,100${[...heights].map((height) => `V${100 - 0.92 * height * wanted(height)}h1`).join("")}V100`,
    });
    const bars = [outline("unsure", () => 1), outline("sure", (height) => height >= 100 * data.threshold)];
    const name = Object.assign(element("span", "scale", lane.title), { title: lane.target });
    return Object.assign(element("div", lane.target === data.target ? "class chosen" : "class", stretched(bars), name), { lane });
  }

  drawEvents() {
    const { axis } = this, ends = [], lane = element("div", "lane", element("span", "scale", "labelled events"));
    const shown = this.data.events.filter((event) => event.end >= axis.start && event.start < axis.end);
    const least = shown.length > MOST_CHIPS ? (axis.end - axis.start) / MOST_CHIPS : 0;
    for (const event of shown.sort((a, b) => a.start - b.start)) {
      const free = ends.findIndex((end) => end <= event.start), row = free < 0 ? ends.length : free;
      if (row >= EVENT_ROWS && least) continue; // it would lie under others
      ends[Math.min(row, EVENT_ROWS - 1)] = Math.max(event.end, event.start + least);
      const chip = Object.assign(element("div", "event marked", event.label), { event });
      chip.style.top = `${1.4 * Math.min(row, EVENT_ROWS - 1)}em`;
      lane.append(axis.place(chip, event.start, event.end));
    }
    lane.style.height = `${1.15 * Math.max(ends.length, 1)}em`;
    return lane;
  }

  timeAt(x) {
    const box = this.view.getBoundingClientRect();
    return this.axis.start + (this.axis.end - this.axis.start) * (x - box.left) / box.width;
  }

  // What a click there would explain: the lane's highest window under the pointer, or the one around an event.
  choiceAt({ target, clientX }) {
    const { starts, window, span } = this.data, lane = target.closest(".class")?.lane, event = target.event;
    if (event) {
      const start = Math.max(Math.min((event.start + event.end - window) / 2, span[1] - window), span[0]);
      return { start, target: event.target, text: event.label };
    }
    if (!lane) return null;
    const onName = target.matches(".scale");
    const [from, to] = onName ? span : [this.timeAt(clientX - 2), this.timeAt(clientX + 2)];
    let best = -1;
    starts.forEach((start, index) => {
      if (start <= to && start + window > from && (best < 0 || lane.percents[index] > lane.percents[best])) best = index;
    });
    if (best < 0) return null;
    return { start: starts[best], target: lane.target, text: `${lane.title} · ${starts[best]} s · ${lane.percents[best]} %` };
  }

  press(event) {
    if (event.button !== 0) return;
    this.pressed = { x: event.clientX, zoom: this.zoom, choice: this.choiceAt(event) };
    this.view.setPointerCapture(event.pointerId);
  }

  move(event) {
    const { pressed } = this;
    if (pressed && (pressed.panning ||= Math.abs(event.clientX - pressed.x) > PAN_PIXELS)) {
      const shift = this.timeAt(pressed.x) - this.timeAt(event.clientX);
      return this.zoomTo(...pressed.zoom.map((edge) => edge + shift));
    }
    const choice = this.choiceAt(event), time = this.timeAt(event.clientX);
    this.tip.hidden = !choice;
    this.tip.textContent = choice?.text ?? "";
    this.tip.style.top = `${event.clientY - this.view.getBoundingClientRect().top + 14}px`;
    this.tip.classList.toggle("leftward", this.axis.share(time) > 0.6);
    this.axis.place(this.tip, time);
  }

  release() {
    const { panning, choice } = this.pressed ?? {};
    this.pressed = null;
    if (choice && !panning) this.act({ start: choice.start, target: choice.target });
  }

  wheel(event) {
    if (!event.ctrlKey) return; // a plain wheel scrolls the page; a pinch comes with Ctrl
    event.preventDefault();
    this.zoomBy(Math.exp(Math.min(Math.max(event.deltaY, -50), 50) / 100), this.timeAt(event.clientX));
  }
}

export default function ({ data, parentElement, setStateValue }) {
  (parentElement.earmarkOverview ??= new Overview(parentElement)).show(data, (action) => setStateValue("action", action));
}
