// Draws the charts. The server sends each one's ECharts option as JSON; this adds the theme's
// colours and the formatters. Names reach the page only as text nodes.

const drawn = new Map(); // by the plot's element
const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0, maximumSignificantDigits: 4, roundingPriority: "morePrecision" });

// A variable such as light-dark(…) becomes a colour only when some element uses it.
const colours = new Map();
function colour(variable) {
  if (!colours.has(variable)) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(${variable})`;
    colours.set(variable, getComputedStyle(probe).color);
    probe.remove();
  }
  return colours.get(variable);
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function tooltip(title, lines) {
  const tip = element("div", "");
  tip.className = "tip";
  tip.append(element("strong", title));
  for (const { color, name, value } of lines) {
    const swatch = element("i", "");
    swatch.style.background = color;
    tip.append(swatch, element("span", name), element("b", value));
  }
  return tip;
}

// What every chart shares. It returns the styles of labels and of grid lines.
function theme(option) {
  const label = { color: colour("--muted"), fontSize: 11 };
  for (const unused of ["title", "toolbox", "color"]) delete option[unused];
  option.textStyle = { fontFamily: getComputedStyle(document.body).fontFamily };
  option.tooltip = { confine: true, transitionDuration: 0, backgroundColor: colour("--card"), borderColor: colour("--edge"), textStyle: { color: colour("--ink") } };
  Object.assign(option.legend, { textStyle: { ...label, fontSize: 12 }, inactiveColor: colour("--edge") });
  for (const series of option.series) {
    if (series.itemStyle) series.itemStyle.color = colour(series.itemStyle.color);
    series.emphasis = { disabled: true };
  }
  return { label, line: { lineStyle: { color: colour("--line") } } };
}

// Writes each dot's names in the nearest place that covers no dot or other label, with a line to it if that is far.
function labelDots(instance, option, width) {
  const grid = instance.getModel().getComponent("grid").coordinateSystem.getRect();
  const font = `12px ${option.textStyle.fontFamily}`;
  const most = width < 500 ? 1 : 2;
  const dots = option.series.toReversed().flatMap(({ data }) => data).filter(({ names }) => names).map((dot) => ({ ...dot, at: instance.convertToPixel("grid", dot.value) }));
  const taken = dots.map(({ at: [x, y] }) => ({ x: x - 6, y: y - 6, width: 12, height: 12 }));
  const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const free = (box) => box.x > grid.x && box.x + box.width < width && box.y > grid.y - 8 && box.y + box.height < grid.y + grid.height + 8 && !taken.some((other) => meet(box, other));
  const offsets = [10, 26, 48, 80].flatMap((dx) => Array.from({ length: 29 }, (_, i) => [[dx, 8 * (i - 14)], [-dx, 8 * (i - 14)]]).flat());
  // Where there is a line, a label level with its dot would lie on it.
  const lined = option.series.some(({ type }) => type === "line");
  const cost = ([dx, dy]) => Math.hypot(dx, lined ? dy + 16 : 1.5 * dy);
  offsets.sort((a, b) => cost(a) - cost(b));
  const graphic = dots.flatMap((dot) => {
    const [x, y] = dot.at;
    const text = dot.names.slice(0, most).join(", ") + (dot.names.length > most ? ` +${dot.names.length - most}` : "");
    const size = { width: echarts.format.getTextRect(text, font).width + 4, height: 15 };
    const boxAt = ([dx, dy]) => ({ x: x + dx - (dx < 0 ? size.width : 0), y: y + dy - size.height / 2, ...size });
    // A label close to another dot would be read as that one's.
    const own = ([dx, dy]) => dots.every(({ at }) => at === dot.at || Math.hypot(at[0] - x - dx, at[1] - y - dy) > Math.min(18, Math.hypot(dx, dy)));
    const offset = offsets.find((each) => own(each) && free(boxAt(each)));
    if (!offset) return []; // the tooltip and the table still name it
    const box = boxAt(offset);
    taken.push(box);
    return [
      { type: "line", silent: true, invisible: Math.hypot(...offset) < 12, shape: { x1: x, y1: y, x2: x + offset[0], y2: y + offset[1] }, style: { stroke: colour("--muted"), lineWidth: 0.75 } },
      { type: "text", z: 5, x: box.x + 2, y: box.y + 2, style: { text, font, fill: colour("--ink") }, silent: !dot.link, onclick: () => open(dot) },
    ];
  });
  instance.setOption({ graphic });
}

// A chart of one quantity against another.
function finishPlane({ option, plane: { axes } }, width) {
  const { label, line } = theme(option);
  const amount = (value, { unit }) => numbers.format(value) + (unit.length > 1 ? " " : "") + unit;
  const marks = option.series[0]?.markLine?.data ?? [];
  const dots = option.series.flatMap(({ data }) => data);
  const labelled = dots.some(({ names }) => names);
  [option.xAxis[0], option.yAxis[0]].forEach((axis, i) => {
    const { title, unit } = axes[i];
    Object.assign(axis, {
      name: unit.length > 1 ? `${title} (${unit})` : title, nameTextStyle: { ...label, align: i ? "left" : "center" },
      axisLabel: { ...label, hideOverlap: true, formatter: (value) => numbers.format(value) + (unit.length > 1 ? "" : unit) },
      splitLine: line, splitNumber: width < 500 ? 3 : 5, axisTick: { show: false }, axisLine: { show: false, onZero: false },
      boundaryGap: labelled ? [axis.scale ? "8%" : 0, "8%"] : [0, 0],
    });
  });
  // An unseen point on each mark keeps it within the axes.
  const reach = marks.map(({ xAxis, yAxis }) => [xAxis ?? dots[0]?.value[0], yAxis ?? dots[0]?.value[1]]);
  option.legend.data = option.series.map(({ name, type }) => (type === "line" ? { name, itemStyle: { opacity: 0 } } : { name }));
  if (option.series.reduce((sum, { name }) => sum + 34 + 7 * name.length, 0) > width) option.grid[0].bottom = 80;
  for (const series of option.series.filter(({ type }) => type === "scatter")) {
    Object.assign(series, { symbolSize: 11, z: 4, cursor: series.data.some(({ link }) => link) ? "pointer" : "default" });
    if (series.itemStyle.color === colour("--bad")) Object.assign(series, { symbol: "diamond", symbolSize: 14 }); // colour must not stand alone
    Object.assign(series.itemStyle, { opacity: 1, borderColor: colour("--card"), borderWidth: 1 });
  }
  if (marks.length) {
    Object.assign(option.series[0].markLine, {
      silent: true, symbol: "none", precision: 4, lineStyle: { color: colour("--ink"), type: "dashed", width: 1 },
      label: { ...label, position: "insideStartTop", formatter: ({ name }) => name },
    });
    // Above a line at the top of the plot stands the axis's name.
    for (const mark of marks.filter(({ yAxis }) => yAxis !== undefined)) mark.label = { position: "insideEndTop" };
    option.series.push({ type: "scatter", name: "", symbolSize: 0, silent: true, data: reach });
  }
  option.tooltip.formatter = ({ color, seriesName, data: { names, value } }) =>
    tooltip(names?.join(", ") ?? seriesName, axes.map((axis, i) => ({ color, name: axis.title, value: amount(value[i], axis) })));
  return option;
}

function finish(chart, width, zoom) {
  const { option } = chart;
  const [x] = option.xAxis;
  const [y] = option.yAxis;
  const { label, line } = theme(option);
  const ticks = Object.keys(chart.ticks).filter((_, i, all) => i % Math.ceil((all.length * 72) / width) === 0);
  // Zoomed in, the round ticks would be too few, so buckets are named in full at even steps.
  const every = zoom && Math.ceil(((zoom[1] - zoom[0]) * 130) / width);
  const isTick = (bucket) => (zoom ? bucket % every === 0 && bucket + every / 1.5 < zoom[1] : ticks.includes(String(bucket)));
  if (!chart.heat && option.series.reduce((sum, { name }) => sum + (name ? 34 + 7 * name.length : 0), 0) > width) option.grid[0].bottom = 58; // the legend takes two lines
  Object.assign(x, {
    axisLabel: { ...label, align: "left", interval: isTick, formatter: (name, bucket) => (zoom ? name : (chart.ticks[bucket] ?? "")) },
    min: zoom?.[0] ?? null,
    max: zoom?.[1] ?? null,
    axisTick: { interval: isTick, lineStyle: { color: colour("--edge") } },
    axisLine: { onZero: false, lineStyle: { color: colour("--edge") } },
    splitLine: { show: true, interval: isTick, ...line },
    boundaryGap: option.series[0]?.type !== "line",
  });
  Object.assign(y, { axisLabel: { ...y.axisLabel, ...label }, nameTextStyle: { ...label, align: "left" }, splitLine: line, axisTick: { show: false }, axisLine: { show: false } });
  Object.assign(option.tooltip, {
    trigger: "axis",
    formatter: (points) => tooltip(points[0].name, points.filter((p) => p.value !== undefined)
      .map((p) => ({ color: p.color, name: p.seriesName, value: `${numbers.format(p.value)} ${chart.unit}` }))),
  });
  // A line's key is a stroke, and an area's or a bar's a patch.
  for (const band of option.series.filter(({ name }) => !name)) Object.assign(band, { stackStrategy: "all", z: 1, tooltip: { show: false } });
  option.legend.data = option.series.filter(({ name }) => name).map(({ name, lineStyle, areaStyle }) =>
    lineStyle?.width ? { name, itemStyle: { opacity: 0 } } : { name, icon: "roundRect", itemStyle: { opacity: areaStyle?.opacity ?? 1 } });
  if (chart.cursor !== undefined) {
    option.series[0].markLine = { silent: true, symbol: "none", label: { show: false }, lineStyle: { color: colour("--accent"), type: "solid", width: 1.5 }, data: [{ xAxis: chart.cursor }] };
  }
  if (chart.heat) {
    const [scale] = option.visualMap;
    for (const piece of scale.pieces) {
      piece.color = colour(piece.color);
      piece.label = piece.lte ? `≤${width < 500 ? "" : " "}${numbers.format(piece.lte)}%` : "more";
    }
    Object.assign(scale, { textStyle: label, itemWidth: 10, itemHeight: 10, textGap: 4, itemGap: width < 500 ? 9 : 14, hoverLink: false });
    Object.assign(y.axisLabel, { interval: 0, width: Math.min(y.axisLabel.width, width / 4), color: colour("--ink") });
    Object.assign(option.series[0], { progressive: 0 });
    Object.assign(option.tooltip, {
      trigger: "item",
      formatter: ({ color, value: [bucket, row, percent] }) => tooltip(x.data[bucket], [{ color, name: y.data[row], value: `${numbers.format(percent)}%` }]),
    });
  }
  return option;
}

// A click on a heat map opens that row at that time. On a chart with a cursor it moves the cursor.
function click(plot, { offsetX, offsetY }) {
  const { instance, chart } = drawn.get(plot);
  if ((!chart.links && chart.cursor === undefined) || !instance.containPixel("grid", [offsetX, offsetY])) return;
  const [bucket, row] = instance.convertFromPixel("grid", [offsetX, offsetY]);
  const url = new URL(chart.links?.[row] ?? location, location);
  url.searchParams.set("at", (bucket + (chart.heat ? 0.5 : 0)) * chart.step);
  document.dispatchEvent(new CustomEvent("headroom:follow", { detail: url }));
}

function open({ link, live }) {
  if (live) document.dispatchEvent(new CustomEvent("headroom:follow", { detail: new URL(link, location) }));
  else location.assign(link);
}

// Dragging across a chart zooms its time axis, and the zoom stays while levers move.
function zoomOnDrag(plot, state) {
  const out = Object.assign(element("button", "Zoom out"), { type: "button", hidden: true });
  const band = Object.assign(element("i", ""), { hidden: true });
  plot.append(out, band);
  const zoomTo = (zoom) => {
    state.zoom = zoom;
    drawPlot(plot, true);
  };
  out.addEventListener("click", () => zoomTo(null));
  let from = null;
  const point = ({ clientX, clientY }) => {
    const { left, top } = plot.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const across = (event) => [from, point(event)[0]].sort((a, b) => a - b);
  plot.addEventListener("mousedown", (event) => {
    if (state.instance.containPixel("grid", point(event))) [from] = point(event);
  });
  plot.addEventListener("mousemove", (event) => {
    if (from === null) return;
    const [left, right] = across(event);
    Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
    band.hidden = false;
  });
  const finishDrag = (event) => {
    if (from === null) return;
    const pixels = across(event);
    const last = state.chart.option.xAxis[0].data.length - 1;
    const [first, end] = pixels.map((x) => Math.max(0, Math.min(last, state.instance.convertFromPixel({ xAxisIndex: 0 }, x))));
    from = null;
    band.hidden = true;
    if (pixels[1] - pixels[0] > 8 && end - first > 1) zoomTo([first, end]);
  };
  plot.addEventListener("mouseup", finishDrag);
  plot.addEventListener("mouseleave", finishDrag);
}

function drawPlot(plot, again) {
  const json = document.getElementById(plot.id + "-data").textContent;
  const width = plot.clientWidth;
  let state = drawn.get(plot);
  if (state?.json === json && state.width === width && !again) return;
  const chart = JSON.parse(json);
  const size = { width, height: chart.height };
  if (!state) {
    const surface = document.createElement("div");
    plot.replaceChildren(surface);
    // Thousands of cells are slow as SVG. Lines are sharper as SVG, on paper most of all.
    state = { instance: echarts.init(surface, null, { renderer: chart.heat ? "canvas" : "svg", ...size }) };
    state.instance.getZr().on("click", (event) => click(plot, event));
    if (chart.plane) state.instance.on("click", ({ data }) => data?.link && open(data));
    else if (!chart.heat) zoomOnDrag(plot, state);
    drawn.set(plot, state);
  } else if (state.width !== width || state.chart.height !== chart.height) {
    state.instance.resize(size);
  }
  // A chart that keeps its series is updated, which is quicker than building it again.
  const layout = JSON.stringify([chart.cursor === undefined, chart.option.legend.selected, chart.option.series.map(({ name }) => name)]);
  if (state.chart?.option.xAxis[0].data?.length !== chart.option.xAxis[0].data?.length) state.zoom = null;
  if (chart.plane) {
    state.instance.setOption(finishPlane(chart, width), { notMerge: true });
    labelDots(state.instance, chart.option, width);
  } else {
    state.instance.setOption(finish(chart, width, state.zoom), { notMerge: again || layout !== state.layout });
  }
  plot.querySelector("button")?.toggleAttribute("hidden", !state.zoom);
  Object.assign(state, { json, width, chart, layout });
  plot.querySelector("svg")?.setAttribute("viewBox", `0 0 ${width} ${chart.height}`); // so that print can scale it
}

// After a lever, the first chart in sight is drawn with the figures, and the rest once those have been painted.
function draw(again) {
  for (const [plot, { instance }] of drawn) {
    if (!plot.isConnected || !plot.firstChild) {
      instance.dispose();
      drawn.delete(plot);
    }
  }
  const plots = [...document.querySelectorAll(".plot")];
  const first = plots.find((plot) => plot.getBoundingClientRect().bottom > 0);
  for (const plot of plots) {
    if (again || plot === first || !drawn.has(plot)) drawPlot(plot, again);
    else requestAnimationFrame(() => setTimeout(() => plot.isConnected && drawPlot(plot)));
  }
}

function recolour() {
  colours.clear();
  draw(true);
}

document.addEventListener("headroom:redrawn", () => draw());
document.addEventListener("headroom:theme", recolour);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolour);
addEventListener("resize", () => draw());

// Paper is white whatever the theme.
const root = document.documentElement;
let screenTheme;
addEventListener("beforeprint", () => {
  screenTheme = root.dataset.theme;
  root.dataset.theme = "light";
  recolour();
});
addEventListener("afterprint", () => {
  root.dataset.theme = screenTheme;
  recolour();
});

draw();
