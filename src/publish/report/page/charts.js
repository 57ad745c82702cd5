// Tables and charts.

function table(columns, rows) {
  return html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, html("tr", {}, columns.map(column => html("th", { scope: "col" }, column)))),
    html("tbody", {}, rows)));
}

function tableRow(heading, cells, attributes = {}) {
  return html("tr", attributes, html("th", { scope: "row" }, heading), cells.map(cell => html("td", {}, cell)));
}

parts.text = part => html("p", {}, part.text);

parts.table = part => table(part.columns, part.rows.map(([heading, ...cells]) =>
  tableRow(groupLabel(heading), cells.map(cell => typeof cell === "number" ? formatCount(cell) : cell))));

parts.bars = part => {
  const total = part.bars.reduce((sum, bar) => sum + bar.count, 0);
  const most = part.bars.reduce((count, bar) => Math.max(count, bar.count), 1);
  return table([part.category, part.unit, "share", ""], part.bars.map(({ name, count }) => tableRow(name, [
    formatCount(count),
    `${(100 * count / total).toFixed(1)} %`,
    html("div", { class: "bar", style: `width: ${100 * count / most}%` })])));
};

// Each split's share of a value, and how far that lies from its target.
parts.balance = part => {
  const reach = [1, 2, 5, 10, 20, 50, 100].find(points => points >= part.worst_pp);
  const deviations = row => svg("svg", { class: "deviations", viewBox: "-66 -9 132 18", "aria-hidden": true },
    svg("path", { d: "M-60 0H60", class: "rule" }),
    svg("path", { d: "M0 -9V9", class: "axis" }),
    row.shares.map((share, split) => row.targets[split] !== null && svg("g",
      { transform: `translate(${60 * (share - row.targets[split]) / reach} ${3 * (split % 3 - 1)}) scale(.85)` },
      groupMark(report.groups[split]))));
  const percent = share => share === null ? "–" : share.toFixed(1);
  const targets = row => new Set(row.targets).size === 1 ? percent(row.targets[0])
    : row.targets.map(share => share === null ? "–" : Number(share.toFixed(1))).join("/");
  const splits = report.groups.slice(0, 3).map(group => groupLabel(group.name));
  return table(["%", ...splits, "target", `off target, ±${reach}`], part.rows.map((row, i) =>
    tableRow(row.value, [...row.shares.map(percent), targets(row), deviations(row)],
      { class: i > 0 && row.column !== part.rows[i - 1].column && "first", title: row.column })));
};

// Stacked columns between the labelled edges.
parts.histogram = part => {
  const width = 480, floor = 150, bins = part.edges.length - 1, step = (width - 40) / bins;
  const totals = Array.from({ length: bins }, (_, bin) => part.series.reduce((sum, one) => sum + one.counts[bin], 0));
  const scale = (floor - 18) / Math.max(...totals, 1);

  const column = (total, bin) => {
    let top = floor;
    return [
      part.series.map(({ name, counts }) => counts[bin] > 0 && svg("rect", {
        x: 21 + bin * step, width: step - 2, y: top -= counts[bin] * scale, height: counts[bin] * scale,
        fill: groupNamed(name).colour,
      }, svg("title", {}, `${name}: ${formatCount(counts[bin])}`))),
      total > 0 && svg("text", { x: 20 + (bin + 0.5) * step, y: top - 5, class: "total" }, formatCount(total))];
  };
  const summary = totals.map((total, bin) => `${part.edges[bin]} to ${part.edges[bin + 1]}: ${total}`).join("; ");
  return [
    html("div", { class: "legend" }, part.series.map(({ name }) => groupLabel(name))),
    svg("svg", { viewBox: `0 0 ${width} ${floor + 40}`, role: "img", "aria-label": `${part.axis}. ${summary}` },
      totals.map(column),
      svg("path", { d: `M20 ${floor}H${width - 20}${part.edges.map((_, i) => `M${20 + i * step} ${floor}v4`).join("")}`,
                    class: "axis" }),
      part.edges.map((edge, i) => svg("text", { x: 20 + i * step, y: floor + 17 }, edge)),
      svg("text", { x: width / 2, y: floor + 35 }, part.axis))];
};
