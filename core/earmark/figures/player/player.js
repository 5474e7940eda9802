// The player's controls: click to seek, drag to loop (or to hide or mark), space to play.

const MODE_HINTS = {
  Loop: "Click to seek, drag to loop, space to play.",
  Hide: "Drag over a stretch, or click an event, to hide it from the model or bring it back.",
  Mark: "Drag over a stretch to mark an event.",
};
const TILE_HINTS = {
  Hide: "Drag a box, or click an event, to hide it from the model or bring it back.",
  Mark: "Drag a box to mark an event.",
};
const DRAG_PIXELS = 4;

function heightIn(frame, y) {
  return Math.min(Math.max((frame.bottom - y) / frame.height, 0), 1);
}

class Player {
  constructor(parent) {
    this.sound = new Sound(() => this.follow());
    this.mode = "Loop";
    this.button = element("button", "play");
    this.button.onclick = () => this.sound.toggle();
    this.clock = element("span", "clock");
    this.modes = element("span", "modes");
    this.hint = element("span", "hint");
    this.name = element("strong", "name");
    this.note = element("div", "note");
    this.stack = element("div", "stack");
    this.legend = element("div", "");
    for (const part of ["playhead", "loop", "drag", "tip"]) this[part] = element("div", part);
    const bar = element("div", "bar", this.button, this.name, this.clock, this.modes, this.hint);
    this.root = element("div", "player", bar, this.note, this.stack, this.legend);
    this.root.onpointerdown = () => (speaker.focused = this);
    this.stack.onpointerdown = (event) => this.press(event);
    this.stack.onpointermove = (event) => this.move(event);
    this.stack.onpointerup = (event) => this.release(event);
    this.stack.onpointerleave = () => (this.tip.hidden = true);
    this.shortNames = element("div", "short-names");
    new ResizeObserver(() => requestAnimationFrame(() => this.fitNames())).observe(bar);
    parent.append(this.root);
    if (!speaker.focused?.root.isConnected) speaker.focused = this;
  }

  show(data, onSpan) {
    const another = data.title !== this.data?.title || String(data.edges) !== String(this.data?.edges);
    Object.assign(this, { data, onSpan, axis: timeAxis(data.edges) });
    if (another) {
      this.sound.pause();
      this.sound.change({ offset: 0, loop: null });
    }
    this.sound.load(data.sound);
    this.root.style.setProperty("--truth", data.truthColour);
    if (data.picture) this.root.style.setProperty("--picture", `url(data:image/png;base64,${data.picture})`);
    this.root.classList.toggle("compact", Boolean(data.compact) || data.tracks.length > 1);
    this.tiled = data.tracks.some((track) => track.tiles);
    this.root.classList.toggle("tiled", this.tiled);
    this.name.textContent = data.title;
    this.note.textContent = data.note;
    this.button.disabled = !data.sound;
    this.drag.hidden = !this.pressed;
    this.tip.hidden = true;
    this.stack.replaceChildren(
      ...data.tracks.map((track) => drawTrack(track, this.axis, data)),
      ...(data.events.length ? [drawEvents(data.events, this.axis), this.shortNames] : []),
      drawTicks(this.axis),
      ...data.hidden.filter((span) => !span.heights).map((span) => this.axis.place(element("div", "hidden-span"), span.start, span.end)),
      this.loop, this.drag, this.playhead, this.tip,
    );
    this.fitNames();
    this.legend.replaceChildren(drawLegend(data));
    this.setMode(data.modes?.includes(this.mode) ? this.mode : "Loop");
    this.follow();
  }

  fitNames() {
    const lane = this.stack.querySelector(".lane");
    if (lane) nameShortEvents(lane, this.shortNames);
  }

  setMode(mode) {
    if (mode !== "Loop" && this.sound.loop) this.sound.change({ loop: null }); // no other mode could end it
    this.mode = mode;
    this.hint.textContent = this.data.compact ? "" : (this.tiled && TILE_HINTS[mode]) || MODE_HINTS[mode];
    this.modes.replaceChildren(...(this.data.modes ?? []).map((name) => {
      const button = element("button", "", name);
      button.setAttribute("aria-pressed", name === mode);
      button.onclick = () => this.setMode(name);
      return button;
    }));
  }

  follow() {
    if (!this.axis) return;
    const { playing, position, loop } = this.sound, start = this.axis.start;
    const label = playing ? "Pause" : "Play";
    if (this.button.textContent !== label) this.button.textContent = label;
    this.clock.textContent = `${(start + position).toFixed(2)} s`;
    this.axis.place(this.playhead, start + position);
    this.loop.hidden = !loop;
    if (loop) this.axis.place(this.loop, start + loop[0], start + loop[1]);
    cancelAnimationFrame(this.frame);
    if (playing) this.frame = requestAnimationFrame(() => this.follow());
  }

  timeAt(event) {
    const box = this.stack.getBoundingClientRect();
    const share = Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
    return this.axis.start + share * (this.axis.end - this.axis.start);
  }

  draggedSpan(event) {
    if (Math.abs(event.clientX - this.pressed.x) < DRAG_PIXELS) return null;
    return [this.pressed.time, this.timeAt(event)].sort((a, b) => a - b);
  }

  // The heights that a drag has crossed, if it draws a box.
  draggedHeights(event) {
    const { frame, y } = this.pressed;
    if (!frame || this.mode === "Loop" || Math.abs(event.clientY - y) < DRAG_PIXELS) return null;
    return [y, event.clientY].map((place) => heightIn(frame, place)).sort((a, b) => a - b);
  }

  hertzAt(height) {
    const { corner, top } = this.data.mels;
    return corner * Math.expm1(height * Math.log1p(top / corner));
  }

  press(event) {
    if (event.button !== 0) return;
    const overlay = event.target.closest(".overlay"), frame = overlay?.tiled && overlay.getBoundingClientRect();
    this.pressed = { x: event.clientX, y: event.clientY, time: this.timeAt(event), clicked: event.target.event, frame };
    this.stack.setPointerCapture(event.pointerId);
  }

  showDrag(span, heights) {
    const { frame } = this.pressed, stack = this.stack.getBoundingClientRect();
    this.drag.style.top = heights ? `${frame.bottom - heights[1] * frame.height - stack.top}px` : "";
    this.drag.style.bottom = heights ? `${stack.bottom - frame.bottom + heights[0] * frame.height}px` : "";
    this.axis.place(this.drag, ...span);
  }

  move(event) {
    const time = this.timeAt(event), span = this.pressed && this.draggedSpan(event);
    this.drag.hidden = !span;
    if (span) this.showDrag(span, this.draggedHeights(event));
    const segment = this.data.edges.slice(0, -1).findLastIndex((edge) => edge <= time);
    const overlay = event.target.closest(".overlay");
    const height = overlay?.tiled ? heightIn(overlay.getBoundingClientRect(), event.clientY) : null;
    const values = this.data.tracks.map((track) => {
      const row = height === null || !track.tiles ? track.importance : track.tiles[track.heights.findLastIndex((h) => h <= height)];
      return row?.[segment]?.toPrecision(3) ?? "–";
    });
    const importance = this.data.tracks[0].importance.length ? [`importance ${values.join(" / ")}`] : [];
    const pitch = height === null ? [] : [`${(this.hertzAt(height) / 1000).toPrecision(2)} kHz`];
    const names = this.data.events.filter((e) => e.start <= time && time < e.end).map((e) => e.label);
    this.tip.textContent = [`${time.toFixed(2)} s`, ...pitch, ...importance, ...names].join(" · ");
    this.tip.hidden = false;
    this.tip.classList.toggle("leftward", this.axis.share(time) > 0.6);
    this.tip.style.top = `${event.clientY - this.stack.getBoundingClientRect().top - 34}px`;
    this.axis.place(this.tip, time);
  }

  release(event) {
    if (!this.pressed) return;
    const dragged = this.draggedSpan(event), { time, clicked } = this.pressed, start = this.axis.start;
    const span = dragged ?? (this.mode === "Hide" && clicked && [clicked.start, clicked.end]);
    const ofClicked = this.tiled && clicked?.heights ? [clicked.low, clicked.high] : null;
    const [low, high] = (dragged ? this.draggedHeights(event)?.map((height) => this.hertzAt(height)) : ofClicked) ?? [];
    this.pressed = null;
    this.drag.hidden = true;
    if (span && this.mode !== "Loop") {
      this.onSpan({ mode: this.mode, start: span[0], end: span[1], low, high });
    } else if (span) {
      this.sound.change({ loop: span.map((edge) => edge - start), offset: span[0] - start });
      if (!this.sound.playing) this.sound.play();
    } else {
      this.sound.change({ loop: null, offset: time - start });
    }
  }
}

function showPlayer(parent, data, onSpan) {
  const player = (parent.earmarkPlayer ??= new Player(parent));
  player.show(data, onSpan);
  return player;
}

speaker.onKey ??= (event) => {
  const target = event.composedPath()[0];
  const taken = target.closest?.("input, textarea, select, summary, [contenteditable], [role=grid]")
    || (target.closest?.("button") && !target.closest(".player") && target === speaker.tabbedTo);
  if (event.code === "Tab") requestAnimationFrame(() => (speaker.tabbedTo = document.activeElement));
  if (event.code !== "Space" || taken || !speaker.focused?.root.isConnected) return;
  event.preventDefault();
  event.stopPropagation();
  (speaker.playing ?? speaker.focused.sound).toggle();
};
document.addEventListener("keydown", speaker.onKey, true);
