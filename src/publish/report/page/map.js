// The map. Positions are metres east and north of its origin.

const EARTH_RADIUS_M = 6378137;
const LEAK_RADIUS_PX = 7;
const MAX_FOOTPRINTS = 600;

const squareInView = ({ column, row, width, height }, left, top, side) =>
  column(left) < width && row(top) < height && column(left) > -side && row(top) > -side;

class SceneMap {
  constructor(data) {
    this.data = data;
    this.hidden = new Set(); // of groups' numbers, "leaks" and "cells"
    this.shapes = report.groups.map(group => new Path2D(group.path));
    this.crops = new Map(data.crops.map(crop => [crop.scene_id, crop]));
    this.view = null; // { x, y, zoom } once the reader has moved it; zoom is in pixels a metre
    this.scaleBar = html("div", { class: "scale" });
    this.tip = html("div", { class: "tip", hidden: "" });
    this.canvas = html("canvas", {
      tabindex: 0, role: "application",
      "aria-label": "Map of the scenes. Arrow keys pan, plus and minus zoom, 0 shows all, Enter opens the nearest scene.",
      keydown: event => this.onKey(event),
      pointerdown: event => this.onPress(event),
      pointermove: event => this.onMove(event),
      pointerup: event => this.onRelease(event),
      pointercancel: () => this.drag = null,
      pointerleave: () => this.tip.hidden = true,
      dblclick: event => this.zoomBy(2, event.offsetX, event.offsetY),
      wheel: event => this.onWheel(event),
    });
    this.redraw = liveCanvas(this.canvas, (context, width, height) => this.draw(context, width, height));
    sceneEvents.addEventListener("shown", ({ detail: id }) => {
      this.shown = data.ids.indexOf(id);
      this.redraw();
    });
  }

  currentView() {
    const { width_m: width, height_m: height } = this.data;
    const zoom = Math.min((this.canvas.clientWidth - 70) / width, (this.canvas.clientHeight - 70) / height);
    return this.view ?? { x: width / 2, y: height / 2, zoom };
  }

  // The functions from map metres to the canvas's pixels.
  projection() {
    const { x, y, zoom } = this.currentView();
    const left = this.canvas.clientWidth / 2 - x * zoom, bottom = this.canvas.clientHeight / 2 + y * zoom;
    return { zoom, column: east => left + east * zoom, row: north => bottom - north * zoom };
  }

  setView(view) {
    this.view = view;
    this.tip.hidden = true;
    this.redraw();
  }

  panBy(right, down) {
    const { x, y, zoom } = this.currentView();
    this.setView({ x: x + right / zoom, y: y - down / zoom, zoom });
  }

  zoomBy(factor, column = this.canvas.clientWidth / 2, row = this.canvas.clientHeight / 2) {
    const view = this.currentView(), zoom = Math.min(Math.max(view.zoom * factor, 4e-6), 20);
    const shift = 1 / view.zoom - 1 / zoom;
    this.setView({ x: view.x + (column - this.canvas.clientWidth / 2) * shift,
                   y: view.y - (row - this.canvas.clientHeight / 2) * shift, zoom });
  }

  // The number of the visible scene nearest to a pixel, or -1.
  sceneNear(atColumn, atRow, reach, accept = () => true) {
    const { column, row } = this.projection(), { x, y, group } = this.data;
    let nearest = -1, least = reach ** 2;
    for (let i = 0; i < x.length; i++) {
      const distance = (column(x[i]) - atColumn) ** 2 + (row(y[i]) - atRow) ** 2;
      if (distance < least && !this.hidden.has(group[i]) && accept(i)) [nearest, least] = [i, distance];
    }
    return nearest;
  }

  openNear(column, row, reach) {
    const scene = this.sceneNear(column, row, reach, i => this.crops.has(this.data.ids[i]));
    if (scene >= 0) announce("open", this.data.ids[scene]);
  }

  onKey(event) {
    const action = {
      ArrowLeft: () => this.panBy(-80, 0), ArrowRight: () => this.panBy(80, 0),
      ArrowUp: () => this.panBy(0, -80), ArrowDown: () => this.panBy(0, 80),
      "+": () => this.zoomBy(2), "=": () => this.zoomBy(2), "-": () => this.zoomBy(0.5), 0: () => this.setView(null),
      Enter: () => this.openNear(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2, Infinity),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // Until the map has the focus the wheel scrolls the page. A touchpad's pinch comes with the control key.
  onWheel(event) {
    if (document.activeElement !== this.canvas && !event.ctrlKey) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-event.deltaY / (event.deltaMode ? 10 : 300)), event.offsetX, event.offsetY);
  }

  onPress(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { x: event.clientX, y: event.clientY, travelled: 0 };
  }

  onRelease(event) {
    if (this.drag?.travelled < 4) this.openNear(event.offsetX, event.offsetY, 8);
    this.drag = null;
  }

  onMove(event) {
    if (this.drag) {
      const right = this.drag.x - event.clientX, down = this.drag.y - event.clientY;
      this.drag = { x: event.clientX, y: event.clientY, travelled: this.drag.travelled + Math.hypot(right, down) };
      this.panBy(right, down);
      return;
    }
    const { ids, group, leaks, reason, reasons } = this.data, scene = this.sceneNear(event.offsetX, event.offsetY, 8);
    this.tip.hidden = scene < 0;
    if (scene < 0) return;
    const remarks = [report.groups[group[scene]].name, reasons[reason[scene]], leaks[scene] && "leaks"];
    this.tip.textContent = `${ids[scene]}\n${remarks.filter(Boolean).join(": ")}`;
    this.tip.style.left = `${Math.max(0, Math.min(event.offsetX + 12, this.canvas.clientWidth - this.tip.offsetWidth))}px`;
    this.tip.style.top = `${event.offsetY + 14}px`;
  }

  draw(context, width, height) {
    const screen = { ...this.projection(), width, height };
    if (!this.data.mercator) this.drawGrid(context, screen);
    if (!this.hidden.has("cells")) this.drawCells(context, screen);
    const cropSide = this.data.footprint_m * screen.zoom;
    if (cropSide > 90) this.drawCrops(context, screen, cropSide);
    if (cropSide > 12) this.drawFootprints(context, screen, cropSide);
    this.drawScenes(context, screen);

    // Mercator's map is stretched by the secant of the latitude.
    const north = this.data.origin_north_m + this.currentView().y;
    showScaleBar(this.scaleBar, screen.zoom * (this.data.mercator ? Math.cosh(north / EARTH_RADIUS_M) : 1));
  }

  drawGrid(context, { zoom, column, row, width, height }) {
    const step = roundBelow(190 / zoom), { origin_east_m: east, origin_north_m: north } = this.data;
    const label = metres => (metres / 1000).toFixed(Math.max(0, -Math.floor(Math.log10(step / 1000))));
    context.strokeStyle = "#e3e6ea";
    context.fillStyle = "#646d78";
    context.beginPath();
    for (let e = Math.ceil((east - column(0) / zoom) / step) * step; column(e - east) < width; e += step) {
      context.rect(Math.round(column(e - east)) + 0.5, -1, 0, height + 2);
      if (column(e - east) > 50) context.fillText(label(e), column(e - east) + 4, 15);
    }
    for (let n = Math.floor((north + row(0) / zoom) / step) * step; row(n - north) < height; n -= step) {
      context.rect(-1, Math.round(row(n - north)) + 0.5, width + 2, 0);
      if (row(n - north) > 35 && row(n - north) < height - 35) context.fillText(label(n), 5, row(n - north) - 4);
    }
    context.stroke();
  }

  // A cell that is in several splits has a stripe for each.
  drawCells(context, { zoom, column, row, width, height }) {
    const side = this.data.cell_m * zoom;
    for (const [x, y, ...groups] of this.data.cells) {
      const left = column(x), top = row(y) - side;
      if (left > width || top > height || left + side < 0 || top + side < 0) continue;
      groups.forEach((group, i) => {
        context.fillStyle = `${report.groups[group].colour}26`;
        context.fillRect(left + i * side / groups.length, top, side / groups.length, side);
      });
      context.strokeStyle = groups.length > 1 ? "#1b2430" : `${report.groups[groups[0]].colour}88`;
      if (side > 4) context.strokeRect(left + 0.5, top + 0.5, side - 1, side - 1);
    }
  }

  drawCrops(context, screen, side) {
    const { column, row } = screen;
    for (const crop of this.crops.values()) {
      if (!crop.file || !squareInView(screen, crop.left, crop.top, side)) continue;
      crop.image ??= html("img", { src: crop.file, load: this.redraw });
      if (crop.image.naturalWidth) context.drawImage(crop.image, column(crop.left), row(crop.top), side, side);
    }
  }

  // Only where there are few enough to be told apart.
  drawFootprints(context, screen, side) {
    const { column, row } = screen, { left, top, group } = this.data, scenes = [];
    for (let i = 0; i < left.length && scenes.length <= MAX_FOOTPRINTS; i++)
      if (left[i] !== null && squareInView(screen, left[i], top[i], side) && !this.hidden.has(group[i])) scenes.push(i);
    for (const i of scenes.length > MAX_FOOTPRINTS ? [] : scenes) {
      context.strokeStyle = `${report.groups[group[i]].colour}${scenes.length > 60 ? "40" : "b0"}`;
      context.strokeRect(column(left[i]), row(top[i]), side, side);
    }
  }

  // Calls `mark` for the accepted scenes in view, but once only in each square of `spacing` pixels.
  eachMark({ column, row, width, height }, spacing, accept, mark) {
    const { x, y } = this.data, across = Math.ceil(width / spacing);
    const taken = new Uint8Array(across * Math.ceil(height / spacing));
    for (let i = 0; i < x.length; i++) {
      const left = column(x[i]), top = row(y[i]);
      if (left < 0 || top < 0 || left >= width || top >= height || !accept(i)) continue;
      const square = Math.floor(top / spacing) * across + Math.floor(left / spacing);
      if (!taken[square]) mark(left, top);
      taken[square] = 1;
    }
  }

  drawScenes(context, screen) {
    const { x, y, group, leaks } = this.data;
    const size = Math.min(Math.max(2.4 * Math.sqrt(screen.zoom), x.length > 2000 ? 0.5 : 0.8), 1.2);
    const ring = (left, top, radius) => {
      context.beginPath();
      context.arc(left, top, radius, 0, 2 * Math.PI);
      context.stroke();
    };
    const plain = context.getTransform();
    context.strokeStyle = "#fff";
    context.lineWidth = 1.2;
    report.groups.forEach(({ colour }, number) => {
      if (this.hidden.has(number)) return;
      context.fillStyle = colour;
      this.eachMark(screen, 5 * size, i => group[i] === number, (left, top) => {
        context.transform(size, 0, 0, size, left, top);
        if (screen.zoom > 0.3) context.stroke(this.shapes[number]);
        context.fill(this.shapes[number]);
        context.setTransform(plain);
      });
    });

    context.strokeStyle = "#1b2430";
    context.lineWidth = 1;
    if (!this.hidden.has("leaks"))
      this.eachMark(screen, 14 * size, i => leaks[i] && !this.hidden.has(group[i]),
        (left, top) => ring(left, top, LEAK_RADIUS_PX * size));
    if (this.shown >= 0) {
      const pin = new Path2D("M0 -4C-3 -10 -7 -13 -7 -18a7 7 0 0 1 14 0C7 -13 3 -10 0 -4ZM-2.5 -18a2.5 2.5 0 1 0 0 -.1Z");
      context.translate(screen.column(x[this.shown]), screen.row(y[this.shown]));
      context.fillStyle = "#1b2430";
      context.fill(pin, "evenodd");
    }
  }

  legend() {
    const layer = (key, ...label) => html("label", {}, html("input", {
      type: "checkbox", checked: "",
      change: event => {
        if (event.target.checked) this.hidden.delete(key);
        else this.hidden.add(key);
        this.redraw();
      },
    }), label);
    const { counts, leaking, cells } = this.data, count = number => html("small", {}, formatCount(number));
    return html("div", { class: "legend" },
      report.groups.map((group, i) => counts[i] > 0 && layer(i, groupLabel(group.name), count(counts[i]))),
      layer("leaks", swatch(svg("circle", { r: 5, fill: "none", stroke: "#1b2430" })), "leaks", count(leaking)),
      cells.length > 0 && layer("cells", "cells", count(cells.length)));
  }
}

parts.map = part => {
  const map = new SceneMap(part);
  const button = (sign, label, click) => html("button", { "aria-label": label, title: label, click }, sign);
  return [
    map.legend(),
    html("div", { class: "stage" }, map.canvas, map.scaleBar, map.tip,
      html("div", { class: "buttons" },
        button("+", "Zoom in", () => map.zoomBy(2)),
        button("−", "Zoom out", () => map.zoomBy(0.5)),
        button("▣", "Show all", () => map.setView(null)))),
    part.files.length > 0 && html("p", { class: "files" }, "Also as ",
      part.files.map((file, i) => [i > 0 && " and ", html("a", { href: file }, file)]))];
};
